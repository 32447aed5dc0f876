//! Lists and reads the configuration files of a directory.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Findings, overrides};
use crate::diagnostic::Diagnostic;
use crate::environment::{Environment, Reach};
use crate::syntax::{self, Block, Body};

/// The files whose names end in one of `suffixes`, or in that and `.json`, without editors' hidden copies.
pub fn with_suffix(
    environment: &Environment,
    directory: &Path,
    suffixes: &[&str],
) -> io::Result<Vec<PathBuf>> {
    let counts = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.')
            && suffixes.iter().any(|suffix| name.trim_end_matches(".json").ends_with(suffix))
            && !environment.path(path).is_dir()
    };
    // Saved plans know a listing by its first suffix.
    environment.journaled(&format!("list {}", suffixes[0]), directory, Reach::Names, || {
        let entries = environment.path(directory).read_dir()?;
        let paths: Vec<_> =
            entries.map_ok(|entry| directory.join(entry.file_name())).try_collect()?;
        Ok(paths.into_iter().filter(counts).sorted().collect())
    })
}

/// As in OpenTofu, `a.tofu` hides `a.tf`, and `a.tofu.json` hides `a.tf.json`.
pub fn list(environment: &Environment, directory: &Path) -> io::Result<Vec<PathBuf>> {
    let all = with_suffix(environment, directory, &[".tf", ".tofu"])?;
    let is_hidden = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let twin = name.rsplit_once(".tf").filter(|(_, rest)| matches!(*rest, "" | ".json"));
        twin.is_some_and(|(stem, rest)| {
            all.binary_search(&path.with_file_name(format!("{stem}.tofu{rest}"))).is_ok()
        })
    };
    Ok(all.iter().filter(|path| !is_hidden(path)).cloned().collect())
}

pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn is_override(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(".json").trim_end_matches(".tf").trim_end_matches(".tofu");
    stem == "override" || stem.ends_with("_override")
}

/// What a file holds, which decides whether the strings of its JSON form are templates.
#[derive(Clone, Copy)]
pub enum FileKind {
    Blocks,
    Values,
}

pub fn read(
    environment: &Environment,
    path: &Path,
    kind: FileKind,
    findings: &mut Findings,
) -> Option<Body> {
    let source = findings.diagnostics.take(syntax::read_file(environment, path))?;
    let file = match (is_json(path), kind) {
        (false, _) => syntax::parse(&source),
        (true, FileKind::Blocks) => syntax::parse_json(&source),
        (true, FileKind::Values) => syntax::parse_json_values(&source),
    };
    let file = findings.diagnostics.take(file.map_err(|errors| match kind {
        FileKind::Blocks => errors,
        // Each error quotes lines, which may hold secrets, and one slip tends to cause the next.
        FileKind::Values => errors.into_iter().take(1).collect(),
    }))?;
    findings.record_old_syntax(file.old_syntax.as_ref());
    Some(file.body)
}

/// A module's top-level blocks, with its override files applied.
pub struct Blocks {
    pub blocks: Vec<Block>,
    /// A file could not be read, so a name that seems undeclared may be declared there.
    pub is_partial: bool,
}

pub fn blocks(
    environment: &Environment,
    directory: &Path,
    findings: &mut Findings,
) -> Result<Blocks, Diagnostic> {
    let shown = if directory == Path::new(".") { environment.directory() } else { directory };
    let shown = shown.display();
    let paths = list(environment, directory).map_err(|error| {
        Diagnostic::error(format!("cannot read the directory {shown}: {error}"))
    })?;
    if paths.is_empty() {
        return Err(Diagnostic::error(format!("there is no .tf file in {shown}")));
    }
    let mut found = Blocks { blocks: vec![], is_partial: false };
    for path in paths.iter().sorted_by_key(|path| is_override(path)) {
        let Some(body) = read(environment, path, FileKind::Blocks, findings) else {
            found.is_partial = true;
            continue;
        };
        findings.diagnostics.extend(body.attributes.iter().map(|attribute| {
            Diagnostic::error(format!("`{}` is outside any block", attribute.name.text))
                .at(&attribute.name.span)
                .hint(
                    "a variable's value belongs in a .tfvars file, and a named value in `locals { \
                     }`",
                )
        }));
        for block in body.blocks {
            if !is_override(path) {
                found.blocks.push(block);
            } else if let Err(error) = overrides::apply(&mut found.blocks, block)
                && !found.is_partial
            {
                findings.diagnostics.push(error);
            }
        }
    }
    Ok(found)
}
