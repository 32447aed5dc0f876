//! Which steps of a run can change the server's answer to a write that it refuses.

use std::borrow::Cow;
use std::cmp::Reverse;

use futures::future::join_all;
use itertools::Itertools;

use super::custom::is_custom_kind;
use crate::cluster::{Api, Cluster, Mode};
use crate::object::{GroupKind, Json, JsonExt, ObjectId, Path};
use crate::plan::{Action, Change, Effect, Family, Ground, Refusal, ResourceId};
use crate::provider::Instance;

/// Each costs a dry-run, so only the objects that are most like the refused one are tried.
const LIKELY_HOLDERS: usize = 3;

/// Whether a step that the refused object depends on could cure the refusal.
pub fn could_cure(refusal: &Refusal, earlier: &Instance) -> bool {
    let change = earlier.change;
    earlier.block.has_provisioners()
        || match refusal.ground {
            Ground::Schema => {
                GroupKind::of(&refusal.object).is_some_and(|kind| may_define(change, &kind))
                    || installs_a_controller(change)
            }
            // `find` knows which Service has it.
            Ground::Allocation => false,
            _ => change.family != Family::Addressed,
        }
}

/// Whether the change may write the definition of a kind.
pub fn may_define(change: &Change, kind: &GroupKind) -> bool {
    let body = &change.body;
    let is_its_definition =
        body.is_kind(GroupKind::CRD) && GroupKind::defined_by(body).is_none_or(|it| it == *kind);
    match change.family {
        Family::Object => body["kind"].is_null() || is_its_definition,
        Family::Release => {
            is_unrendered(change) || change.effects.contains(&Effect::DefinesKind(kind.clone()))
        }
        _ => false,
    }
}

/// Whether it is not known what a release contains.
pub fn is_unrendered(change: &Change) -> bool {
    change.family == Family::Release
        && change.unchecked.as_ref().is_some_and(|it| it.lacks_values())
}

/// A controller comes with a chart, is a workload, or is installed for a custom resource.
pub fn installs_a_controller(change: &Change) -> bool {
    let body = &change.body;
    !matches!(change.family, Family::Patch | Family::Data)
        && (GroupKind::of(body).is_some_and(|kind| is_custom_kind(&kind))
            || body.pod_template().is_some()
            || body["kind"] == "APIService")
}

/// The positions of the steps that change the rule behind a refusal, or free what it is about.
pub async fn find(cluster: &Cluster, refusal: &Refusal, steps: &[&Change]) -> Vec<usize> {
    let Some(refused) = ObjectId::of(&refusal.object) else { return vec![] };
    let touched = steps.iter().enumerate();
    let touched = touched.flat_map(|(at, step)| objects_of(step).map(move |id| (at, id)));
    let (mut cures, mut rivals) = (vec![], vec![]);
    for (at, id) in touched {
        let step = steps[at];
        if governs(id, step, &refused, refusal) || frees_quota(id, step, &refused, refusal) {
            cures.push(at);
        } else if id.kind == refused.kind && step.action > Action::Create {
            rivals.push(Rival { position: at, id, step });
        }
    }
    cures.extend(holders(cluster, refusal, rivals).await);
    cures.into_iter().unique().collect()
}

/// The objects that a step writes or deletes.
fn objects_of(step: &Change) -> impl Iterator<Item = &ObjectId> {
    let parts = step.effects.iter().filter_map(|effect| match effect {
        Effect::Contains(id) | Effect::Deletes(id) => Some(id),
        _ => None,
    });
    step.id.iter().chain(parts).filter_map(ResourceId::written_object)
}

/// Whether the object `id` is, or selects, the rule that refuses.
fn governs(id: &ObjectId, step: &Change, refused: &ObjectId, refusal: &Refusal) -> bool {
    let (message, is_beside) = (&refusal.message, id.namespace == refused.namespace);
    let is_written = step.action != Action::Delete;
    match (refusal.ground, id.kind.kind.as_str()) {
        (Ground::Quota | Ground::Admission, "ResourceQuota") => is_beside && names(message, id),
        (Ground::Admission, "LimitRange") => {
            let is_about_limits = ["limit", "request"].iter().any(|word| message.contains(word));
            is_beside && is_about_limits && !message.contains("ValidatingAdmissionPolicy")
        }
        (Ground::Admission, "ValidatingAdmissionPolicy" | "ValidatingAdmissionPolicyBinding") => {
            names(message, id)
        }
        (Ground::Admission, "StorageClass") => {
            is_written && refusal.object["spec"]["storageClassName"] == id.name
        }
        // Its labels select policies.
        (Ground::Admission | Ground::Webhook, "Namespace") => {
            refused.namespace.as_ref() == Some(&id.name)
                && (is_written || step.family == Family::Patch)
        }
        (Ground::Webhook, "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration") => {
            let hooks = step.live.as_ref().and_then(|live| live["webhooks"].as_array());
            let is_named = |hook: &Json| message.contains(hook["name"].text());
            step.action != Action::Create && hooks.is_none_or(|it| it.iter().any(is_named))
        }
        // A policy engine names the custom resource that holds its rule.
        (Ground::Webhook, _) => {
            is_custom_kind(&id.kind) && id.kind != refused.kind && names(message, id)
        }
        _ => false,
    }
}

