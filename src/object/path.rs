//! Field paths in an object.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Json, JsonExt};

/// One step of a path: a map key or a list index.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// The path of a field, printed as the API server writes it: `spec.containers[0].image`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Path(Vec<Segment>);

impl Path {
    pub fn of(keys: &[&str]) -> Self {
        keys.iter().map(|&key| key.into()).collect()
    }

    /// Parses a path as the API server writes it.
    pub fn parse(text: &str) -> Self {
        let mut path = Self::default();
        for part in text.split(']') {
            let (dotted, bracketed) = part.split_once('[').unwrap_or((part, ""));
            path.0.extend(dotted.split('.').filter(|key| !key.is_empty()).map(Segment::from));
            if !bracketed.is_empty() {
                path.push(bracketed.parse().map_or_else(|_| bracketed.into(), Segment::Index));
            }
        }
        path
    }

    /// The path of every scalar, empty map and empty list in `json`.
    pub fn leaves(json: &Json) -> Vec<Self> {
        Self::leaves_where(json, |_| true)
    }

    pub fn leaves_where(json: &Json, test: fn(&Json) -> bool) -> Vec<Self> {
        let fields = json.as_object().into_iter().flatten();
        let mut below = vec![];
        let mut descend = |inner, segment: &dyn Fn() -> Segment| {
            below.extend(Self::leaves_where(inner, test).into_iter().map(|mut rest| {
                rest.0.insert(0, segment());
                rest
            }));
        };
        fields.clone().for_each(|(key, inner)| descend(inner, &|| key.as_str().into()));
        json.items().iter().enumerate().for_each(|(index, item)| descend(item, &|| index.into()));
        let is_leaf = fields.count() + json.items().len() == 0;
        below.extend((is_leaf && test(json)).then(Self::default));
        below
    }

    /// The outermost fields in which two documents differ. A list whose length differs is one field.
    pub fn differences(one: &Json, other: &Json) -> Vec<Self> {
        let segments: BTreeSet<Segment> = match (one, other) {
            _ if one == other => return vec![],
            (Json::Object(one), Json::Object(other)) => {
                one.keys().chain(other.keys()).map(|key| key.as_str().into()).collect()
            }
            (Json::Array(one), Json::Array(other)) if one.len() == other.len() => {
                (0..one.len()).map(Segment::Index).collect()
            }
            _ => return vec![Self::default()],
        };
        let below = segments.into_iter().flat_map(|segment| {
            let [one, other] = [one, other].map(|it| segment.find(it).unwrap_or(&Json::Null));
            Self::differences(one, other).into_iter().map(move |mut rest| {
                rest.0.insert(0, segment.clone());
                rest
            })
        });
        below.collect()
    }

    pub fn join(&self, segment: impl Into<Segment>) -> Self {
        self.iter().cloned().chain([segment.into()]).collect()
    }

    pub fn push(&mut self, segment: impl Into<Segment>) {
        self.0.push(segment.into());
    }

    pub fn pop(&mut self) -> Option<Segment> {
        self.0.pop()
    }

    /// Its map keys, without the list indexes between them.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().filter_map(Segment::as_key)
    }

    pub fn parent(&self) -> Option<Self> {
        self.split_last().map(|(_, parent)| Self(parent.to_vec()))
    }

    pub fn find<'a>(&self, object: &'a Json) -> Option<&'a Json> {
        self.iter().try_fold(object, |json, segment| segment.find(json))
    }

    /// Whether one of the two paths is a prefix of the other.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.starts_with(other) || other.starts_with(self)
    }

    /// The same field in another version of the object, whose named list items may have moved.
    /// `None` if it lacks such an item.
    pub fn counterpart(&self, mut here: &Json, mut there: &Json) -> Option<Path> {
        let mut path = Path::default();
        for segment in self.iter() {
            here = segment.find(here).unwrap_or(&Json::Null);
            let segment = match (segment, here.get("name")) {
                (Segment::Index(_), Some(name)) if name.is_string() => {
                    there.items().iter().position(|item| item["name"] == *name)?.into()
                }
                _ => segment.clone(),
            };
            there = segment.find(there).unwrap_or(&Json::Null);
            path.push(segment);
        }
        Some(path)
    }

    pub fn find_mut<'a>(&self, object: &'a mut Json) -> Option<&'a mut Json> {
        self.iter().try_fold(object, Segment::find_mut)
    }

    /// Sets the field, creating missing maps and appending at most one list item. For an index
    /// beyond that, nothing is set.
    pub fn set(&self, object: &mut Json, value: Json) {
        if let Some(place) = self.iter().try_fold(object, Segment::make) {
            *place = value;
        }
    }

    pub fn remove(&self, object: &mut Json) -> Option<Json> {
        let (last, parent) = self.split_last()?;
        match (parent.iter().try_fold(object, Segment::find_mut)?, last) {
            (Json::Object(map), Segment::Key(key)) => map.remove(key),
            (Json::Array(items), &Segment::Index(i)) if i < items.len() => Some(items.remove(i)),
            _ => None,
        }
    }
}

impl Segment {
    pub fn as_key(&self) -> Option<&str> {
        if let Segment::Key(key) = self { Some(key) } else { None }
    }

    pub fn find<'a>(&self, container: &'a Json) -> Option<&'a Json> {
        match self {
            Segment::Key(key) => container.get(key),
            Segment::Index(index) => container.get(index),
        }
    }

    fn find_mut<'a>(container: &'a mut Json, segment: &Segment) -> Option<&'a mut Json> {
        match segment {
            Segment::Key(key) => container.get_mut(key),
            Segment::Index(index) => container.get_mut(index),
        }
    }

    fn make<'a>(json: &'a mut Json, segment: &Segment) -> Option<&'a mut Json> {
        match segment {
            Segment::Key(key) => {
                if json.is_null() {
                    *json = Json::Object(Default::default());
                }
                Some(json.as_object_mut()?.entry(key).or_insert(Json::Null))
            }
            &Segment::Index(index) => {
                let items = json.as_array_mut()?;
                if index == items.len() {
                    items.push(Json::Null);
                }
                items.get_mut(index)
            }
        }
    }
}

impl std::ops::Deref for Path {
    type Target = [Segment];

    fn deref(&self) -> &[Segment] {
        &self.0
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (position, segment) in self.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if key.contains('.') => write!(f, "[{key}]")?,
                Segment::Key(key) if position == 0 => write!(f, "{key}")?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}
