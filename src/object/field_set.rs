//! The `fieldsV1` of a managed-fields entry: which fields one writer owns.

use std::collections::BTreeMap;

use litemap::LiteMap;
use serde::{Deserialize, Serialize, Serializer};

use super::{Json, JsonExt, Path, Segment};

/// A `fieldsV1` set. A node with no members owns its whole value: a scalar, or an atomic map or
/// list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct FieldSet(LiteMap<Member, FieldSet>);

/// `LiteMap` itself would write an empty set as a list.
impl Serialize for FieldSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter())
    }
}

/// One key of a field set: `f:name` for a field, `k:{…}` for a list item by its keys, `v:…` for one
/// by its value, and `.` for the container itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Member(String);

impl Member {
    pub fn field(name: &str) -> Self {
        Self(format!("f:{name}"))
    }

    fn itself() -> Self {
        Self(".".to_owned())
    }

    /// The key or index of this member in `container`, if it is there.
    pub fn locate(&self, container: &Json) -> Option<Segment> {
        match self.name() {
            Some(name) => container.get(name).map(|_| name.into()),
            None => container.items().iter().position(self.matcher()?).map(Segment::Index),
        }
    }

    /// The name of the field that it is. `None` for a list item.
    pub fn name(&self) -> Option<&str> {
        self.0.strip_prefix("f:")
    }

    /// The fields that identify the list item that it is.
    pub fn key_names(&self) -> Vec<String> {
        let keys = self.0.strip_prefix("k:").and_then(|text| serde_json::from_str(text).ok());
        keys.into_iter().flat_map(BTreeMap::<String, Json>::into_keys).collect()
    }

    /// Whether it stands for this list item. Several items can have the same keys.
    pub fn matches(&self, item: &Json) -> bool {
        self.matcher().is_some_and(|matches| matches(item))
    }

    fn matcher(&self) -> Option<impl Fn(&Json) -> bool> {
        let (tag, text) = self.0.split_once(':')?;
        let wanted: Json = serde_json::from_str(text).ok()?;
        Some(move |item: &Json| match (tag, wanted.as_object()) {
            ("k", Some(keys)) => keys.iter().all(|(key, value)| has_key(item, key, value)),
            _ => *item == wanted,
        })
    }

    pub fn find<'a>(&self, container: &'a Json) -> Option<&'a Json> {
        match self.name() {
            Some(name) => container.get(name),
            None => self.locate(container)?.find(container),
        }
    }
}

/// The protocol of a port is the one built-in list key that has a default.
fn has_key(item: &Json, key: &str, value: &Json) -> bool {
    item.get(key).map_or(key == "protocol" && value == "TCP", |written| written == value)
}

impl FieldSet {
    /// The set of all fields of `value`, with lists as atomic values.
    pub fn covering(value: &Json) -> Self {
        let fields = value.as_object().into_iter().flatten();
        let mut members: LiteMap<_, _> =
            fields.map(|(key, value)| (Member::field(key), Self::covering(value))).collect();
        if !members.is_empty() {
            members.insert(Member::itself(), Self::default());
        }
        Self(members)
    }

    /// This set, nested under `route`.
    pub fn under(self, route: &[Member]) -> Self {
        route
            .iter()
            .rev()
            .fold(self, |set, member| Self(LiteMap::from_iter([(member.clone(), set)])))
    }

    pub fn members(&self) -> impl Iterator<Item = (&Member, &FieldSet)> {
        self.0.iter().filter(|(member, _)| member.0 != ".")
    }

    /// Whether it owns the map or list itself, and not only some members.
    pub fn has_itself(&self) -> bool {
        self.0.contains_key(&Member::itself())
    }

    pub fn is_leaf(&self) -> bool {
        self.members().next().is_none()
    }

    pub fn get(&self, member: &Member) -> Option<&FieldSet> {
        self.0.get(member)
    }

    pub fn at(&self, route: &[Member]) -> Option<&FieldSet> {
        route.iter().try_fold(self, Self::get)
    }

