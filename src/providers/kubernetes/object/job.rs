//! A Job that deletes itself leaves nothing to show that it ran, so the stack stores that.

use serde_json::json;

use super::desired::Desired;
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt, ObjectId};
use crate::provider::{Context, WritePermit};
use crate::state::StateKey;

pub fn has_ended(job: &Json, how: &str) -> bool {
    job.is_kind("Job.batch")
        && job.condition(how).is_some_and(|condition| condition["status"] == "True")
}

/// A generated name is new each time, so then only the address can stand for the Job.
fn subject(desired: &Desired, context: &Context) -> Option<String> {
    if desired.manifest.body["metadata"]["generateName"].is_string() {
        Some(context.address.to_string())
    } else {
        desired.draft_id().as_ref().map(ObjectId::key)
    }
}

/// The Job as it ended, if this very block has succeeded and is not to run again.
pub fn past_success(desired: &Desired, context: &Context) -> Option<Json> {
    let definition = desired
        .definition
        .as_ref()
        .filter(|_| !context.policy.rerun_expired_jobs && context.replace.is_none())?;
    let success = context
        .stored(&subject(desired, context)?, StateKey::Success)
        .filter(|it| it["body"] == *definition)?;
    let mut job = Json::clone(&desired.manifest.body);
    for key in ["name", "uid", "resourceVersion", "generation"] {
        job["metadata"][key] = success[key].clone();
    }
    job["status"] = json!({"conditions": [{"type": "Complete", "status": "True"}]});
    Some(job)
}

pub async fn store_success(
    desired: &Desired,
    context: &Context,
    job: &Json,
    permit: &WritePermit,
) -> Result<(), Diagnostic> {
    if let Some(definition) = desired.definition.as_ref().filter(|_| has_ended(job, "Complete"))
        && let Some(subject) = subject(desired, context)
    {
        let success = json!({
            "body": definition,
            "name": job.name(),
            "uid": job.uid(),
            "resourceVersion": job.resource_version(),
            "generation": job.generation(),
        });
        permit.store(&subject, StateKey::Success, success).await?;
    }
    Ok(())
}
