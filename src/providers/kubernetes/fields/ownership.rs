//! Deciding which fields are ours.
//!
//! An apply removes only fields that we alone own. So to remove another writer's field, or a
//! default that is in the way, we first make it ours by editing `managedFields`.

use super::merge::merge;
use super::writer::Writer;
use crate::object::{FIELD_MANAGER, FieldSet, Json, JsonExt, Manager, Managers, Member, Path};

/// The field managers that hullform takes over from: Terraform's typed resources, both kinds of
/// `kubectl apply`, and the placeholder for an object that had no `managedFields`.
const PREDECESSORS: &[&str] =
    &["HashiCorp", "kubectl-client-side-apply", "kubectl", "before-first-apply"];

/// `kubernetes_manifest` writes under this name, but so do Terraform's patching resources.
pub const TERRAFORM_APPLY: &str = "Terraform";

/// Moves the fields of an adopted object's earlier managers to ours. Controllers keep theirs.
/// `named` is the `field_manager` that Terraform was configured with.
pub fn take_over(managers: &mut Managers, body: &Json, named: Option<&str>) {
    let api_version = body["apiVersion"].text();
    let wrote_content = |manager: &Manager| {
        manager.fields.members().any(|(member, _)| *member != Member::field("metadata"))
    };
    let has_typed_creator = managers.0.iter().any(|manager| manager.name == "HashiCorp");
    let is_predecessor = |manager: &Manager| {
        let is_manifest =
            manager.name == TERRAFORM_APPLY && !has_typed_creator && wrote_content(manager);
        (is_manifest
            || named == Some(&manager.name)
            || PREDECESSORS.contains(&manager.name.as_str()))
            && manager.subresource.is_empty()
            && manager.api_version == api_version
    };
    let inherited = managers.fields(is_predecessor);
    if !inherited.is_leaf() {
        managers.0.retain(|manager| !is_predecessor(manager));
        managers.claim(api_version, &inherited);
    }
}

/// Claims the siblings of a refused field that `body` lacks, such as `rollingUpdate` beside `type:
/// Recreate`, or one probe handler beside another. It takes them only from the managers that pass
/// `yields`. `None` if there are none.
pub fn claim_stale_fields(
    live: &Json,
    body: &Json,
    managers: &Managers,
    (writer, yields): (Writer, fn(&Manager) -> bool),
    refused: &[Path],
) -> Option<Managers> {
    let merged = merge(live, body, &writer.view(managers));
    let everyone = managers.fields(|_| true);
    let protected = managers.fields(|it| !(writer.may_take_from(it) && yields(it)));
    let mut claimed = managers.clone();
    // The server may name the new field rather than the stale one, so look at all its siblings.
    // The siblings of `spec.x` are unrelated to it.
    for parent in refused.iter().filter_map(Path::parent).filter(|parent| parent.len() > 1) {
        let Some(route) = route_to(&parent, &merged, &everyone) else { continue };
        let follow = |object| route.iter().try_fold(object, |json, member| member.find(json));
        let (Some(Json::Object(fields)), Some(wanted)) = (follow(live), follow(body)) else {
            continue;
        };
        for (key, value) in fields.iter().filter(|(key, _)| wanted.get(key).is_none()) {
            let route = [route.as_slice(), &[Member::field(key)]].concat();
            if protected.at(&route).is_none() {
                let (api_version, fields) = (body["apiVersion"].text(), FieldSet::covering(value));
                claimed.hand_over(writer.name(), api_version, &route, fields);
            }
        }
    }
    (claimed != *managers).then_some(claimed)
}

pub(super) fn route_to(path: &Path, object: &Json, everyone: &FieldSet) -> Option<Vec<Member>> {
    let unowned = FieldSet::default();
    let (mut json, mut set) = (object, everyone);
    let mut route = vec![];
    for segment in path.iter() {
        let member = set.member_for(segment, json)?;
        (json, set) = (segment.find(json)?, set.get(&member).unwrap_or(&unowned));
        route.push(member);
    }
    Some(route)
}

/// Whether the server's answer changes a field that we set or own. A webhook that stamps the time
/// does not.
pub fn differs(live: &Json, planned: &Json, managers: &Managers) -> bool {
    let sees_it = |manager: &Manager| manager.fields.tells_apart(live, planned);
    managers.ours().is_some_and(sees_it)
        || Managers::of(planned).0.iter().filter(|it| it.name == FIELD_MANAGER).any(sees_it)
}

/// The body that sets `fields` to what they are in `live`.
pub fn as_body(fields: &FieldSet, live: &Json) -> Json {
    let mut body = if fields.is_leaf() { Json::Null } else { fields.project(live) };
    for path in [&["apiVersion"][..], &["kind"], &["metadata", "name"], &["metadata", "namespace"]]
        .map(Path::of)
    {
        path.find(live).into_iter().for_each(|value| path.set(&mut body, value.clone()));
    }
    body
}

/// Disowns the defaults inside an empty struct. The server fills such a struct, but drops it if we
/// remove all its fields.
pub fn leave_defaults(managers: &mut Managers, body: &Json, live: &Json, planned: &Json) {
    let is_filled = |path: &Path| {
        let [live, planned] = [live, planned].map(|it| path.find(it).and_then(Json::as_object));
        live.is_some_and(|fields| !fields.is_empty()) && live == planned
    };
    for path in Path::leaves_where(body, Json::is_object).into_iter().filter(is_filled) {
        let keys =
            path.find(live).and_then(Json::as_object).into_iter().flat_map(|fields| fields.keys());
        keys.for_each(|key| managers.disown(&path.join(key.as_str())));
    }
}
