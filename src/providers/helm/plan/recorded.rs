//! A release as a revision of the stack stores it, and the chart that makes it again.
//!
//! Helm's own history may be cut short, and goes with an uninstall. The original chart may be gone too,
//! and would make up new passwords. So a rollback installs a chart that only prints what was rendered.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::inputs::Inputs;
use crate::diagnostic::Diagnostic;
use crate::eval::split_yaml;
use crate::object::{Json, JsonExt, Path};
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::chart::archive;
use crate::providers::helm::chart::files::Chart;
use crate::providers::helm::record::revision::Revision;
use crate::providers::helm::record::{hooks, objects};
use crate::value::Block;

/// The arguments that say how a release is written. The others have had their effect on the manifest,
/// and some would run a program.
const ARGUMENTS: [&str; 14] = [
    "atomic",
    "chart",
    "cleanup_on_fail",
    "create_namespace",
    "description",
    "disable_webhooks",
    "force_update",
    "max_history",
    "name",
    "take_ownership",
    "timeout",
    "timeouts",
    "wait",
    "wait_for_jobs",
];

const TEMPLATE: &str = r#"{{- range $path, $_ := .Files.Glob "rendered/*" }}
---
{{ $.Files.Get $path }}
{{- end }}
"#;

/// What one revision of a release held.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedRelease {
    pub namespace: String,
    /// As Helm stores it, without the chart's files.
    release: Json,
    sensitive: Vec<Path>,
    /// With these, files that are as they were then plan no change after the rollback.
    pub inputs: Option<Inputs>,
}

impl RecordedRelease {
    pub fn of(spec: &ReleaseSpec, revision: &Revision, inputs: Option<Inputs>) -> Self {
        let mut release = objects::without_files(&revision.release);
        release["chart"]["values"] = revision.release["chart"]["values"].clone();
        release["info"] = json!({"notes": revision.release["info"]["notes"]});
        Self {
            namespace: spec.body.namespace().unwrap_or_default().to_owned(),
            release,
            sensitive: spec.sensitive.clone(),
            inputs: inputs.or_else(|| revision.inputs()),
        }
    }

    /// The part of its block that a rollback reads.
    pub fn arguments(block: &Block) -> Block {
        let mut block = block.clone();
        block.entries.retain(|entry| ARGUMENTS.contains(&entry.name.as_str()));
        block
    }

    pub fn set_values(&self, spec: &mut ReleaseSpec) {
        (spec.body["values"], spec.sensitive) = (values(&self.release), self.sensitive.clone());
    }

    pub fn is_same_as(&self, other: &Revision) -> bool {
        let chart = |release: &Json| {
            ["name", "version", "appVersion"].map(|key| release["chart"]["metadata"][key].clone())
        };
        chart(&self.release) == chart(&other.release)
            && values(&self.release) == values(&other.release)
            && objects::parse(self.release["manifest"].text()) == other.objects()
    }

    pub fn chart(&self, reruns_jobs: bool) -> Result<Chart, Diagnostic> {
        let Self { release, .. } = self;
        let mut metadata = release["chart"]["metadata"].clone();
        ["dependencies", "kubeVersion"]
            .iter()
            .for_each(|it| _ = Path::of(&[it]).remove(&mut metadata));
        let hooks = hooks::all(release).into_iter().filter_map(|it| for_rollback(it, reruns_jobs));
        // Helm limits the size of each file.
        let documents = split_yaml::like_helm(release["manifest"].text()).map(str::to_owned);
        let documents = documents.chain(hooks.map(|hook| format!("{hook:#}"))).enumerate();
        let documents = documents.map(|(number, text)| (format!("rendered/{number:06}"), text));
        let defaults = release["chart"]["values"].as_object().cloned().unwrap_or_default();
        let files = [
            ("Chart.yaml", metadata.to_string()),
            ("values.yaml", Json::from(defaults).to_string()),
            ("notes", release["info"]["notes"].text().to_owned()),
            ("templates/NOTES.txt", r#"{{ .Files.Get "notes" }}"#.to_owned()),
            ("templates/rendered.yaml", TEMPLATE.to_owned()),
        ];
        let files = files.map(|(name, text)| (name.to_owned(), text)).into_iter().chain(documents);
        let packed = archive::pack(&files.map(|(name, text)| (name, text.into())).collect());
        (packed.map_err(|error| error.to_string()).and_then(Chart::unpack))
            .map_err(|why| Diagnostic::error(format!("the recorded release is damaged: {why}")))
    }

    /// For the plan: the hooks that would run a program again, and are left out unless that is asked for.
    pub fn skipped_hooks(&self) -> Vec<String> {
        let all = hooks::all(&self.release).into_iter();
        let skipped =
            all.filter(|it| for_rollback(it.clone(), false) != for_rollback(it.clone(), true));
        let note = |it: Json| {
            let (kind, name) = (it["kind"].text(), it.name().unwrap_or("with a generated name"));
            format!("does not run the hook {kind} {name} again, unless you pass --rerun-jobs")
        };
        skipped.map(note).collect()
    }
}

fn values(release: &Json) -> Json {
    release["config"].as_object().cloned().unwrap_or_default().into()
}

/// To Helm the rollback is an upgrade or an install, so a hook gets the events that suit that.
fn for_rollback(mut hook: Json, reruns_jobs: bool) -> Option<Json> {
    let is_skipped = !reruns_jobs && (hook.is_kind("Job.batch") || hook.is_kind("Pod"));
    let events = hook.annotation(hooks::EVENTS)?.split(',').map(|it| it.trim().to_lowercase());
    let events = events.flat_map(|event| match event.split_once('-') {
        Some((when, "rollback")) => vec![format!("{when}-upgrade"), event],
        Some((_, "install" | "upgrade")) if is_skipped => vec![],
        _ => vec![event],
    });
    let events = Some(events.unique().join(",")).filter(|it| !it.is_empty())?;
    hook["metadata"]["annotations"][hooks::EVENTS] = events.into();
    Some(hook)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_runs_only_if_it_is_asked_for_or_meant_for_a_rollback() {
        let events = |kind: &str, events: &str, reruns_jobs| {
            let version = if kind == "Job" { "batch/v1" } else { "v1" };
            let metadata = json!({"annotations": {hooks::EVENTS: events}});
            let hook = json!({"apiVersion": version, "kind": kind, "metadata": metadata});
            for_rollback(hook, reruns_jobs)
                .map(|it| it.annotation(hooks::EVENTS).unwrap().to_owned())
        };
        assert_eq!(events("Job", "pre-install, pre-upgrade", false), None);
        assert_eq!(events("Job", "pre-upgrade", true).unwrap(), "pre-upgrade");
        assert_eq!(events("Job", "post-install,pre-delete", false).unwrap(), "pre-delete");
        assert_eq!(events("Job", "pre-rollback", false).unwrap(), "pre-upgrade,pre-rollback");
        assert_eq!(events("Secret", "pre-install", false).unwrap(), "pre-install");
    }
}
