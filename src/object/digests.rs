//! Short digests of fields, by which a record can tell what a block has declared.

use std::collections::BTreeSet;

use flate2::Crc;
use serde::{Deserialize, Serialize};

const HEX_DIGITS: usize = 8;

/// The digest of a sequence of texts, such as the names on the way to a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldDigest(u32);

impl FieldDigest {
    /// The digest of the sequence with one more text.
    pub fn then(self, text: &str) -> Self {
        let mut sum = Crc::new();
        sum.update(&self.0.to_be_bytes());
        sum.update(text.as_bytes());
        Self(sum.sum())
    }
}

/// A set of digests, stored as one string of hex digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct FieldDigests(pub BTreeSet<FieldDigest>);

impl FieldDigests {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, digest: FieldDigest) -> bool {
        self.0.contains(&digest)
    }
}

impl FromIterator<FieldDigest> for FieldDigests {
    fn from_iter<I: IntoIterator<Item = FieldDigest>>(digests: I) -> Self {
        Self(digests.into_iter().collect())
    }
}

impl From<String> for FieldDigests {
    fn from(text: String) -> Self {
        let each = text.as_bytes().chunks(HEX_DIGITS).filter_map(|it| str::from_utf8(it).ok());
        each.filter_map(|digits| u32::from_str_radix(digits, 16).ok()).map(FieldDigest).collect()
    }
}

impl From<FieldDigests> for String {
    fn from(digests: FieldDigests) -> Self {
        digests.0.iter().map(|digest| format!("{:0HEX_DIGITS$x}", digest.0)).collect()
    }
}