fn frees_quota(id: &ObjectId, step: &Change, refused: &ObjectId, refusal: &Refusal) -> bool {
    let has_pods = step.live.as_ref().is_some_and(|live| live.pod_template().is_some());
    refusal.ground == Ground::Quota
        && step.action == Action::Delete
        && step.family != Family::Patch
        && id.namespace == refused.namespace
        && (id.kind == refused.kind || refused.kind.is("Pod") && has_pods)
}

/// Whether the message has the object's name as a word of its own.
fn names(message: &str, id: &ObjectId) -> bool {
    let words = message.split(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter));
    words.map(|word| word.trim_end_matches('.')).contains(&id.name.as_str())
}

/// An object of the refused kind that a step updates or deletes.
struct Rival<'a> {
    position: usize,
    id: &'a ObjectId,
    step: &'a Change,
}

/// The positions of the rivals that have what the refused object asks for.
async fn holders(cluster: &Cluster, refusal: &Refusal, mut rivals: Vec<Rival<'_>>) -> Vec<usize> {
    let object = &refusal.object;
    rivals.retain(|it| it.step.family != Family::Patch);
    let named = || rivals.iter().filter(|it| Some(&*it.id.name) != object.name());
    let named = || named().filter(|it| names(&refusal.message, it.id)).map(|it| it.position);
    match refusal.ground {
        Ground::Allocation | Ground::Webhook if !rivals.is_empty() => {}
        Ground::Admission => return named().collect(),
        _ => return vec![],
    }
    let Ok(Some(api)) = &cluster.api(object["apiVersion"].text(), object["kind"].text()).await
    else {
        return vec![];
    };
    let lives = join_all(rivals.iter().map(|it| it.live(cluster, api))).await;
    let present = rivals.iter().zip(lives).filter_map(|(rival, live)| Some((rival, live?)));
    if refusal.ground == Ground::Allocation {
        let gives_up = |(rival, live): &(&Rival, Cow<Json>)| {
            let kept = allocations(&rival.step.body);
            allocations(object)
                .iter()
                .any(|it| allocations(live).contains(it) && !kept.contains(it))
        };
        return present.filter(gives_up).map(|(rival, _)| rival.position).collect();
    }
    let fields = Path::leaves(object);
    let likeness =
        |live: &Json| fields.iter().filter(|it| it.find(object) == it.find(live)).count();
    let likely = present.sorted_by_cached_key(|(_, live)| Reverse(likeness(live)));
    let asked = likely.take(LIKELY_HOLDERS).map(async |(rival, _)| {
        passes_in_place_of(cluster, api, object, rival.id).await.then_some(rival.position)
    });
    let found = join_all(asked).await.into_iter().flatten().collect_vec();
    if found.is_empty() { named().collect() } else { found }
}

impl Rival<'_> {
    async fn live(&self, cluster: &Cluster, api: &Api) -> Option<Cow<'_, Json>> {
        if self.step.family == Family::Object {
            return self.step.live.as_deref().map(Cow::Borrowed);
        }
        let live = cluster.get(api, self.id.namespace.as_deref(), &self.id.name).await;
        live.ok().flatten().map(Cow::Owned)
    }
}

/// A webhook that guards something exclusive lets its holder have it. Admission comes before the
/// check of the name, so "already exists" means admitted.
async fn passes_in_place_of(cluster: &Cluster, api: &Api, object: &Json, rival: &ObjectId) -> bool {
    let mut renamed = object.clone();
    renamed["metadata"]["name"] = rival.name.as_str().into();
    renamed["metadata"]["namespace"] = rival.namespace.as_deref().into();
    cluster.create(api, &renamed, Mode::DryRun).await.is_err_and(|error| error.is_conflict())
}

/// The node ports and addresses that a Service has, or asks for.
pub fn allocations(service: &Json) -> Vec<&Json> {
    let spec = &service["spec"];
    let all = (spec["ports"].items().iter().map(|port| &port["nodePort"]))
        .chain([&spec["healthCheckNodePort"], &spec["clusterIP"]])
        .chain(spec["clusterIPs"].items());
    all.filter(|it| !it.is_null() && *it != "None").collect()
}
