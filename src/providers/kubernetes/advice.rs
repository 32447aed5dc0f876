//! Warnings about objects that work against each other.

use foldhash::HashMap;

use super::references::environment_sources;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::object::{GroupKind, JsonExt, ObjectId};
use crate::plan::{Action, Change, Diff, Family, replicas_path};
use crate::provider::Instance;

pub fn give(instances: &[Instance]) -> Diagnostics {
    let named = instances.iter().filter_map(|it| Some(((it.location, it.change.object_id()?), it)));
    let objects = Objects { by_id: named.collect() };
    let workloads = if instances.iter().any(has_new_data) { instances } else { &[] };
    let stale = workloads.iter().flat_map(|it| objects.stale_environment(it));
    instances.iter().filter_map(|it| objects.contested_replicas(it)).chain(stale).collect()
}

fn has_new_data(instance: &Instance) -> bool {
    let Diff { before, after } = &instance.change.diff;
    before.as_ref().zip(after.as_ref()).is_some_and(|(old, new)| old["data"] != new["data"])
}

struct Objects<'a> {
    by_id: HashMap<(&'a str, &'a ObjectId), &'a Instance<'a>>,
}

impl Objects<'_> {
    /// A container reads its environment once, so it goes on with the old values.
    fn stale_environment(&self, workload: &Instance) -> Vec<Diagnostic> {
        let Change { body, diff, action, .. } = workload.change;
        let [old, new] =
            [&diff.before, &diff.after].map(|side| Some(&side.as_ref()?["spec"]["template"]));
        let is_running = ["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"]
            .iter()
            .any(|kind| body.is_kind(kind));
        if !is_running
            || workload.change.family != Family::Object
            || *action > Action::Update
            || old != new
        {
            return vec![];
        }
        let sources = environment_sources(body);
        let changed = sources
            .iter()
            .filter_map(|source| self.by_id.get(&(workload.location, source)))
            .filter(|source| has_new_data(source));
        let warning = |source: &&Instance| {
            let is_typed = source.block.type_name.text != "kubernetes_manifest";
            let local = source.address.local();
            let data = if is_typed { "data" } else { "manifest.data" };
            Diagnostic::warning(format!(
                "the pods of {} will keep the old values of {}",
                workload.address, source.address
            ))
            .label(
                &workload.block.header,
                "its pod template does not change, so its pods do not restart",
            )
            .label(&source.block.header, "they read this as their environment")
            .hint(format!(
                "to roll them, add to the template's metadata:\nannotations = {{ \"checksum/{}\" \
                 = sha256(jsonencode({local}.{data})) }}",
                source.change.body.name().unwrap_or_default()
            ))
        };
        changed.map(warning).collect()
    }

    fn contested_replicas(&self, autoscaler: &Instance) -> Option<Diagnostic> {
        let id = autoscaler
            .change
            .object_id()
            .filter(|it| it.kind.is("HorizontalPodAutoscaler.autoscaling"))?;
        let reference = &autoscaler.change.body["spec"]["scaleTargetRef"];
        let group = reference["apiVersion"]
            .as_str()
            .map_or("apps".to_owned(), |version| GroupKind::new(version, "").group);
        let kind = GroupKind { kind: reference["kind"].text().to_owned(), group };
        let target = ObjectId::new(kind, id.namespace.as_deref(), reference["name"].text());
        let workload = self.by_id.get(&(autoscaler.location, &target))?;
        let (span, attribute) =
            workload.resource?.enforces(&replicas_path(&workload.change.body)?)?;
        let warning = Diagnostic::warning(format!(
            "{} sets the replica count that an autoscaler owns",
            workload.address
        ))
        .label(&span, "every apply scales it back to this")
        .label(&autoscaler.block.header, "this scales it");
        Some(warning.hint(format!(
            "remove `replicas`, which keeps the live count, or add `ignore_changes = \
             [{attribute}]`"
        )))
    }
}
