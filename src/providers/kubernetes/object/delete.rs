//! Deleting an object that is still ours, and waiting until it is gone.

use futures::future::try_join_all;
use itertools::Itertools;
use tokio::time::{Instant, timeout_at};

use crate::cluster::{Api, ApiError, Cluster, Detail, Propagation};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{Json, JsonExt, ObjectId};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::inventory::LiveObject;
use crate::providers::kubernetes::membership::Membership;
use crate::providers::kubernetes::observe::{Observer, Seen};

/// A controller that keeps writing can win the race a few times, but not for ever.
const ATTEMPTS: usize = 20;

/// Runs `write` if the object is still the same one and still a member. It must carry the resource
/// version that it is given, so that what was checked is what is written. `None` if the object is gone.
pub async fn while_ours<T>(
    context: &ClusterContext,
    id: &ObjectId,
    LiveObject { api, object: seen }: &LiveObject,
    verb: &str,
    write: impl AsyncFn(&Json) -> Result<T, ApiError>,
) -> Result<Option<T>, Diagnostic> {
    let failed = |error: ApiError| error.while_trying_to(format!("{verb} {id}"));
    let mut object = seen.clone();
    for _ in 0..ATTEMPTS {
        if Membership::of(&object, &context.stack.name) != Membership::Ours {
            let error = format!("refusing to {verb} {id}: it is not part of this stack");
            return Err(Diagnostic::error(error));
        }
        match write(&object).await {
            Err(error) if error.is_conflict() || error.is_not_found() => {}
            result => return result.map(Some).map_err(failed),
        }
        match context.cluster.get(api, seen.namespace(), &id.name).await.map_err(failed)? {
            Some(current) if current.uid() == seen.uid() => object = current.into(),
            _ => return Ok(None),
        }
    }
    Err(Diagnostic::error(format!("cannot {verb} {id}: it keeps changing")))
}

pub async fn until_gone(context: &ClusterContext, id: &ObjectId, live: &LiveObject) -> Outcome {
    let timeout = context.delete_timeout(&id.clone().into());
    let deadline = Instant::now() + timeout;
    let mut observer = Observer::new(context, &live.api, id).expecting_absence();
    let mut obstacle = String::new();
    while let Ok(seen) = timeout_at(deadline, observer.next(context, &live.object)).await {
        let Seen::Present(object) = seen? else { return Ok(()) };
        obstacle = what_holds(&object);
        if only_awaits_an_api(&object) {
            let warning =
                format!("{id} is empty, and goes once every API of the cluster is available");
            context.warn(Diagnostic::warning(warning).note(obstacle));
            return Ok(());
        }
        context.waiting_for(obstacle.clone());
    }
    let waited = jiff::SignedDuration::try_from(timeout).unwrap_or_default();
    Err(Diagnostic::error(format!("{id} is still there after {waited:#}: {obstacle}"))
        .hint("its deletion goes on; see to the controller that must finish with it, and run again")
        .into())
}

/// Kubernetes keeps a Namespace for as long as it cannot ask every API about its contents.
fn only_awaits_an_api(object: &Json) -> bool {
    let holding = object["status"]["conditions"].items().iter().filter(|it| it["status"] == "True");
    object.is_kind("Namespace")
        && holding.exactly_one().is_ok_and(|it| it["type"] == "NamespaceDeletionDiscoveryFailure")
}

/// A Namespace's conditions name the contents that are left. Anything else has its finalizers.
fn what_holds(object: &Json) -> String {
    let conditions =
        object["status"]["conditions"].items().iter().filter(|_| object.is_kind("Namespace"));
    let remaining =
        conditions.filter(|it| it["status"] == "True").map(|it| it["message"].text().to_owned());
    let finalizers =
        object["metadata"]["finalizers"].items().iter().map(|name| match name.text() {
            "foregroundDeletion" if object.pod_template().is_some() => {
                "its pods are still terminating".to_owned()
            }
            "foregroundDeletion" => "the objects that it owns are still there".to_owned(),
            name => format!("finalizer {name}"),
        });
    Some(remaining.chain(finalizers).join("; "))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "terminating".to_owned())
}

/// The pods that keep a claim from going. It refuses one that nothing would start again.
pub async fn restartable_users(
    cluster: &Cluster,
    claim: &ObjectId,
) -> Result<Vec<Json>, Diagnostic> {
    let mut pods =
        match cluster.list(&Api::pods(), claim.namespace.as_deref(), "", Detail::Whole).await {
            // Then the wait names the finalizer, if there is any such pod.
            Err(error) if error.is_forbidden() => vec![],
            pods => pods.map_err(|error| {
                error.while_trying_to(format!("list the pods that use {claim}"))
            })?,
        };
    let is_it = |volume: &Json| volume["persistentVolumeClaim"]["claimName"] == claim.name;
    pods.retain(|pod| {
        pod["spec"]["nodeName"].is_string() && pod["spec"]["volumes"].items().iter().any(is_it)
    });
    match pods.iter().find(|pod| pod.controller().is_none() && !pod.is_terminating()) {
        Some(pod) => Err(Diagnostic::error(format!(
            "cannot replace {claim}: Pod {} uses it, and no controller would start that again",
            pod.name().unwrap_or_default()
        ))
        .hint("delete the pod first, or give the new claim another name")),
        None => Ok(pods),
    }
}

/// Their successors are not scheduled until there is a new claim.
pub async fn restart_users(cluster: &Cluster, claim: &ObjectId) -> Result<(), Diagnostic> {
    for _ in 0..ATTEMPTS {
        let pods = restartable_users(cluster, claim).await?;
        let delete = async |pod| cluster.delete(&Api::pods(), pod, Propagation::Background).await;
        match try_join_all(pods.iter().map(delete)).await {
            Err(error) if error.is_conflict() => {}
            Err(error) => {
                return Err(error.while_trying_to(format!("restart the pods that use {claim}")));
            }
            Ok(_) => break,
        }
    }
    Ok(())
}
