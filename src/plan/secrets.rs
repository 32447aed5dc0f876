//! Keeping secrets out of text that others wrote: the server, a container, `helm`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::prelude::*;
use itertools::Itertools;

use super::{SENSITIVE, secret_fields};
use crate::object::{Json, Path};
use crate::value::Value;

/// Shorter secrets are hidden only where they are quoted, or every word would have holes.
const SHORTEST_HIDDEN_ANYWHERE: usize = 4;

/// Every spelling in which some secrets could be repeated, by its length, the longest first.
#[derive(Clone, Default)]
pub struct Secrets(BTreeMap<Reverse<usize>, BTreeSet<String>>);

/// What this process has come across. A container can print any secret of the stack, and a quoted
/// line of a file can hold one, so this belongs to no single resource.
static KNOWN: Mutex<(Secrets, BTreeSet<String>)> =
    Mutex::new((Secrets(BTreeMap::new()), BTreeSet::new()));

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
        Self::default().with(spellings)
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
        let inner = members.filter(|it| it.contains_sensitive()).map(Self::in_value);
        Self::default().with(inner.flat_map(Self::into_spellings))
    }

    fn with(mut self, spellings: impl Iterator<Item = String>) -> Self {
        spellings.for_each(|text| _ = self.0.entry(Reverse(text.len())).or_default().insert(text));
        self
    }

    fn into_spellings(self) -> impl Iterator<Item = String> {
        self.0.into_values().flatten()
    }

    /// Looks each stretch of `text` up, since a large stack has many secrets and prints many lines.
    fn found_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a String> {
        self.0.range(Reverse(text.len())..).flat_map(move |(Reverse(length), alike)| {
            let stretches =
                (0..text.len()).filter_map(move |start| text.get(start..start + length));
            stretches.filter_map(|stretch| alike.get(stretch)).unique()
        })
    }

    /// From now on they are hidden in every message.
    pub fn register(self) {
        let (secrets, _) = &mut *known();
        *secrets = std::mem::take(secrets).with(self.into_spellings());
    }

    /// A user name in a Secret is often its workload's name too, which the plan shows anyway.
    pub fn exempt(name: &str) {
        known().1.insert(name.to_owned());
    }

    /// `mask` gives what stands in for each secret that has been registered.
    pub fn hide_known(text: &str, mask: impl Fn(&str) -> String) -> String {
        let (secrets, names) = &*known();
        secrets
            .found_in(text)
            .filter(|secret| !names.iter().any(|name| name.contains(secret.trim_matches('"'))))
            .fold(text.to_owned(), |text, secret| text.replace(secret, &mask(secret)))
    }

    pub fn hide(&self, text: &str) -> String {
        self.found_in(text).fold(text.to_owned(), |text, secret| text.replace(secret, SENSITIVE))
    }

    pub fn show_in(&self, scalar: &Json) -> bool {
        let spellings = [scalar.to_string(), texts(scalar).concat()];
        spellings.iter().any(|text| self.found_in(text).next().is_some())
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
