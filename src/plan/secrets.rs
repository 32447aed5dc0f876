//! Keeping secrets out of text that others wrote: the server, a container, `helm`.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::prelude::*;
use itertools::Itertools;

use super::{SENSITIVE, secret_fields};
use crate::object::{Json, Path};
use crate::value::Value;

/// Shorter secrets are hidden only where they are quoted, or every word would have holes.
const SHORTEST_HIDDEN_ANYWHERE: usize = 4;

/// Every spelling in which some secrets could be repeated, the longest first.
#[derive(Clone, Default)]
pub struct Secrets(BTreeSet<(Reverse<usize>, String)>);

/// What this process has come across. A container can print any secret of the stack, and a quoted
/// line of a file can hold one, so this belongs to no single resource.
static KNOWN: Mutex<(Secrets, BTreeSet<String>)> =
    Mutex::new((Secrets(BTreeSet::new()), BTreeSet::new()));

fn known() -> MutexGuard<'static, (Secrets, BTreeSet<String>)> {
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Secrets {
    pub fn of(objects: &[&Json], sensitive: &[Path]) -> Self {
        let values = objects.iter().flat_map(|object| {
            let paths = secret_fields(object).into_iter().chain(sensitive.iter().cloned());
            paths.filter_map(move |path: Path| path.find(object)).flat_map(texts)
        });
        let spellings = values.filter(|text| !text.is_empty()).flat_map(|text| {
            let decoded =
                BASE64_STANDARD.decode(&text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            decoded.into_iter().chain([BASE64_STANDARD.encode(&text), text]).flat_map(|text| {
                let quoted = Json::from(text.as_str()).to_string();
                // A log is cut into lines, and an error often trims them.
                let lines = text.lines().map(|line| line.trim().to_owned()).collect_vec();
                lines
                    .into_iter()
                    .chain([text])
                    .filter(|it| it.len() >= SHORTEST_HIDDEN_ANYWHERE)
                    .chain([quoted])
            })
        });
        Self(spellings.map(|text| (Reverse(text.len()), text)).collect())
    }

    /// The parts of `value` that are marked as sensitive.
    pub fn in_value(value: &Value) -> Self {
        if value.is_sensitive() {
            return Self::of(&[&value.to_json()], &[Path::default()]);
        }
        let members = value
            .elements()
            .into_iter()
            .flatten()
            .chain(value.attributes().into_iter().flat_map(|it| it.values()));
        Self(
            members
                .filter(|it| it.contains_sensitive())
                .flat_map(|it| Self::in_value(it).0)
                .collect(),
        )
    }

    /// From now on they are hidden in every message.
    pub fn register(self) {
        known().0.0.extend(self.0);
    }

    /// A user name in a Secret is often its workload's name too, which the plan shows anyway.
    pub fn exempt(name: &str) {
        known().1.insert(name.to_owned());
    }

    /// `mask` gives what stands in for each secret that has been registered.
    pub fn hide_known(text: &str, mask: impl Fn(&str) -> String) -> String {
        let (secrets, names) = &*known();
        secrets.0.iter().fold(text.to_owned(), |text, (_, secret)| {
            let is_shown = !text.contains(secret)
                || names.iter().any(|name| name.contains(secret.trim_matches('"')));
            if is_shown { text } else { text.replace(secret, &mask(secret)) }
        })
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (_, secret)| text.replace(secret, SENSITIVE))
    }

    pub fn show_in(&self, scalar: &Json) -> bool {
        let spellings = [scalar.to_string(), texts(scalar).concat()];
        self.0.iter().any(|(_, secret)| spellings.iter().any(|text| text.contains(secret)))
    }
}

fn texts(json: &Json) -> Vec<String> {
    match json {
        Json::Null | Json::Bool(_) => vec![],
        Json::Object(fields) => fields.values().flat_map(texts).collect(),
        Json::Array(items) => items.iter().flat_map(texts).collect(),
        Json::String(text) => vec![text.clone()],
        other => vec![other.to_string()],
    }
}
