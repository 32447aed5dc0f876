//! The fields that a controller fills in, whatever the configuration says of them.

use super::ownership::route_to;
use crate::object::{GroupKind, Json, JsonExt, Manager, Managers, Member, Path};
use crate::plan::replicas_path;

/// How base64 spells the start of a PEM file.
const ENCODED_PEM: &str = "LS0tLS1CRUdJ";

/// Whether a `caBundle` holds no certificate.
pub fn is_placeholder_bundle(bundle: &Json) -> bool {
    !bundle.text().starts_with(ENCODED_PEM)
}

fn is_aggregated(body: &Json) -> bool {
    body.get("aggregationRule").is_some() && body.is_kind("ClusterRole.rbac.authorization.k8s.io")
}

/// Takes out of the body of an update the rules of an aggregated ClusterRole, and each CA bundle that
/// an injector has filled in.
pub fn leave_to_controllers(body: &mut Json, live: &Json, managers: &Managers) {
    if is_aggregated(body) {
        Path::of(&["rules"]).remove(body);
    }
    for path in ca_bundles(body) {
        let Some(written) = path.find(body).filter(|it| it.is_string()) else { continue };
        let Some(there) = path.counterpart(body, live) else { continue };
        // The annotations of cert-manager and of OpenShift.
        let mut annotations = live["metadata"]["annotations"].as_object().into_iter().flatten();
        let asks_for_one = annotations.any(|(key, _)| key.contains("/inject-"));
        let is_injected = route_to(&there, live, &managers.fields(|_| true))
            .is_some_and(|route| managers.fields(Manager::is_ours).at(&route).is_none());
        if is_injected && (asks_for_one || is_placeholder_bundle(written)) {
            path.remove(body);
        }
    }
}

fn ca_bundles(body: &Json) -> Vec<Path> {
    let hooks = 0..body["webhooks"].items().len();
    let of_hooks =
        hooks.map(|index| Path::parse(&format!("webhooks[{index}].clientConfig.caBundle")));
    let other = match body["kind"].text() {
        "APIService" => Some("spec.caBundle"),
        _ if body.is_kind(GroupKind::CRD) => Some("spec.conversion.webhook.clientConfig.caBundle"),
        _ => None,
    };
    of_hooks.chain(other.map(Path::parse)).collect()
}

/// Whether a block that drops this field leaves it to its other managers, and does not remove it.
pub fn is_left_to_controllers(route: &[Member], body: &Json) -> bool {
    let names = || route.iter().map(|member| member.name().unwrap_or_default());
    names().next_back() == Some("caBundle")
        || names().eq(["rules"]) && is_aggregated(body)
        || replicas_path(body).is_some_and(|path| names().eq(path.keys()))
}
