//! Built-in kinds whose readiness is one field or condition.

use super::conditions::has_condition;
use super::status::explain;
use crate::object::{Json, JsonExt};
use crate::provider::Verdict;

pub fn in_phase(object: &Json, phases: &[impl AsRef<str>]) -> Verdict {
    match object["status"]["phase"].text() {
        phase if phases.iter().any(|wanted| wanted.as_ref() == phase) => Verdict::Ready,
        phase @ ("Failed" | "Lost" | "Succeeded") => {
            Verdict::Failed(format!("its phase is {phase}"))
        }
        phase => Verdict::Waiting(format!("its phase is {phase}")),
    }
}

pub fn claim(object: &Json) -> Verdict {
    in_phase(object, &["Bound"])
}

pub fn volume(object: &Json) -> Verdict {
    in_phase(object, &["Available", "Bound", "Released"])
}

/// Until the quota's status is there, the server refuses everything that it counts.
pub fn quota(object: &Json) -> Verdict {
    Verdict::ready_if(object["status"]["hard"] == object["spec"]["hard"], || {
        "usage not counted yet".to_owned()
    })
}

pub fn secret(object: &Json) -> Verdict {
    let lacks_token = object["type"] == "kubernetes.io/service-account-token"
        && object["data"]["token"].is_null();
    Verdict::ready_if(!lacks_token, || "no token yet".to_owned())
}

pub fn definition(object: &Json) -> Verdict {
    match object.condition("NamesAccepted").filter(|names| names["status"] == "False") {
        Some(conflict) => Verdict::Failed(explain(conflict)),
        None => has_condition(object, "Established", "True"),
    }
}

pub fn api_service(object: &Json) -> Verdict {
    has_condition(object, "Available", "True")
}

/// Checks that an Ingress, or a Service of type LoadBalancer, has an address. Other kinds need
/// none.
pub fn has_address(object: &Json) -> Verdict {
    let needs_one = object.is_kind("Ingress.networking.k8s.io")
        || object.is_kind("Service") && object["spec"]["type"] == "LoadBalancer";
    let has_one = !object["status"]["loadBalancer"]["ingress"].items().is_empty();
    Verdict::ready_if(has_one || !needs_one, || "no load balancer address yet".to_owned())
}
