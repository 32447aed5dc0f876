//! The two sides of a change as they may be shown: no server noise, and no secrets.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use crate::object::{Json, JsonExt, Manager, Managers, PART_OF_LABEL, Path, Segment};

pub const UNKNOWN: &str = "(known after apply)";
pub const SENSITIVE: &str = "(sensitive value)";
pub const SENSITIVE_CHANGED: &str = "(new sensitive value)";
/// kubectl's copy of the whole object, including its secrets.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

const NOISE: &[&[&str]] = &[
    &["apiVersion"],
    &["kind"],
    &["status"],
    &["metadata", "creationTimestamp"],
    &["metadata", "generation"],
    &["metadata", "managedFields"],
    &["metadata", "resourceVersion"],
    &["metadata", "selfLink"],
    &["metadata", "uid"],
    &["metadata", "labels", PART_OF_LABEL],
    &["metadata", "annotations", LAST_APPLIED],
    &["metadata", "annotations", "deployment.kubernetes.io/revision"],
    &["metadata", "annotations", "deprecated.daemonset.template.generation"],
];

/// An object before and after a change, masked and without the server's bookkeeping.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff {
    pub before: Option<Arc<Json>>,
    pub after: Option<Arc<Json>>,
}

/// The fields of an object that are unknown or sensitive.
#[derive(Clone, Copy)]
pub struct Marks<'a> {
    /// The object in which `unknown` and `sensitive` are paths.
    pub body: &'a Json,
    pub unknown: &'a [Path],
    pub sensitive: &'a [Path],
    /// The paths that were sensitive when the live object was last written.
    pub was_sensitive: &'a [Path],
}

impl Marks<'_> {
    /// The body with its secrets masked and its unknown fields left out. A Secret's data moves to
    /// `stringData`, where the mask is valid.
    pub fn rendered(self, show_sensitive: bool) -> Json {
        let mut body = self.body.clone();
        if !show_sensitive {
            self.sensitive.iter().for_each(|path| mask_leaves(path.find_mut(&mut body)));
        }
        self.unknown.iter().rev().for_each(|path| drop(path.remove(&mut body)));
        if body.is_kind("Secret")
            && !show_sensitive
            && let Some(mut data) = Path::of(&["data"]).remove(&mut body)
        {
            mask_leaves(Some(&mut data));
            body["stringData"] = data;
        }
        body
    }
}

fn mask_leaves(json: Option<&mut Json>) {
    match json {
        Some(Json::Object(fields)) => fields.values_mut().map(Some).for_each(mask_leaves),
        Some(Json::Array(items)) => items.iter_mut().map(Some).for_each(mask_leaves),
        Some(leaf) => *leaf = SENSITIVE.into(),
        None => {}
    }
}

impl Diff {
    pub fn creation(marks: Marks) -> Self {
        Self::new(&Json::Null, Json::Null, marks.body.clone(), marks)
    }

    pub fn update(live: &Json, planned: &Json, marks: Marks) -> Self {
        let mut after = without_managed_fields(planned);
        for path in dry_run_allocations(live, planned, marks.body) {
            path.set(&mut after, UNKNOWN.into());
        }
        Self::new(live, without_managed_fields(live), after, marks)
    }

    /// A live object without its status and bookkeeping. Its secrets are still in it.
    pub fn content(live: &Json) -> Option<Json> {
        without_noise(without_managed_fields(live))
    }

    /// A live object as it may be shown.
    pub fn view(live: &Json, was_sensitive: &[Path]) -> Option<Json> {
        let marks = Marks { body: &Json::Null, unknown: &[], sensitive: &[], was_sensitive };
        let mut shown = Arc::unwrap_or_clone(
            Self::new(live, without_managed_fields(live), Json::Null, marks).before?,
        );
        for path in
            [&["apiVersion"][..], &["kind"], &["status"], &["metadata", "uid"]].map(Path::of)
        {
            path.find(live).into_iter().for_each(|value| path.set(&mut shown, value.clone()));
        }
        Some(shown)
    }

    /// A replacement, or with a null body a deletion. Only what we wrote is shown going away.
    pub fn replacement(live: &Json, marks: Marks) -> Self {
        let ours = Managers::of(live).fields(Manager::is_ours);
        let mut before = ours.project(live);
        for key in ["name", "namespace"] {
            if let Some(value) = live["metadata"].get(key) {
                Path::of(&["metadata", key]).set(&mut before, value.clone());
            }
        }
        Self::new(live, before, marks.body.clone(), marks)
    }

    fn new(live: &Json, mut before: Json, mut after: Json, marks: Marks) -> Self {
        let (old_secrets, new_secrets) = (secret_fields(live), secret_fields(marks.body));
        let old = marks.was_sensitive.iter().chain(&old_secrets).map(|path| (path, live));
        let new = marks.sensitive.iter().chain(&new_secrets).map(|path| (path, marks.body));
        let masks: Vec<_> = old
            .chain(new)
            .map(|(path, source)| {
                let place_in =
                    |side| path.counterpart(source, side).filter(|at| at.find(side).is_some());
                let (old, new) = (place_in(&before), place_in(&after));
                let values = old.as_ref().zip(new.as_ref());
                let changed =
                    values.is_some_and(|(old, new)| old.find(&before) != new.find(&after));
                (old, new, changed)
            })
            .collect();
        let unknown: Vec<_> =
            marks.unknown.iter().filter_map(|path| path.counterpart(marks.body, &after)).collect();

        for (field, values) in shifted_secrets(live, marks) {
            mask_equals(&mut before, field, &values);
            mask_equals(&mut after, field, &values);
        }
        for (old, new, changed) in masks {
            let new_text = if changed { SENSITIVE_CHANGED } else { SENSITIVE };
            old.inspect(|path| path.set(&mut before, SENSITIVE.into()));
            new.inspect(|path| path.set(&mut after, new_text.into()));
        }
        for path in unknown {
            path.set(&mut after, UNKNOWN.into());
        }
        let [before, after] = [before, after].map(|side| without_noise(side).map(Arc::new));
        Self { before, after }
    }
}

