//! Server-side apply, done locally.
//!
//! The server cannot preview an apply that follows an edit of `managedFields`, nor one with unknown
//! values. This computes the object before defaults and admission.

use serde_json::Map;

use crate::object::{FieldSet, Json, JsonExt, Manager, Managers, Member, Segment};

pub fn merge(live: &Json, body: &Json, managers: &Managers) -> Json {
    let ours = managers.fields(Manager::is_ours);
    let others = managers.fields(|manager| !manager.is_ours());
    let owners = Owners { ours: Some(&ours), others: Some(&others) };
    match (live, body) {
        (Json::Object(live), Json::Object(body)) => owners.merge_maps(live, body),
        _ => body.clone(),
    }
}

/// Whether `body` has an empty map or list where we own entries. An apply would leave a null there.
pub fn empties_a_field(ours: &FieldSet, body: &Json) -> bool {
    ours.members().filter(|(_, set)| !set.is_leaf()).any(|(member, set)| match member.find(body) {
        Some(Json::Object(fields)) if fields.is_empty() => true,
        Some(Json::Array(items)) if items.is_empty() => true,
        inner => inner.is_some_and(|inner| empties_a_field(set, inner)),
    })
}

/// The owners of one field of the live object.
#[derive(Clone, Copy, Default)]
struct Owners<'a> {
    ours: Option<&'a FieldSet>,
    others: Option<&'a FieldSet>,
}

impl<'a> Owners<'a> {
    fn sets(self) -> impl Iterator<Item = &'a FieldSet> {
        self.ours.into_iter().chain(self.others)
    }

    fn of(self, member: &Member) -> Self {
        Self {
            ours: self.ours.and_then(|set| set.get(member)),
            others: self.others.and_then(|set| set.get(member)),
        }
    }

    fn merge(self, live: &Json, body: &Json) -> Json {
        let has_parts = self.sets().any(|set| !set.is_leaf());
        let is_unowned = self.sets().next().is_none();
        match (live, body) {
            (Json::Object(live), Json::Object(body)) if has_parts || is_unowned => {
                self.merge_maps(live, body)
            }
            (Json::Array(_), Json::Array(_)) if has_parts => self.merge_lists(live, body),
            _ => body.clone(),
        }
    }

    /// What is left of a live value that the body lacks.
    fn remainder(self, live: &Json) -> Option<Json> {
        match (self.ours, self.others) {
            (Some(_), None) => None,
            (Some(_), Some(others)) if !others.is_leaf() => {
                let nothing = if live.is_array() { Json::Array(vec![]) } else { Map::new().into() };
                Some(self.merge(live, &nothing))
            }
            _ => Some(live.clone()),
        }
    }

    fn merge_maps(self, live: &Map<String, Json>, body: &Map<String, Json>) -> Json {
        let mut merged = body.clone();
        for (key, value) in live {
            let owners = self.of(&Member::field(key));
            let value = match body.get(key) {
                Some(wanted) => Some(owners.merge(value, wanted)),
                None => owners.remainder(value),
            };
            merged.extend(value.map(|value| (key.clone(), value)));
        }
        merged.into()
    }

    fn merge_lists(self, live: &Json, body: &Json) -> Json {
        let mut merged = body.items().to_vec();
        let mut foreign = vec![];
        for (index, item) in live.items().iter().enumerate() {
            let mut members = self.sets().flat_map(FieldSet::members).map(|(member, _)| member);
            let member = members.find(|member| member.matches(item));
            let owners = member.map(|member| self.of(member)).unwrap_or_default();
            let wanted = match member {
                Some(member) => member.locate(body),
                None => body
                    .items()
                    .iter()
                    .position(|wanted| is_same_item(item, wanted))
                    .map(Segment::Index),
            };
            match wanted {
                Some(Segment::Index(at)) => merged[at] = owners.merge(item, &merged[at]),
                _ => foreign.extend(owners.remainder(item).map(|item| (index, item))),
            }
        }
        for (index, item) in foreign {
            merged.insert(index.min(merged.len()), item);
        }
        merged.into()
    }
}

/// Matches a list item that no manager owns, such as one that a webhook injected.
fn is_same_item(one: &Json, other: &Json) -> bool {
    one == other || one.get("name").is_some_and(|name| other["name"] == *name)
}

/// The JSON merge patch that turns `from` into `to`.
pub fn merge_patch(from: &Json, to: &Json) -> Json {
    let (Json::Object(from), Json::Object(to)) = (from, to) else { return to.clone() };
    let removed =
        from.keys().filter(|key| !to.contains_key(*key)).map(|key| (key.clone(), Json::Null));
    let changed = to.iter().filter(|(key, value)| from.get(*key) != Some(value));
    let changed = changed.map(|(key, value)| {
        (key.clone(), merge_patch(from.get(key).unwrap_or(&Json::Null), value))
    });
    Json::Object(removed.chain(changed).collect())
}