    /// The member that stands for `segment` of `container`. List keys come from the set itself,
    /// so no schema is needed.
    pub fn member_for(&self, segment: &Segment, container: &Json) -> Option<Member> {
        match segment {
            Segment::Key(key) => Some(Member::field(key)),
            Segment::Index(_) => self
                .0
                .keys()
                .find(|member| member.locate(container).as_ref() == Some(segment))
                .cloned(),
        }
    }

    pub fn absorb(&mut self, other: &FieldSet) {
        for (member, set) in &other.0 {
            self.0.entry(member.clone()).or_default().absorb(set);
        }
    }

    pub fn subtract(&mut self, other: &FieldSet) {
        for (member, set) in &mut self.0 {
            if let Some(taken) = other.get(member) {
                set.subtract(taken);
            }
        }
        self.0.retain(|member, set| !set.0.is_empty() || other.get(member).is_none());
    }

    /// Removes what is at `route`, and the parents that held nothing else.
    pub fn remove(&mut self, route: &[Member]) {
        let Some((first, rest)) = route.split_first() else { return };
        let Some(child) = self.0.get_mut(first).filter(|child| child.at(rest).is_some()) else {
            return;
        };
        child.remove(rest);
        // Owning only the map itself would still remove all of it on the next apply.
        if rest.is_empty() || child.is_leaf() {
            self.0.remove(first);
        }
    }

    /// This set without the fields that `value` lacks.
    pub fn within(&self, value: &Json) -> Self {
        let inside = |(member, set): (&Member, &Self)| {
            Some((member.clone(), set.within(member.find(value)?)))
        };
        let itself = self.has_itself().then(|| (Member::itself(), Self::default()));
        Self(self.members().filter_map(inside).chain(itself).collect())
    }

    /// The part of `value` that this set owns, with list items in their order.
    pub fn project(&self, value: &Json) -> Json {
        if self.is_leaf() {
            return value.clone();
        }
        let owned: BTreeMap<Segment, Json> = self
            .members()
            .filter_map(|(member, set)| {
                let segment = member.locate(value)?;
                let part = set.project(segment.find(value)?);
                Some((segment, part))
            })
            .collect();
        if value.is_array() {
            return owned.into_values().collect();
        }
        let field = |(segment, part)| {
            if let Segment::Key(key) = segment { Some((key, part)) } else { None }
        };
        Json::Object(owned.into_iter().filter_map(field).collect())
    }

    /// The outermost fields of `value` that are in this set and not in `other`.
    pub fn beyond(&self, other: &FieldSet, value: &Json) -> Vec<Path> {
        let inside = |(member, set): (&Member, &FieldSet)| {
            let segment = member.locate(value)?;
            let is_whole = set.is_leaf() || matches!(segment, Segment::Index(_));
            let rest = match other.get(member) {
                None if is_whole => vec![Path::default()],
                theirs => set.beyond(theirs.unwrap_or(&Self::default()), segment.find(value)?),
            };
            Some(rest.into_iter().map(move |rest| {
                [segment.clone()].into_iter().chain(rest.iter().cloned()).collect()
            }))
        };
        self.members().filter_map(inside).flatten().collect()
    }

    /// Whether two versions of an object differ in a field of this set.
    pub fn tells_apart(&self, one: &Json, other: &Json) -> bool {
        !self.is_leaf() && self.owns_a_difference(one, other)
    }

    fn owns_a_difference(&self, one: &Json, other: &Json) -> bool {
        let differs = |(member, set): (&Member, &Self)| match (member.find(one), member.find(other))
        {
            (Some(one), Some(other)) => set.owns_a_difference(one, other),
            (one, other) => one != other,
        };
        match (one, other) {
            _ if one == other => false,
            (Json::Object(_), Json::Object(_)) if !self.is_leaf() => self.members().any(differs),
            // In a list the order counts too.
            _ => self.project(one) != self.project(other),
        }
    }
}

impl<'a> FromIterator<&'a FieldSet> for FieldSet {
    fn from_iter<I: IntoIterator<Item = &'a FieldSet>>(sets: I) -> Self {
        let mut union = Self::default();
        sets.into_iter().for_each(|set| union.absorb(set));
        union
    }
}
