//! Planning to delete an object and make it anew.

use itertools::Itertools;

use super::Object;
use super::plan::may_pass_once_known;
use super::refusal::obstacle;
use crate::cluster::{Api, ApiError, Mode};
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt, Path};
use crate::plan::{self, Action, Change, Diff};
use crate::resource::{Context, Outcome, Replacement};

pub enum Reason {
    Wanted(Replacement),
    /// It is a Job that has failed.
    Failure,
    Immutable(ApiError),
}

impl Object {
    pub(super) async fn plan_replacement(
        &self,
        context: &Context,
        api: &Api,
        creation: Change,
        update: Change,
        reason: Reason,
    ) -> Outcome<Change> {
        let live = update.live.clone().unwrap_or_default();
        if plan::holds_data(&api.kind) && !matches!(reason, Reason::Wanted(Replacement::Asked)) {
            let refusal = match &reason {
                Reason::Immutable(error) => self.refusal(error, &live),
                _ => Diagnostic::error(format!(
                    "its block's settings would replace {}",
                    self.described()
                ))
                .at(&self.header),
            };
            let hint = format!(
                "replacing it deletes what it holds; if that is meant, pass --replace '{}'",
                context.address
            );
            return Err(refusal.hint(hint).into());
        }
        let forced_by = match &reason {
            Reason::Wanted(replacement) => vec![replacement.cause()],
            Reason::Failure => vec!["the failure of its last run".to_owned()],
            Reason::Immutable(error) => immutable_fields(error)
                .into_iter()
                .flat_map(|field| plan::narrowed(field, &update.body, &live))
                .collect(),
        };
        let keeps_pods =
            matches!(reason, Reason::Immutable(_)) && plan::can_keep_pods(&update.body, &live);
        let mut change = Change {
            action: Action::Replace,
            live: update.live,
            adopts: update.adopts,
            forced_by,
            keeps_pods,
            ..creation
        };
        if keeps_pods {
            // The pods stay only if their template and their number do.
            (change.body, change.unknown) = (update.body, update.unknown);
            let replicas = Path::of(&["spec", "replicas"]);
            if replicas.find(&change.body).is_none() {
                plan::keep_ignored(&mut change.body, &live, &[replicas]);
            }
        }
        // The server validates before it looks for a clash, so "already exists" means valid.
        let body = plan::with_stand_ins(&change.body, &change.unknown, &Json::Null);
        match context.cluster.create(api, &body, Mode::DryRun).await {
            Err(error) if let Some(unchecked) = obstacle(&error, &body) => {
                change.unchecked = Some(unchecked)
            }
            Err(error)
                if !error.is_conflict()
                    && !clashes_with(&error, &body, &live)
                    && !may_pass_once_known(&error, &change.unknown) =>
            {
                return Err(self.refusal(&error, &live).into());
            }
            _ => {}
        }
        let was_sensitive =
            change.identity.as_ref().map_or(&[][..], |identity| context.was_sensitive(identity));
        change.diff = Diff::replacement(&live, change.marks(was_sensitive));
        Ok(change)
    }
}

pub fn immutable_fields(error: &ApiError) -> Vec<String> {
    let causes = error
        .causes()
        .iter()
        .filter(|cause| !cause.field.is_empty() && plan::says_immutable(&cause.message));
    causes.map(|cause| cause.field.clone()).unique().collect()
}

/// A Service's node ports are taken until the Service that is being replaced is gone.
pub fn clashes_with(error: &ApiError, body: &Json, live: &Json) -> bool {
    let held =
        |port: &Json| live["spec"]["ports"].items().iter().any(|own| own["nodePort"] == *port);
    let is_own = |field: &str| {
        field.ends_with(".nodePort") && Path::parse(field).find(body).is_some_and(held)
    };
    !error.causes().is_empty()
        && error
            .causes()
            .iter()
            .all(|cause| is_own(&cause.field) && cause.message.contains("already allocated"))
}
