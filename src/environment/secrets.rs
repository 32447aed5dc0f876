//! The secrets that a run has seen, and masking them in text.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use itertools::Itertools;

use super::decoding::{decoded_forms, normalized};
use super::search::Search;

/// A shorter secret, once normalized, would be found in ordinary words.
const MIN_NORMALIZED_LENGTH: usize = 6;

/// Texts that must not be shown. Its clones share them.
///
/// A container can print any secret of the stack, and a quoted line of a file can hold one, so a
/// run has one of these for all its resources.
#[derive(Clone, Default)]
pub struct KnownSecrets(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    spellings: Search,
    normalized: Search,
    /// The spellings that `normalized` still lacks. Only `appear_in` needs it.
    not_normalized: Vec<Arc<str>>,
    names: HashSet<String>,
}

impl KnownSecrets {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, spellings: impl IntoIterator<Item: AsRef<str>>) {
        let Known { spellings: search, not_normalized, .. } = &mut *self.known();
        not_normalized.extend(spellings.into_iter().filter_map(|text| search.add(text.as_ref())));
    }

    /// Stops masking a secret that equals `name`. A user name in a Secret is often its workload's
    /// name too, which the plan shows anyway.
    pub fn exempt(&self, name: &str) {
        self.known().names.insert(name.to_owned());
    }

    /// Replaces each secret with `mask`, and each word that holds an encoded secret too.
    pub fn hide(&self, text: &str, mask: &str) -> String {
        let known = &mut *self.known();
        if known.spellings.is_empty() {
            return text.to_owned();
        }
        let plain = replace(text, known.find(text), |_| mask.to_owned());
        let pieces = plain.split_inclusive(char::is_whitespace).map(|piece| {
            let word = piece.trim_end();
            let is_encoded = word.len() >= MIN_NORMALIZED_LENGTH
                && decoded_forms(word).iter().any(|it| it != word && !known.find(it).is_empty());
            [if is_encoded { mask } else { word }, &piece[word.len()..]]
        });
        pieces.flatten().collect()
    }

    /// Replaces each byte of a secret with `*`, so that spans in a source file stay valid.
    pub fn blank(&self, source: &str) -> String {
        let stars =
            |secret: &str| secret.bytes().map(|it| if it == b'\n' { '\n' } else { '*' }).collect();
        replace(source, self.known().find(source), stars)
    }

    /// Whether a secret can be read from `text`, however it was escaped, folded or encoded.
    pub fn appear_in(&self, text: &str) -> bool {
        let known = &mut *self.known();
        for spelling in std::mem::take(&mut known.not_normalized) {
            let spelling = normalized(&spelling);
            if spelling.len() >= MIN_NORMALIZED_LENGTH {
                known.normalized.add(&spelling);
            }
        }
        !known.spellings.is_empty()
            && decoded_forms(text).iter().any(|reading| {
                !known.find(reading).is_empty()
                    || !known.normalized.find(&normalized(reading)).is_empty()
            })
    }
}

impl Known {
    fn find(&mut self, text: &str) -> Vec<Range<usize>> {
        let mut found = self.spellings.find(text);
        found.retain(|place| !self.names.contains(text[place.clone()].trim_matches('"')));
        found
    }
}

/// Masks each range. Overlapping ranges are merged, so that no part of either stays visible.
fn replace(text: &str, places: Vec<Range<usize>>, mask: impl Fn(&str) -> String) -> String {
    let merged = places.into_iter().sorted_by_key(|place| place.start).coalesce(|first, next| {
        if next.start < first.end {
            Ok(first.start..first.end.max(next.end))
        } else {
            Err((first, next))
        }
    });
    let (mut shown, mut copied) = (String::new(), 0);
    for place in merged {
        shown.extend([&text[copied..place.start], &mask(&text[place.clone()])]);
        copied = place.end;
    }
    shown + &text[copied..]
}
