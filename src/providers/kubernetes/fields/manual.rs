//! What people have done to an object with kubectl.

use itertools::Itertools;

use super::controllers::is_left_to_controllers;
use super::ownership::route_to;
use crate::object::{FIELD_MANAGER, Json, JsonExt, Manager, Managers, Member, Path, Segment};

/// The fields whose absence means "nobody" or "nothing", so that adding one changes who may do what.
const PERMISSIONS: &[(&str, &[&str])] = &[
    ("NetworkPolicy.networking.k8s.io", &["spec.ingress", "spec.egress", "spec.podSelector"]),
    ("Role.rbac.authorization.k8s.io", &["rules"]),
    ("ClusterRole.rbac.authorization.k8s.io", &["rules", "aggregationRule"]),
    ("RoleBinding.rbac.authorization.k8s.io", &["subjects"]),
    ("ClusterRoleBinding.rbac.authorization.k8s.io", &["subjects"]),
];

/// The labels and annotations that the server fills in, under the name of whoever is writing.
const KEYS_OF_THE_SERVER: &[&str] = &[
    "kubernetes.io/metadata.name",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
];

/// The verbs that create an object, and so also own all its defaults.
const CREATORS: &[&str] = &["kubectl-create", "kubectl-expose", "kubectl-run"];

fn route_of(path: &Path) -> Vec<Member> {
    path.keys().map(Member::field).collect()
}

/// The rules and subjects that a person has added where `body` has none.
pub fn added_permissions(body: &Json, live: &Json, managers: &Managers) -> Vec<Path> {
    let of_kind = PERMISSIONS.iter().filter(|(kind, _)| live.is_kind(kind));
    let is_set = |path: &Path, object| {
        let value = path.find(object).unwrap_or(&Json::Null);
        value.as_object().map_or(!value.items().is_empty(), |fields| !fields.is_empty())
    };
    let is_added = |path: &Path| {
        let is_by_hand = |it: &Manager| it.is_person() && it.fields.at(&route_of(path)).is_some();
        is_set(path, live) && !is_set(path, body) && managers.0.iter().any(is_by_hand)
    };
    let paths = of_kind.flat_map(|(_, fields)| *fields).map(|field| Path::parse(field));
    paths.filter(|_| body.get("aggregationRule").is_none()).filter(is_added).collect()
}

/// Makes those ours, so that the apply removes them.
pub fn claim_added_permissions(managers: &mut Managers, body: &Json, live: &Json) {
    let mut added = added_permissions(body, live, managers);
    added.retain(|path| path.find(body).is_none());
    claim_fields(managers, live, &added);
}

/// Makes us the only owner of these fields of `live`.
pub fn claim_fields(managers: &mut Managers, live: &Json, paths: &[Path]) {
    for path in paths {
        let everyone = managers.fields(|_| true);
        let Some(route) = route_to(path, live, &everyone) else { continue };
        let fields = everyone.at(&route).cloned().unwrap_or_default();
        managers.hand_over(FIELD_MANAGER, live["apiVersion"].text(), &route, fields);
    }
}

/// The managers that own any of these fields of `live`.
fn owners<'m>(managers: &'m Managers, live: &Json, paths: &[Path]) -> Vec<&'m Manager> {
    let everyone = managers.fields(|_| true);
    let routes: Vec<_> = paths.iter().filter_map(|it| route_to(it, live, &everyone)).collect();
    managers
        .0
        .iter()
        .filter(|it| routes.iter().any(|route| it.fields.at(route).is_some()))
        .collect()
}

/// The names of the people among them.
pub fn authors(live: &Json, paths: &[Path]) -> Vec<String> {
    let managers = Managers::of(live);
    let people = owners(&managers, live, paths).into_iter().filter(|it| it.is_person());
    people.map(|it| it.name.clone()).sorted().dedup().collect()
}

/// The manual additions that `--revert-edits` removes: those in which no controller has a share.
pub fn removable_additions(live: &Json, body: &Json, managers: &Managers) -> Vec<Path> {
    let mut added = manual_additions(live, body, Some(managers));
    added.retain(|path| {
        owners(managers, live, std::slice::from_ref(path)).iter().all(|it| it.is_person())
            && !is_left_to_controllers(&route_of(path), body)
    });
    added
}

/// The fields and list items that were added with kubectl, and that `body` does not set. Defaults and
/// the annotations of kubectl itself do not count.
pub fn manual_additions(live: &Json, body: &Json, managers: Option<&Managers>) -> Vec<Path> {
    let entries = live["metadata"]["managedFields"].items();
    if !entries.iter().any(|entry| entry["manager"].text().starts_with("kubectl")) {
        return vec![];
    }
    let managers = managers.cloned().unwrap_or_else(|| Managers::of(live));
    let is_manual = |it: &Manager| it.is_person() && it.subresource.is_empty();
    let ours = managers.fields(Manager::is_ours);
    let edited = managers.fields(|it| is_manual(it) && !CREATORS.contains(&it.name.as_str()));
    let edited = edited.beyond(&ours, live);
    let may_be_a_default = |path: &Path| match &path[..] {
        [.., Segment::Index(_)] => false,
        [.., Segment::Key(map), _] => !["labels", "annotations", "data"].contains(&map.as_str()),
        _ => true,
    };
    let is_bookkeeping =
        |key: &str| key.starts_with("kubectl.kubernetes.io/") || KEYS_OF_THE_SERVER.contains(&key);
    let mut added = managers.fields(is_manual).beyond(&ours, live);
    added.retain(|path| {
        (edited.contains(path) || !may_be_a_default(path))
            && !path.keys().any(is_bookkeeping)
            && path.counterpart(live, body).is_none_or(|there| there.find(body).is_none())
    });
    added
}

/// The item of the list `wanted` that `live` lacks, if the live item `member` is that one with its
/// key edited.
pub fn original_of<'a>(member: &Member, wanted: &'a Json, live: &Json) -> Option<&'a Json> {
    let (Segment::Index(position), keys) = (member.locate(live)?, member.key_names()) else {
        return None;
    };
    let item = live.get(position).filter(|_| !keys.is_empty())?;
    let is_missing = |original: &Json| {
        let is_it =
            |it: &Json| keys.iter().all(|key| original.get(key).is_none_or(|own| it[key] == *own));
        !live.items().iter().any(is_it)
    };
    let is_otherwise_equal = |original: &Json| {
        let is_key = |leaf: &Path| leaf.keys().take(1).any(|it| keys.iter().any(|key| key == it));
        Path::leaves(original).iter().all(|it| is_key(it) || it.find(original) == it.find(item))
    };
    let resembles = |index: usize, original: &Json| match original.get("name") {
        _ if keys.iter().any(|key| key == "name") => {
            index == position && is_otherwise_equal(original)
        }
        Some(name) => item["name"] == *name,
        None => item.get("name").is_none() && (index == position || is_otherwise_equal(original)),
    };
    let mut items = wanted.items().iter().enumerate();
    items.find(|(index, it)| is_missing(it) && resembles(*index, it)).map(|(_, it)| it)
}

/// Whether two ports cannot be in one list: they have the same name or, in a Service, none.
pub fn excludes(port: &Json, other: &Json) -> bool {
    port["name"] == other["name"] && (port["name"].is_string() || port["port"].is_number())
}
