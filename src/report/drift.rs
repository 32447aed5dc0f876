//! Changes that were made outside hullform, as a plan shows them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::config::Address;
use crate::environment::KnownSecrets;
use crate::object::Path;
use crate::plan::{Change, Drift, DriftKind, SENSITIVE};

const MOST_NAMED_FIELDS: usize = 5;

/// One outside change in a view.
#[derive(Serialize, Deserialize)]
pub struct DriftEntry {
    pub address: String,
    pub kind: DriftKind,
    /// The object of a release that it was done to.
    pub object: Option<String>,
    pub managers: Vec<String>,
    pub fields: Vec<String>,
    /// The apply undoes it.
    pub reverted: bool,
    /// What the apply does about it, in words.
    pub note: String,
}

pub fn entries(address: &Address, change: &Change, secrets: &KnownSecrets) -> Vec<DriftEntry> {
    let entry = |drift: &Drift| DriftEntry {
        address: address.to_string(),
        kind: drift.kind,
        object: drift.part.as_ref().map(ToString::to_string),
        managers: drift.managers.clone(),
        fields: fields(drift, change, secrets),
        reverted: drift.is_reverted,
        note: note(drift, change, secrets),
    };
    change.drift.iter().map(entry).collect()
}

pub fn note(drift: &Drift, change: &Change, secrets: &KnownSecrets) -> String {
    let verb = match drift.kind {
        _ if !drift.is_reverted => "leaves",
        DriftKind::Added => "removes",
        DriftKind::Changed if drift.part.is_none() => "takes back",
        _ => "puts back",
    };
    let fields = fields(drift, change, secrets);
    let named = fields.iter().take(MOST_NAMED_FIELDS).join(", ");
    match fields.len() {
        0 => format!("{verb} {drift}"),
        1..=MOST_NAMED_FIELDS => format!("{verb} {drift}: {named}"),
        count => format!("{verb} {drift}: {named} and {} more", count - MOST_NAMED_FIELDS),
    }
}

/// The keys inside a sensitive value are sensitive too.
fn fields(drift: &Drift, change: &Change, secrets: &KnownSecrets) -> Vec<String> {
    let shown = |path: &Path| {
        let outer = change.sensitive.iter().find(|it| path.starts_with(it));
        secrets.hide(&outer.unwrap_or(path).to_string(), SENSITIVE)
    };
    drift.fields.iter().map(shown).unique().collect()
}
