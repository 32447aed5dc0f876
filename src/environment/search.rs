//! Finding any of many texts, while more are added between searches.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::{HashMap, HashSet};

/// The automaton holds only this much of each text, so that large ones cost no more than small.
const INDEXED_BYTES: usize = 16;

/// A growing set of texts to look for.
#[derive(Default)]
pub struct Search {
    all: HashSet<Arc<str>>,
    /// Texts not yet indexed, by length. Each waits until a haystack is long enough to hold it.
    pending: BTreeMap<usize, Vec<Arc<str>>>,
    /// Each is at most half as large as the one before, so a text is indexed only a few times.
    indexes: Vec<Index>,
}

struct Index {
    /// `None` if the automaton could not be built; then each text is searched for separately.
    prefixes: Option<AhoCorasick>,
    /// The texts that have each beginning.
    groups: Vec<Vec<Arc<str>>>,
    size: usize,
}

impl Search {
    /// Adds a text, and returns it if it is new.
    pub fn add(&mut self, text: &str) -> Option<Arc<str>> {
        (!text.is_empty() && !self.all.contains(text)).then(|| {
            let text = Arc::<str>::from(text);
            self.all.insert(text.clone());
            self.pending.entry(text.len()).or_default().push(text.clone());
            text
        })
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Every occurrence, overlapping ones too, in no order.
    pub fn find(&mut self, haystack: &str) -> Vec<Range<usize>> {
        let fitting = self.pending.extract_if(..=haystack.len(), |_, _| true);
        let mut texts: Vec<_> = fitting.flat_map(|(_, texts)| texts).collect();
        if !texts.is_empty() {
            while let Some(small) = self.indexes.pop_if(|last| last.size < 2 * texts.len()) {
                texts.extend(small.groups.into_iter().flatten());
            }
            self.indexes.push(Index::new(texts));
        }
        self.indexes.iter().flat_map(|index| index.find(haystack)).collect()
    }
}

impl Index {
    fn new(texts: Vec<Arc<str>>) -> Self {
        let mut groups: HashMap<&[u8], Vec<Arc<str>>> = HashMap::default();
        for text in &texts {
            let prefix = &text.as_bytes()[..text.len().min(INDEXED_BYTES)];
            groups.entry(prefix).or_default().push(text.clone());
        }
        let (prefixes, groups): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
        // This kind is the quickest to build.
        let kind = Some(AhoCorasickKind::NoncontiguousNFA);
        let prefixes = AhoCorasick::builder().kind(kind).build(prefixes).ok();
        Self { prefixes, groups, size: texts.len() }
    }

    fn find(&self, haystack: &str) -> Vec<Range<usize>> {
        let Some(prefixes) = &self.prefixes else {
            let found = self.groups.iter().flatten().flat_map(|it| haystack.match_indices(&**it));
            return found.map(|(start, text)| start..start + text.len()).collect();
        };
        let whole = |found: aho_corasick::Match| {
            let (start, texts) = (found.start(), self.groups[found.pattern().as_usize()].iter());
            texts
                .filter(move |text| haystack.as_bytes()[start..].starts_with(text.as_bytes()))
                .map(move |text| start..start + text.len())
        };
        prefixes.find_overlapping_iter(haystack).flat_map(whole).collect()
    }
}
