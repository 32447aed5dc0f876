//! Detects, without a dry-run, that applying a body would change nothing.

use crate::object::{FieldSet, Json, JsonExt, Managers, Member, Path, Segment};

/// Whether the body, our field set and the live values agree exactly, list order included. In any
/// doubt it returns false, which leads to a dry-run.
pub fn is_settled(body: &Json, live: &Json, managers: &Managers) -> bool {
    let Some(ours) = managers.ours() else { return false };
    // The server leaves the identity out of every field set.
    let mut content = body.clone();
    for keys in [&["apiVersion"][..], &["kind"], &["metadata", "name"], &["metadata", "namespace"]]
    {
        Path::of(keys).remove(&mut content);
    }
    if content["metadata"].as_object().is_some_and(|metadata| metadata.is_empty()) {
        Path::of(&["metadata"]).remove(&mut content);
    }
    body["apiVersion"] == ours.api_version.as_str() && agree(&ours.fields, &content, live)
}

fn agree(ours: &FieldSet, body: &Json, live: &Json) -> bool {
    if ours.is_leaf() {
        return body == live;
    }
    let written = body.as_object().map_or(body.items().len(), |fields| fields.len());
    // Items with the same keys are one member.
    let owned = |list: &Json| {
        let is_owned = |item: &&Json| ours.members().any(|(member, _)| member.matches(item));
        list.items().iter().filter(is_owned).count()
    };
    let count = ours.members().count();
    if live.items().len() > count && owned(live) > count {
        return body == live && owned(body) == written;
    }
    let same_member = |(member, set): (&Member, &FieldSet)| {
        let place = member.locate(body).filter(|place| member.locate(live).as_ref() == Some(place));
        let values = place.and_then(|place: Segment| place.find(body).zip(place.find(live)));
        values.is_some_and(|(body, live)| agree(set, body, live))
    };
    count == written && ours.members().all(same_member)
}