/// Each sensitive path through a list, with the values that may be its secret at any index. A path
/// names an item by its index, and other writers can move items.
fn shifted_secrets<'a>(live: &'a Json, marks: Marks<'a>) -> Vec<(&'a Path, Vec<&'a Json>)> {
    let is_in_list = |path: &&Path| path.iter().any(|it| matches!(it, Segment::Index(_)));
    let present = marks.sensitive.iter().filter(is_in_list);
    let present = present.map(|path| (path, Vec::from_iter(path.find(marks.body))));
    let ours = LazyCell::new(|| Managers::of(live).fields(Manager::is_ours).project(live));
    let recorded = marks.was_sensitive.iter().filter(is_in_list);
    // An object without managed fields is not live, so nobody else can have moved its items.
    let recorded = recorded.filter(|_| !live["metadata"]["managedFields"].is_null());
    let doubtful = recorded.filter(|path| !is_in_place(path, live, &ours, marks)).map(|path| {
        let written = at_any_position(marks.body, path);
        let mut values = at_any_position(live, path);
        // A value in the body is public, or else `present` covers it.
        values.retain(|value| !written.contains(value));
        (path, values)
    });
    present.chain(doubtful).collect()
}

/// Whether a recorded path certainly still names the field that it was recorded for.
fn is_in_place(path: &Path, live: &Json, ours: &Json, marks: Marks) -> bool {
    let mut lists = (0..path.len()).filter(|&at| matches!(path[at], Segment::Index(_)));
    lists.all(|at| {
        let [list, item] = [at, at + 1].map(|end| path[..end].iter().cloned().collect::<Path>());
        let Some(item_now) = item.find(live) else { return false };
        if item_now["name"].is_string() {
            // An item can be taken out of such a list with no trace in the field managers.
            let is_same = item.find(marks.body).is_some_and(|it| it["name"] == item_now["name"]);
            is_same && marks.sensitive.contains(path)
        } else {
            list.counterpart(live, ours).and_then(|it| it.find(ours)) == list.find(live)
        }
    })
}

fn at_any_position<'a>(json: &'a Json, path: &[Segment]) -> Vec<&'a Json> {
    path.iter().fold(vec![json], |found, segment| match segment {
        Segment::Index(_) => found.into_iter().flat_map(|list| list.items()).collect(),
        Segment::Key(key) => found.into_iter().filter_map(|map| map.get(key)).collect(),
    })
}

/// Masks each of `values` at `path`, at any index of its lists.
fn mask_equals(json: &mut Json, path: &[Segment], values: &[&Json]) {
    match (path.split_first(), json) {
        (None, json) if values.contains(&&*json) => *json = SENSITIVE.into(),
        (Some((Segment::Index(_), rest)), Json::Array(items)) => {
            items.iter_mut().for_each(|item| mask_equals(item, rest, values))
        }
        (Some((Segment::Key(key), rest)), Json::Object(fields)) => {
            fields.get_mut(key).into_iter().for_each(|inner| mask_equals(inner, rest, values))
        }
        _ => {}
    }
}

/// Copies an object without `managedFields`, which are most of a live object.
fn without_managed_fields(object: &Json) -> Json {
    let Some(metadata) = object["metadata"].as_object() else { return object.clone() };
    let all_but = |fields: &serde_json::Map<_, _>, left_out| -> Json {
        let kept = fields.iter().filter(|(key, _)| *key != left_out);
        kept.map(|(key, value)| (key, value.clone())).collect()
    };
    let mut copy = object.as_object().map(|fields| all_but(fields, "metadata")).unwrap_or_default();
    copy["metadata"] = all_but(metadata, "managedFields");
    copy
}

fn without_noise(mut object: Json) -> Option<Json> {
    static PATHS: LazyLock<Vec<Path>> =
        LazyLock::new(|| NOISE.iter().map(|keys| Path::of(keys)).collect());
    for path in PATHS.iter() {
        path.remove(&mut object);
    }
    for key in ["labels", "annotations"] {
        if object["metadata"][key].as_object().is_some_and(|map| map.is_empty()) {
            Path::of(&["metadata", key]).remove(&mut object);
        }
    }
    (!object.is_null()).then_some(object)
}

/// The paths of a Secret's data, which is always sensitive.
pub fn secret_fields(object: &Json) -> Vec<Path> {
    let maps = ["data", "stringData"].into_iter().filter(|_| object.is_kind("Secret"));
    maps.flat_map(|map| {
        object[map].as_object().into_iter().flatten().map(move |(key, _)| Path::of(&[map, key]))
    })
    .collect()
}

/// The fields of a Service that a dry-run fills in without allocating them.
fn dry_run_allocations(live: &Json, planned: &Json, body: &Json) -> BTreeSet<Path> {
    if !planned.is_kind("Service") {
        return BTreeSet::new();
    }
    let node_ports = (0..planned["spec"]["ports"].items().len())
        .map(|index| Path::of(&["spec", "ports"]).join(Segment::Index(index)).join("nodePort"));
    let in_other = |path: &Path, other| path.counterpart(planned, other)?.find(other);
    ["clusterIP", "clusterIPs", "healthCheckNodePort"]
        .into_iter()
        .map(|key| Path::of(&["spec", key]))
        .chain(node_ports)
        .filter(|path| path.find(planned).is_some_and(|value| Some(value) != in_other(path, live)))
        .filter(|path| in_other(path, body).is_none_or(Json::is_null))
        .collect()
}
