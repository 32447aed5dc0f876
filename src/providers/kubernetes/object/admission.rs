//! Telling what admission has made of a body from a change to it.
//!
//! A webhook or a RuntimeClass may act only when an object is created. Applying the same body again
//! would then undo that, or be refused as a change to an immutable field.

use std::borrow::Cow;

use super::generated_name;
use super::preview::{Preview, Update};
use super::refusal::immutable_fields;
use crate::cluster::{ApiError, Mode};
use crate::object::{FIELD_MANAGER, FieldDigests, FieldSet, Json, JsonExt, Managers};
use crate::plan::Change;
use crate::providers::kubernetes::fields::{self, Alteration};

/// The private part of a change that keeps an object which admission has altered.
pub struct Altered(pub FieldDigests);

/// For the record: what the server has made of the change's body in `stored`, where neither is secret.
pub fn digests(change: &Change, stored: &Json) -> FieldDigests {
    let owned = Managers::of(stored).fields(|_| true);
    let is_public = |it: &&Alteration| {
        !stored.is_kind("Secret") && !change.sensitive.iter().any(|path| path.overlaps(&it.in_body))
    };
    let altered = fields::alterations(&change.body, stored, &owned);
    altered.iter().filter(is_public).map(Alteration::digest).collect()
}

/// The live object with each `recorded` alteration undone.
pub fn as_sent<'a>(
    body: &Json,
    live: &'a Json,
    managers: &Managers,
    recorded: &FieldDigests,
) -> Cow<'a, Json> {
    let mut sent = Cow::Borrowed(live);
    let altered = fields::alterations(body, live, &managers.fields(|_| true));
    let known = altered.iter().filter(|it| recorded.contains(it.digest()));
    known.for_each(|it| it.undo(sent.to_mut()));
    sent
}

/// Previews the update. If that would undo the work of admission, it previews the body with those
/// live values in it, and returns that body too.
pub async fn preview(
    update: Update<'_>,
    body: &Json,
    managers: &Managers,
    recorded: &FieldDigests,
) -> (Result<Preview, ApiError>, Option<Json>) {
    let (answer, live) = (update.preview(body, managers).await, update.live);
    let is_immutable = answer.as_ref().is_err_and(|error| !immutable_fields(error).is_empty());
    let undone = |owned: &FieldSet| {
        let mut altered = fields::alterations(body, live, owned);
        altered
            .retain(|it| answer.as_ref().map_or(is_immutable, |new| !it.is_in(&new.object, live)));
        altered
    };
    let is_recorded = |it: &Alteration| recorded.contains(it.digest());
    let mut owned = managers.fields(|_| true);
    // Most differences are changes of the configuration, and not worth another request.
    let is_doubtful =
        is_immutable || undone(&owned).iter().any(|it| it.is_extension() && !is_recorded(it));
    let created = if is_doubtful { as_if_created(update, body).await } else { None };
    created.iter().for_each(|it| owned.absorb(&Managers::of(it).fields(|_| true)));
    let mut admitted = undone(&owned);
    admitted.retain(|it| is_recorded(it) || created.iter().any(|created| it.is_in(created, live)));
    if admitted.is_empty() {
        return (answer, None);
    }
    let mut accepted = body.clone();
    admitted.iter().for_each(|it| it.accept(&mut accepted));
    (update.preview(&accepted, managers).await, Some(accepted))
}

/// What the server makes of the body as a new object, under a name that is free.
async fn as_if_created(Update { context, api, .. }: Update<'_>, body: &Json) -> Option<Json> {
    let mut renamed = body.clone();
    renamed["metadata"]["name"] = generated_name::generate(&format!("{}-", body.name()?)).into();
    context.cluster.apply(api, &renamed, FIELD_MANAGER, Mode::DryRun).await.ok()
}
