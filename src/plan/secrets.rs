//! Keeping secrets out of text that others wrote: the server, a container, `helm`.

use base64::prelude::*;
use itertools::Itertools;

use super::{SENSITIVE, secret_fields};
use crate::object::{Json, Path};

/// Shorter secrets are hidden only where they are quoted, or every word would have holes.
const SHORTEST_HIDDEN_ANYWHERE: usize = 4;

/// Every spelling in which some secrets could be repeated, the longest first.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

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
        Self(spellings.unique().sorted_by_key(|text| std::cmp::Reverse(text.len())).collect())
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, SENSITIVE))
    }

    pub fn show_in(&self, scalar: &Json) -> bool {
        let spellings = [scalar.to_string(), texts(scalar).concat()];
        self.0.iter().any(|secret| spellings.iter().any(|text| text.contains(secret)))
    }
}

fn texts(json: &Json) -> Vec<String> {
    match json {
        Json::Null => vec![],
        Json::Object(fields) => fields.values().flat_map(texts).collect(),
        Json::Array(items) => items.iter().flat_map(texts).collect(),
        Json::String(text) => vec![text.clone()],
        other => vec![other.to_string()],
    }
}
