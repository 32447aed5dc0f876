//! Asking the server what a write would do, without making it.

use super::client_side;
use super::refusal::prerequisite;
use crate::cluster::{Api, ApiError, Mode};
use crate::object::{FIELD_MANAGER, GroupKind, Json, JsonExt, Manager, Managers, Path};
use crate::plan::Prerequisite;
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::fields::{self, Writer};

/// The result of a dry-run.
pub struct Preview {
    pub object: Json,
    /// The field managers under which the apply gives that object.
    pub managers: Managers,
}

/// Returns what is missing before the server can judge `body` in full, if anything is.
pub async fn check_creation(
    context: &ClusterContext,
    api: &Api,
    body: &Json,
) -> Result<Option<Prerequisite>, ApiError> {
    let answer = match fields::has_repeated_keys(body) {
        true => context.cluster.create(api, body, Mode::DryRun).await,
        false => context.cluster.apply(api, body, FIELD_MANAGER, Mode::DryRun).await,
    };
    let Err(error) = answer else { return Ok(None) };
    let missing = prerequisite(&error, body).ok_or(error)?;
    if matches!(&missing, Prerequisite::Object(id) if id.kind.is(GroupKind::NAMESPACE)) {
        // The server looks for the namespace first, but validates alike in any. Admission does not.
        let mut elsewhere = body.clone();
        let home = &context.stack.name.home;
        let placeholders = if body["metadata"]["namespace"] == **home { "default" } else { home };
        Path::of(&["metadata", "namespace"]).set(&mut elsewhere, placeholders.into());
        if let Err(error) = context.cluster.create(api, &elsewhere, Mode::DryRun).await
            && error.is_malformed()
        {
            return Err(error);
        }
    }
    Ok(Some(missing))
}

/// An update of one live object that is to be previewed.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub context: &'a ClusterContext,
    pub api: &'a Api,
    pub live: &'a Json,
    pub writer: Writer<'a>,
    /// Another manager's field may be removed if it is in the way.
    pub is_forced: bool,
}

impl Update<'_> {
    /// If the server refuses, an edit of `managedFields` may help. The answer has the managers under
    /// which the apply passes.
    pub async fn preview(self, body: &Json, managers: &Managers) -> Result<Preview, ApiError> {
        let mut refusal = match self.dry_run(body, managers.clone()).await {
            Err(error) if error.is_invalid() => error,
            answer => return answer,
        };
        let mut managers = managers.clone();
        if let Some(moved) = in_one_version(&managers, body, &refusal) {
            managers = moved;
            refusal = match self.dry_run(body, managers.clone()).await {
                Err(error) if error.is_invalid() => error,
                answer => return answer,
            };
        }
        // A stale field may be in the way, as `rollingUpdate` is of `Recreate`. Owning it lets the
        // apply remove it. The fewer managers lose a field, the better.
        let refused: Vec<_> = refusal.causes().iter().map(|it| Path::parse(&it.field)).collect();
        let yielding: &[fn(&Manager) -> bool] =
            if self.is_forced { &[Manager::is_person, |_| true] } else { &[|_| false] };
        let mut claims: Vec<_> = (yielding.iter().map(|yields| (self.writer, *yields)))
            .filter_map(|who| fields::claim_stale_fields(self.live, body, &managers, who, &refused))
            .collect();
        claims.dedup();
        for claimed in claims {
            match self.dry_run(body, claimed).await {
                Err(error) if !(1..refused.len()).contains(&error.causes().len()) => {}
                answer => return answer,
            }
        }
        Err(refusal)
    }

    async fn dry_run(self, body: &Json, managers: Managers) -> Result<Preview, ApiError> {
        let Self { context, api, live, writer, .. } = self;
        let seen = writer.view(&managers);
        let object = if managers == Managers::of(live) && !client_side::is_needed(body, &seen) {
            context.cluster.apply(api, body, writer.name(), Mode::DryRun).await?
        } else {
            let patch = client_side::patch_for(live, body, &seen);
            context.cluster.patch(api, live, &patch, Mode::DryRun).await?
        };
        Ok(Preview { object, managers })
    }
}

/// The server reads the object in the version of each field manager, and fails if a custom resource
/// has a field that one of those versions lacks. This moves all managers to the body's version.
fn in_one_version(managers: &Managers, body: &Json, refusal: &ApiError) -> Option<Managers> {
    let message = refusal.to_string();
    let is_of_the_body = message.contains("typed patch object");
    if is_of_the_body || !message.contains("field not declared in schema") {
        return None;
    }
    let mut moved = managers.clone();
    moved.0.iter_mut().for_each(|it| it.api_version = body["apiVersion"].text().to_owned());
    (moved != *managers).then_some(moved)
}
