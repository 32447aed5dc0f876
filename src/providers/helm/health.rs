//! How a release and each of its objects are doing, from the cluster alone.

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::block::spec::ReleaseSpec;
use super::parts::{self, Live, Observed, Part};
use super::record::objects;
use super::record::revision::Revision;
use crate::cluster::Cluster;
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt};
use crate::plan::ReleaseId;
use crate::provider::{Health, Verdict};
use crate::providers::kubernetes::health::{health, observation};
use crate::providers::kubernetes::readiness::Criteria;

const MISSING: &str = "it is not in the cluster";

/// Which of a release's objects its block waits for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Waits {
    skips_rollout: bool,
    waits_for_jobs: bool,
}

impl Waits {
    pub fn of(spec: &ReleaseSpec) -> Self {
        Self { skips_rollout: !spec.waits(), waits_for_jobs: spec.arguments.flag("wait_for_jobs") }
    }

    pub fn covers(self, part: &Part) -> bool {
        !self.skips_rollout && (self.waits_for_jobs || !part.id.kind.is("Job.batch"))
    }
}

pub async fn of_release(
    cluster: &Cluster,
    id: &ReleaseId,
    waits: Waits,
) -> Result<Health, Diagnostic> {
    let Some(revision) = Revision::newest(cluster, id).await? else {
        return Ok(Verdict::Failed(MISSING.to_owned()).into());
    };
    let parts = parts::locate(cluster, id, revision.objects().to_vec()).await;
    let parts = parts::observe(cluster, parts).await?;
    let mut healths = join_all(parts.iter().map(|part| of_part(cluster, part, waits))).await;
    let secrets = objects::secrets(&revision.release);
    for cause in healths.iter_mut().filter_map(|health| health.cause.as_mut()) {
        *cause = secrets.hide(cause);
    }
    let unready = parts.iter().zip(&healths).filter(|(_, it)| !it.verdict.is_ready());
    let worst = unready.min_by_key(|(_, it)| !matches!(it.verdict, Verdict::Failed(_)));
    let health = match worst {
        _ if revision.status() != "deployed" => {
            Verdict::Failed(format!("its last revision is {}", revision.status())).into()
        }
        Some((observed, health)) => named(observed, health.clone()),
        None => Verdict::Ready.into(),
    };
    let parts = parts.into_iter().map(|it| it.part.id.into()).zip(healths).collect();
    Ok(Health { parts, ..health })
}

async fn of_part(
    cluster: &Cluster,
    Observed { part, api, live }: &Observed,
    waits: Waits,
) -> Health {
    match (live, api) {
        (Live::Present(object), Some(api)) => {
            let criteria = waits.covers(part).then(Criteria::default);
            return health(cluster, api, object, criteria.as_ref()).await;
        }
        (Live::Unreadable(words), _) => Verdict::ReadyBut(format!("it was not read: {words}")),
        _ if part.deletes_itself() => Verdict::ReadyBut("it has deleted itself".to_owned()),
        _ => Verdict::Failed(MISSING.to_owned()),
    }
    .into()
}

/// With the object's name before its verdict.
fn named(observed: &Observed, mut health: Health) -> Health {
    if let Verdict::Waiting(state) | Verdict::Failed(state) = &mut health.verdict {
        *state = format!("{}: {state}", observed.part.id);
    }
    health
}

/// The first live object that is not ready by its own status. No pods are read while all are.
pub async fn first_unready<'a>(
    cluster: &Cluster,
    all: impl IntoIterator<Item = &'a Observed>,
) -> Option<(&'a Json, Health)> {
    for (observed, live) in all.into_iter().filter_map(|it| Some((it, it.present()?))) {
        let Some(api) = observed.api.as_ref().filter(|_| !live.is_terminating()) else { continue };
        let criteria = Criteria::default();
        if !criteria.judge(observation(cluster, api, live)).is_ready() {
            let health = health(cluster, api, live, Some(&criteria)).await;
            if !health.verdict.is_ready() {
                return Some((live, named(observed, health)));
            }
        }
    }
    None
}
