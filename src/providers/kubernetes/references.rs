//! The order that objects imply by naming each other, with no reference in the configuration.

use foldhash::HashMap;
use itertools::Itertools;

use crate::config::Stage;
use crate::object::{GroupKind, Json, JsonExt, ObjectId};
use crate::plan::ResourceId;

/// Object number `from` is written only when object number `to` has reached `stage`.
#[derive(Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub stage: Stage,
}

/// Where a pod spec names other objects. `*` stands for each item of a list.
const POD_NAMES: &[(&str, &str)] = &[
    ("ServiceAccount", "serviceAccountName"),
    ("ConfigMap", "volumes.*.configMap.name"),
    ("ConfigMap", "volumes.*.projected.sources.*.configMap.name"),
    ("Secret", "imagePullSecrets.*.name"),
    ("Secret", "volumes.*.secret.secretName"),
    ("Secret", "volumes.*.projected.sources.*.secret.name"),
    ("PersistentVolumeClaim", "volumes.*.persistentVolumeClaim.claimName"),
    ("PriorityClass.scheduling.k8s.io", "priorityClassName"),
    ("RuntimeClass.node.k8s.io", "runtimeClassName"),
];

const CONTAINER_NAMES: &[(&str, &str)] = &[
    ("ConfigMap", "envFrom.*.configMapRef.name"),
    ("ConfigMap", "env.*.valueFrom.configMapKeyRef.name"),
    ("Secret", "envFrom.*.secretRef.name"),
    ("Secret", "env.*.valueFrom.secretKeyRef.name"),
];

const OBJECT_NAMES: &[(&str, &str)] = &[
    ("StorageClass.storage.k8s.io", "spec.storageClassName"),
    ("StorageClass.storage.k8s.io", "spec.volumeClaimTemplates.*.spec.storageClassName"),
    ("PersistentVolume", "spec.volumeName"),
];

/// The edges come strongest first: a later one is dropped if it would close a cycle.
pub fn infer_order(objects: &[(&ResourceId, &Json)]) -> Vec<Edge> {
    let index = Index::new(objects);
    let rules: [(Rule, Stage); 6] = [
        (namespace, Stage::Written),
        (definition, Stage::Ready),
        (named_objects, Stage::Written),
        (role, Stage::Written),
        (webhook_backends, Stage::Ready),
        (webhooks, Stage::Written),
    ];
    let patched = objects.iter().enumerate().filter(|(_, (id, _))| id.as_object().is_none());
    let patched =
        patched.filter_map(|(from, (id, _))| Some((from, *index.by_id.get(id.written_object()?)?)));
    let mut edges: Vec<_> =
        patched.map(|(from, to)| Edge { from, to, stage: Stage::Written }).collect();
    for (rule, stage) in rules {
        for (from, (_, body)) in objects.iter().enumerate() {
            edges.extend(rule(body, &index).into_iter().map(|to| Edge { from, to, stage }));
        }
    }
    edges
}

type Rule = fn(&Json, &Index) -> Vec<usize>;

struct Index<'a> {
    objects: &'a [(&'a ResourceId, &'a Json)],
    by_id: HashMap<&'a ObjectId, usize>,
    definitions: HashMap<GroupKind, usize>,
    webhooks: Vec<usize>,
}

impl<'a> Index<'a> {
    fn new(objects: &'a [(&'a ResourceId, &'a Json)]) -> Self {
        let numbered = || objects.iter().enumerate();
        let crds = numbered()
            .filter(|(_, (id, _))| id.as_object().is_some_and(|it| it.kind.is(GroupKind::CRD)));
        Self {
            objects,
            webhooks: numbered()
                .filter(|(_, (_, body))| body["webhooks"].is_array())
                .map(|(number, _)| number)
                .collect(),
            by_id: numbered()
                .filter_map(|(number, (id, _))| Some((id.as_object()?, number)))
                .collect(),
            definitions: crds
                .filter_map(|(number, (_, crd))| Some((GroupKind::defined_by(crd)?, number)))
                .collect(),
        }
    }

    /// A name is looked up in `namespace`, and then among the cluster-scoped objects.
    fn find(&self, kind: &str, namespace: Option<&str>, name: &str) -> Option<usize> {
        let in_scope = |scope| self.by_id.get(&ObjectId::new(kind, scope, name)).copied();
        in_scope(namespace).or_else(|| in_scope(None))
    }
}

