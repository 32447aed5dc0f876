//! `.terraform.lock.hcl`, which Terraform and OpenTofu read and write too.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::folder::is_version;
use crate::config::{ProviderAddress, ProviderRequirement};
use crate::diagnostic::{Diagnostic, Span};
use crate::download::{Result, cannot};
use crate::environment::Environment;
use crate::syntax::{self, Block, Edit, Expr, ExprKind};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
const HEADER: &str = "# The versions and checksums of this directory's provider plugins.\n\
                      # `init` of hullform, Terraform or OpenTofu keeps this file up to date.\n";
const MEND: &str = "restore the file from version control, or delete it and run `hullform init`";

/// The lock file. A change rewrites only its own entry, and leaves all other text as it is.
#[derive(Default)]
pub struct LockFile {
    text: String,
    /// By the whole address, with the place of each block.
    entries: BTreeMap<String, (Entry, Span)>,
}

/// What is locked for one provider of one registry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub version: String,
    pub constraints: String,
    /// Sorted.
    pub hashes: Vec<String>,
}

impl LockFile {
    pub fn read(environment: &Environment) -> Result<Self> {
        let path = Path::new(LOCK_FILE);
        if !environment.exists(path) {
            return Ok(Self::default());
        }
        let source = syntax::read_file(environment, path)?;
        let file = syntax::parse(&source).map_err(|errors| {
            let first = errors.into_iter().next();
            first.unwrap_or_else(|| Diagnostic::error(format!("{LOCK_FILE} is invalid"))).hint(MEND)
        })?;
        let mut entries = BTreeMap::new();
        for block in file.body.blocks.iter().filter(|block| block.kind.text == "provider") {
            let invalid = |problem| Diagnostic::error(problem).at(&block.header()).hint(MEND);
            let (address, entry) = read_entry(block).ok_or_else(|| {
                invalid(
                    "an entry needs a whole address, a `version`, and `hashes` that are strings",
                )
            })?;
            if entries.insert(address, (entry, block.kind.span.to(&block.braces))).is_some() {
                return Err(invalid("this provider is locked twice"));
            }
        }
        Ok(Self { text: source.text.clone(), entries })
    }

    pub fn entry(&self, address: &ProviderAddress, host: &str) -> Option<&Entry> {
        self.entries.get(&address.on(host)).map(|(entry, _)| entry)
    }

    /// The locked version, under whichever host. It is an error if the constraints forbid it.
    pub fn version(&self, requirement: &ProviderRequirement) -> Result<Option<&str>> {
        let ProviderRequirement { address, constraints, .. } = requirement;
        let hosts = address.hosts();
        let Some(Entry { version, .. }) = hosts.iter().find_map(|it| self.entry(address, it))
        else {
            return Ok(None);
        };
        if constraints.is_empty() || constraints.allows(version) {
            return Ok(Some(version));
        }
        Err(Diagnostic::error(format!(
            "{LOCK_FILE} has version {version} of {address}, which does not match `{constraints}`"
        ))
        .hint("run `hullform init --upgrade` to choose another version"))
    }

    /// The checksums that a package of this version may have, under whichever host.
    pub fn hashes(&self, address: &ProviderAddress, version: &str) -> Vec<String> {
        let entries = address.hosts().into_iter().filter_map(|host| self.entry(address, host));
        entries.filter(|it| it.version == version).flat_map(|it| it.hashes.clone()).collect()
    }

    /// The host of the entry that a package from `host` is held to: its own if that has the version,
    /// or else another that has it.
    pub fn host_for<'a>(
        &self,
        address: &'a ProviderAddress,
        host: &'a str,
        version: &str,
    ) -> &'a str {
        let has_version =
            |host: &&str| self.entry(address, host).is_some_and(|it| it.version == version);
        [host].into_iter().chain(address.hosts()).find(has_version).unwrap_or(host)
    }

    /// The text with `changes` made, by whole address. `None` removes an entry.
    fn with(&self, changes: &BTreeMap<String, Option<Entry>>) -> String {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let text = if self.text.is_empty() { HEADER } else { &self.text };
        let end = text.trim_end().len();
        let edit = |(address, entry): (&String, &Option<Entry>)| {
            let block = entry.as_ref().map(|it| it.to_block(address)).unwrap_or_default();
            let (range, text) = match self.entries.range(address.clone()..).next() {
                Some((same, (_, span))) if same == address => (span.range(), block),
                Some((_, (_, next))) => (next.range().start..next.range().start, block + "\n\n"),
                None => (end..end, format!("\n\n{block}")),
            };
            Edit::replace(range, text.replace('\n', newline))
        };
        // As one edit, several new entries may have the same place.
        syntax::edited(text, vec![changes.iter().map(edit).fold(Edit::default(), Edit::and)])
    }

    pub fn write(
        &self,
        environment: &Environment,
        changes: &BTreeMap<String, Option<Entry>>,
    ) -> Result<()> {
        let (path, draft) = (environment.path(LOCK_FILE), environment.path(".terraform.lock.new"));
        let written =
            fs::write(&draft, self.with(changes)).and_then(|()| fs::rename(&draft, &path));
        written.map_err(|error| cannot("write", Path::new(LOCK_FILE), &error))
    }
}

impl Entry {
    /// As Terraform writes it, so that its next `init` changes nothing.
    fn to_block(&self, address: &str) -> String {
        let Self { version, constraints, hashes } = self;
        let head = match constraints.as_str() {
            "" => format!("  version = {version:?}\n"),
            _ => format!("  version     = {version:?}\n  constraints = {constraints:?}\n"),
        };
        let hashes = hashes.iter().map(|hash| format!("    {hash:?},\n")).join("");
        format!("provider {address:?} {{\n{head}  hashes = [\n{hashes}  ]\n}}")
    }
}

fn read_entry(block: &Block) -> Option<(String, Entry)> {
    let text = |expr: &Expr| match &expr.kind {
        ExprKind::Literal(value) => value.as_str().map(String::from),
        _ => None,
    };
    let value = |name| block.body.attribute(name).map(|attribute| &attribute.value);
    let [label] = &block.labels[..] else { return None };
    let address: ProviderAddress = label.text.parse().ok()?;
    let hashes: Vec<_> = match value("hashes").map(|list| &list.kind) {
        Some(ExprKind::Tuple(items)) => items.iter().map(text).sorted().collect::<Option<_>>()?,
        Some(_) => return None,
        None => vec![],
    };
    let entry = Entry {
        version: text(value("version")?).filter(|version| is_version(version))?,
        constraints: value("constraints").and_then(text).unwrap_or_default(),
        hashes,
    };
    Some((address.on(address.host.as_deref()?), entry))
}
