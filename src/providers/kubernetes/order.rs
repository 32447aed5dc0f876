//! The order of a run's steps that follows from the objects, and not from the configuration.

use std::borrow::Cow;

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::json;

use super::custom::is_custom_kind;
use super::references::infer_order;
use crate::config::Stage;
use crate::object::{GroupKind, JsonExt, ObjectId};
use crate::plan::{Effect, Family, ResourceId};
use crate::provider::{Dependency, Instance, Member, RemovalOrder};

/// What a plan needs too: a data source comes after what it reads, and a custom resource after its
/// definition.
pub fn for_plan(instances: &[Instance]) -> Vec<Dependency> {
    let targets = instances.iter().filter_map(|it| Some((it.location, it.change.target.as_ref()?)));
    let mut writers: HashMap<_, _> = targets.map(|target| (target, vec![])).collect();
    let (mut definitions, mut containers) = (HashMap::default(), HashMap::default());
    for (position, &Instance { location, change, .. }) in instances.iter().enumerate() {
        if let Some(object) = change.id.as_ref().and_then(ResourceId::written_object) {
            writers.entry((location, object)).and_modify(|writers| writers.push(position));
        }
        if change.family == Family::Object && change.body.is_kind(GroupKind::CRD) {
            definitions
                .extend(GroupKind::defined_by(&change.body).map(|it| ((location, it), position)));
        }
        for effect in &change.effects {
            match effect {
                Effect::DefinesKind(kind) => {
                    _ = definitions.insert((location, kind.clone()), position)
                }
                Effect::Contains(ResourceId::Object(id)) => {
                    _ = containers.insert((location, id), position)
                }
                _ => {}
            }
        }
    }
    let mut dependencies = vec![];
    for (instance, &Instance { location, change, .. }) in instances.iter().enumerate() {
        let target = change.target.as_ref().filter(|_| change.family != Family::Patch);
        let read = target.and_then(|it| writers.get(&(location, it))).into_iter().flatten();
        let read = read.chain(target.and_then(|it| containers.get(&(location, it))));
        let objects = change.contained().filter_map(ResourceId::as_object).chain(target);
        let kinds =
            GroupKind::of(&change.body).into_iter().chain(objects.map(|it| it.kind.clone()));
        let defined = kinds.filter_map(|kind| definitions.get(&(location, kind)));
        let namespace = change.body.namespace().filter(|_| !containers.is_empty());
        let namespace = namespace
            .and_then(|it| containers.get(&(location, &ObjectId::of_namespace(it))).copied());
        let needs = (read.map(|it| (*it, Stage::Settled)))
            .chain(defined.map(|it| (*it, Stage::Ready)))
            .chain(namespace.map(|it| (it, Stage::Written)));
        dependencies.extend(needs.map(|(needs, stage)| Dependency { instance, needs, stage }));
    }
    dependencies
}

/// The same, and then what the objects of each cluster imply by naming each other.
pub fn for_apply(instances: &[Instance]) -> Vec<Dependency> {
    let mut dependencies = for_plan(instances);
    let named =
        instances.iter().enumerate().filter_map(|(at, it)| Some((at, it, it.change.id.as_ref()?)));
    let clusters = named.into_group_map_by(|(_, instance, _)| instance.location);
    for (_, members) in clusters.into_iter().sorted_by_key(|(location, _)| *location) {
        let objects = members.iter().map(|(_, it, id)| (*id, &*it.change.body)).collect_vec();
        dependencies.extend(infer_order(&objects).into_iter().map(|edge| Dependency {
            instance: members[edge.from].0,
            needs: members[edge.to].0,
            stage: edge.stage,
        }));
    }
    dependencies
}

/// Which workload is a custom resource's operator is not known, so it goes before them all.
pub fn for_removal(members: &[&dyn Member]) -> RemovalOrder {
    let ids = members.iter().map(|member| member.id()).collect_vec();
    // Of a member that is no object, such as a release, only the namespace matters here.
    let placed = |id: &ResourceId| Cow::Owned(json!({"metadata": {"namespace": id.namespace()}}));
    let bodies = members
        .iter()
        .zip(&ids)
        .map(|(it, id)| it.object().map_or_else(|| placed(id), Cow::Borrowed));
    let bodies = bodies.collect_vec();
    let edges = infer_order(&ids.iter().zip(bodies.iter().map(|it| &**it)).collect_vec());
    let is_custom = |id: &ObjectId| is_custom_kind(&id.kind);
    RemovalOrder {
        uses: edges.into_iter().map(|edge| (edge.from, edge.to)).collect(),
        first: ids.iter().positions(|id| id.as_object().is_some_and(is_custom)).collect(),
    }
}