fn select<'a>(json: &'a Json, pattern: &str) -> Vec<&'a Json> {
    pattern.split('.').fold(vec![json], |found, step| match step {
        "*" => found.into_iter().flat_map(JsonExt::items).collect(),
        key => found.into_iter().filter_map(|json| json.get(key)).collect(),
    })
}

fn namespace(body: &Json, index: &Index) -> Vec<usize> {
    body.namespace()
        .and_then(|name| index.find(GroupKind::NAMESPACE, None, name))
        .into_iter()
        .collect()
}

fn definition(body: &Json, index: &Index) -> Vec<usize> {
    GroupKind::of(body).and_then(|kind| index.definitions.get(&kind).copied()).into_iter().collect()
}

fn named_objects(body: &Json, index: &Index) -> Vec<usize> {
    named_by(body)
        .into_iter()
        .filter_map(|(kind, name)| index.find(kind, body.namespace(), name))
        .collect()
}

/// The kind and name of each object that `body` needs.
pub fn named_by(body: &Json) -> Vec<(&'static str, &str)> {
    let pod = body.pod_template().map_or(&Json::Null, |template| &template["spec"]);
    let containers = pod["containers"].items().iter().chain(pod["initContainers"].items());
    let places = containers.map(|container| (container, CONTAINER_NAMES));
    let mut names = vec![];
    for (json, table) in places.chain([(pod, POD_NAMES), (body, OBJECT_NAMES)]) {
        for (kind, pattern) in table {
            names.extend(select(json, pattern).into_iter().map(|name| (*kind, name.text())));
        }
    }
    // The server deletes a token Secret whose account does not exist.
    names.extend(
        body.annotation("kubernetes.io/service-account.name").map(|name| ("ServiceAccount", name)),
    );
    names
}

/// The ConfigMaps and Secrets that a workload's containers read once, when they start.
pub fn environment_sources(body: &Json) -> Vec<ObjectId> {
    let pod = body.pod_template().map_or(&Json::Null, |template| &template["spec"]);
    let containers = pod["containers"].items().iter().chain(pod["initContainers"].items());
    let named = containers.flat_map(|container| {
        CONTAINER_NAMES.iter().flat_map(|(kind, pattern)| {
            select(container, pattern).into_iter().map(|name| (*kind, name))
        })
    });
    named.map(|(kind, name)| ObjectId::new(kind, body.namespace(), name.text())).unique().collect()
}

fn role(body: &Json, index: &Index) -> Vec<usize> {
    let Some(role) = body.get("roleRef") else { return vec![] };
    let kind = format!("{}.rbac.authorization.k8s.io", role["kind"].text());
    index.find(&kind, body.namespace(), role["name"].text()).into_iter().collect()
}

/// A webhook that is registered before its pods run can block those very pods.
fn webhook_backends(body: &Json, index: &Index) -> Vec<usize> {
    let mut references = select(body, "webhooks.*.clientConfig.service");
    if body.is_kind("APIService.apiregistration.k8s.io") {
        references.extend(select(body, "spec.service"));
    }
    let mut backends = vec![];
    for reference in references {
        let namespace = reference["namespace"].as_str();
        let Some(service) = index.find("Service", namespace, reference["name"].text()) else {
            continue;
        };
        backends.push(service);
        let Some(selector) = index.objects[service].1["spec"]["selector"].as_object() else {
            continue;
        };
        let is_selected =
            |pod: &Json| selector.iter().all(|(key, value)| pod.label(key) == value.as_str());
        let workloads = index.objects.iter().enumerate().filter(|(_, (id, body))| {
            id.namespace() == namespace && body.pod_template().is_some_and(is_selected)
        });
        backends.extend(workloads.map(|(number, _)| number));
    }
    backends
}

/// An operator's own kinds must not slip past its webhook.
fn webhooks(body: &Json, index: &Index) -> Vec<usize> {
    let Some(kind) = GroupKind::of(body).filter(|kind| index.definitions.contains_key(kind)) else {
        return vec![];
    };
    let watches = |number: &usize| {
        select(index.objects[*number].1, "webhooks.*.rules.*.apiGroups.*")
            .iter()
            .any(|group| **group == kind.group)
    };
    index.webhooks.iter().copied().filter(watches).collect()
}
