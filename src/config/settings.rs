//! `hullform.hcl`, the optional file beside the `.tf` files that Terraform ignores.

use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::blocks::Reader;
use super::files::{self, FileKind};
use super::{Address, Findings};
use crate::diagnostic::{Diagnostic, Span};
use crate::environment::Environment;
use crate::syntax::Block;

const FILE: &str = "hullform.hcl";
const MAX_DURATION: Duration = Duration::from_hours(24 * 365);

/// Reads the duration of a setting, a flag or a variable. The error is a hint.
pub fn duration(text: &str) -> Result<Duration, String> {
    let signed = if text == "0" { Some(jiff::SignedDuration::ZERO) } else { text.parse().ok() };
    let duration = signed.and_then(|signed| Duration::try_from(signed).ok());
    duration
        .map(|duration| duration.min(MAX_DURATION))
        .ok_or_else(|| "write it as in 90s, 5m or 1h30m".to_owned())
}

/// The settings in `hullform.hcl`.
#[derive(Debug, Default)]
pub struct Settings {
    pub stack: Option<String>,
    pub stack_namespace: Option<String>,
    pub rerun_expired_jobs: bool,
    pub settle: Duration,
    pub history_limit: Option<usize>,
    pub releases: Releases,
}

/// The `release` blocks, each of which holds for the releases under one address.
#[derive(Clone, Debug, Default)]
pub struct Releases(Vec<ReleaseBlock>);

#[derive(Clone, Debug)]
struct ReleaseBlock {
    /// `None` for a block with no label, which holds for all.
    address: Option<Address>,
    header: Span,
    repair_drift: Option<bool>,
    upgrade_crds: Option<bool>,
}

/// What is done for one release, beyond what Helm does.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReleaseSettings {
    pub repair_drift: bool,
    pub upgrade_crds: bool,
}

impl Releases {
    /// The block with the longest address wins.
    pub fn of(&self, release: &Address) -> ReleaseSettings {
        let blocks = self.0.iter().filter(|it| it.address.iter().all(|it| it.covers(release)));
        let length = |block: &&ReleaseBlock| block.address.as_ref().map(|it| it.to_string().len());
        let blocks = blocks.sorted_by_key(length).rev();
        ReleaseSettings {
            repair_drift: blocks.clone().find_map(|it| it.repair_drift).unwrap_or(true),
            upgrade_crds: blocks.clone().find_map(|it| it.upgrade_crds).unwrap_or(false),
        }
    }

    /// A warning for each block that holds for none of `releases`.
    pub fn unused(&self, releases: &[&Address]) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().filter_map(|ReleaseBlock { address, header, .. }| {
            let address = address.as_ref()?;
            let is_used = releases.iter().any(|it| address.block().covers(&it.block()));
            let warning = || Diagnostic::warning(format!("there is no release at {address}"));
            (!is_used).then(|| warning().at(header).hint("name a `helm_release`, or its module"))
        })
    }
}

impl ReleaseBlock {
    fn read(parent: &mut Reader, block: Block) -> Option<Self> {
        let header = block.header();
        let address = match &block.labels[..] {
            [] => Ok(None),
            [label] => label.text.parse().map(Some).map_err(drop),
            _ => Err(()),
        };
        let address = parent.keep(address.map_err(|()| {
            let error = Diagnostic::error("a `release` block takes one address, or no label");
            error.at(&header).hint("as in: release \"helm_release.web\" { repair_drift = false }")
        }));
        let mut reader = Reader::new(parent.environment, block, parent.findings);
        let (repair_drift, upgrade_crds) =
            (reader.flag("repair_drift"), reader.flag("upgrade_crds"));
        reader.finish();
        Some(Self { address: address?, header, repair_drift, upgrade_crds })
    }
}

impl Settings {
    pub fn load(environment: &Environment, findings: &mut Findings) -> Self {
        let path = Path::new(FILE);
        let body = environment
            .exists(path)
            .then(|| files::read(environment, path, FileKind::Values, findings))
            .flatten();
        let mut reader = Reader::of_body(environment, body.unwrap_or_default(), FILE, findings);
        let rerun_expired_jobs = reader.flag("rerun_expired_jobs").unwrap_or(false);
        let settle = reader.text("settle").and_then(|it| {
            let error = Diagnostic::error("`settle` is not a duration").at(&it.span);
            reader.keep(duration(&it.text).map_err(|hint| error.hint(hint)))
        });
        let history_limit = reader.text("history_limit").and_then(|it| {
            let error = Diagnostic::error("`history_limit` is not a whole number from 0 to 100");
            let limit = it.text.parse().ok().filter(|limit| *limit <= 100);
            reader.keep(limit.ok_or_else(|| error.at(&it.span).hint("0 turns the history off")))
        });
        let releases = reader.blocks("release").into_iter();
        let releases = releases.filter_map(|it| ReleaseBlock::read(&mut reader, it)).collect();
        let mut text = |name| reader.text(name).map(|text| text.text);
        let settings = Self {
            stack: text("stack"),
            stack_namespace: text("stack_namespace"),
            rerun_expired_jobs,
            settle: settle.unwrap_or_default(),
            history_limit,
            releases: Releases(releases),
        };
        reader.finish();
        settings
    }
}
