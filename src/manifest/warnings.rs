//! Warnings for objects that the server accepts, but whose meaning is not what it seems.

use super::node::{Node, Origin};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::schema::ResourceType;

pub fn add(resource_type: &ResourceType, object: &Node, diagnostics: &mut Diagnostics) {
    diagnostics.extend(match object.get("kind").and_then(Node::as_str) {
        Some("HorizontalPodAutoscaler") => unserved_target(object),
        _ if resource_type.name == "kubernetes_pod_disruption_budget" => empty_selector(object),
        _ => None,
    });
    let spec = object.find(&["spec", "jobTemplate", "spec"]).or(object.get("spec"));
    diagnostics.extend(spec.into_iter().flat_map(overruled_in_a_job));
    let pod = spec.map(|spec| spec.find(&["template", "spec"]).unwrap_or(spec));
    diagnostics.extend(pod.and_then(overruled_in_a_pod));
}

/// The provider's default for a field of `node`, as in "`backoff_limit = 6`", if it was added.
fn added_default(node: &Node, field: &str) -> Option<String> {
    let value = node.get(field)?;
    let Origin::ProviderDefault(member) = value.origin else { return None };
    Some(format!("`{} = {}`", member.name, value.to_json()))
}

/// Warns that the provider's defaults take away from what a written field says.
fn overruled(written: &Node, defaults: &[String], effect: &str, hint: &str) -> Option<Diagnostic> {
    let name = &written.member().filter(|_| !defaults.is_empty())?.name;
    let message =
        format!("the provider's default of {} overrules `{name}`", defaults.join(" and "));
    Some(Diagnostic::warning(message).label(written.span()?, effect).hint(hint))
}

fn overruled_in_a_job(spec: &Node) -> impl Iterator<Item = Diagnostic> {
    // A written field, the number above which it is overruled, and the defaults that do so.
    const CASES: [(&str, i64, &[&str], &str, &str); 3] = [
        (
            "backoffLimitPerIndex",
            0,
            &["backoffLimit", "maxFailedIndexes"],
            "the Job can fail before each index has had its retries",
            "Kubernetes has no such limit here; to match it, write `backoff_limit = 2147483647`, and \
             `max_failed_indexes` as high as `completions`",
        ),
        (
            "backoffLimit",
            0,
            &["backoffLimitPerIndex"],
            "no index is retried",
            "write `backoff_limit_per_index` and `max_failed_indexes` too",
        ),
        ("parallelism", 1, &["completions"], "only one pod runs", "write `completions` too"),
    ];
    CASES.into_iter().filter_map(|(field, least, defaults, effect, hint)| {
        let written =
            spec.get(field).filter(|it| it.scalar().and_then(|it| it.as_i64()) > Some(least))?;
        let defaults: Vec<_> = defaults.iter().filter_map(|it| added_default(spec, it)).collect();
        overruled(written, &defaults, effect, hint)
    })
}

fn overruled_in_a_pod(pod: &Node) -> Option<Diagnostic> {
    let written =
        pod.find(&["securityContext", "runAsNonRoot"]).filter(|it| it.to_json() == true)?;
    let lists = ["initContainers", "containers"].into_iter().filter_map(|key| pod.get(key));
    let mut contexts = lists.flat_map(Node::items).filter_map(|it| it.get("securityContext"));
    let default = contexts.find_map(|context| added_default(context, "runAsNonRoot"))?;
    let effect = "a container that has a `security_context` of its own may still run as root";
    overruled(written, &[default], effect, "write `run_as_non_root = true` there too")
}

fn unserved_target(autoscaler: &Node) -> Option<Diagnostic> {
    const SCALABLE: [(&str, &str); 4] = [
        ("apps/v1", "Deployment"),
        ("apps/v1", "ReplicaSet"),
        ("apps/v1", "StatefulSet"),
        ("v1", "ReplicationController"),
    ];
    const REMOVED: [&str; 3] = ["apps/v1beta1", "apps/v1beta2", "extensions/v1beta1"];

    let target = autoscaler.find(&["spec", "scaleTargetRef"])?;
    let written = target.get("kind")?;
    let written_kind = written.as_str().filter(|_| !written.sensitive)?;
    let &(version, kind) =
        SCALABLE.iter().find(|(_, kind)| kind.eq_ignore_ascii_case(written_kind))?;
    let (at, problem) = match target.get("apiVersion") {
        Some(node) if REMOVED.contains(&node.as_str()?) => {
            (node, "this version is no longer served")
        }
        // Another group may have a kind of the same name.
        Some(node) if node.as_str()? != version => return None,
        None if version != "v1" => (target, "it has no API version"),
        _ if written_kind != kind => (written, "the case of a kind matters"),
        _ => return None,
    };
    let warning =
        Diagnostic::warning("the autoscaler's target is not a kind that Kubernetes serves");
    let name = if target.member().is_some() { "api_version" } else { "apiVersion" };
    Some(
        warning
            .label(at.span()?, problem)
            .hint(format!("write `{name} = \"{version}\"` and `kind = \"{kind}\"`")),
    )
}

fn empty_selector(budget: &Node) -> Option<Diagnostic> {
    let selector = budget.find(&["spec", "selector"]).filter(|node| node.is_empty_collection())?;
    let warning = Diagnostic::warning("an empty selector now matches every pod in the namespace")
        .label(selector.span()?, "it matched none in policy/v1beta1, which is gone")
        .hint(
            "name the pods in `match_labels`, or use `kubernetes_pod_disruption_budget_v1` if you \
             mean all",
        );
    Some(warning)
}
