//! What the server's answers about a release's objects mean for its plan.

use crate::cluster::ApiError;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::object::{Json, JsonExt};
use crate::plan::{Change, Effect, Prerequisite, Unchecked};
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::parts::{self, Checked, Observed, Part};
use crate::providers::helm::record::objects;
use crate::providers::kubernetes::{
    changed_fields_under, curable, faults, hide_secrets, immutable_fields,
};

/// Words the server's refusals for one release.
pub struct Findings<'a> {
    pub spec: &'a ReleaseSpec,
    /// As Helm stores it.
    pub release: &'a Json,
}

impl Findings<'_> {
    /// Returns the errors, and notes on the change what could not be checked. With `has_early_hooks`,
    /// a hook may make an object that is missing.
    pub fn add_to<'c>(
        &self,
        change: &mut Change,
        answers: impl IntoIterator<Item = (&'c Observed, &'c Checked)>,
        has_early_hooks: bool,
    ) -> Diagnostics {
        let (mut errors, mut obstacles) = (Diagnostics::default(), vec![]);
        for (observed, checked) in answers {
            let (part, live) = (&observed.part, observed.present());
            match checked {
                Checked::AsWritten | Checked::Updated(_) => {}
                Checked::Unchecked(Unchecked::Awaits(Prerequisite::Object(id)))
                    if has_early_hooks && Some(&*id.name) != self.spec.body.namespace() =>
                {
                    change.notes.push(format!("{} is not checked: {id} does not exist", part.id))
                }
                Checked::Unchecked(why) => obstacles.push(why.clone()),
                Checked::Doubted(error) => change.notes.push(format!(
                    "the server refuses {} as of now, which an earlier step may change: {}",
                    part.id,
                    self.reasons(part, live, error).join("; ")
                )),
                Checked::Refused(error) => errors.extend(self.refuse(change, observed, error)),
            }
        }
        // A change has room for one, and the plan fails if nothing in the run provides it.
        let is_own = |why: &Unchecked| match why {
            Unchecked::Awaits(Prerequisite::Object(id)) => {
                change.contained().any(|it| it.as_object() == Some(id))
            }
            Unchecked::Awaits(Prerequisite::Kind { kind, .. }) => {
                change.effects.contains(&Effect::DefinesKind(kind.clone()))
            }
            _ => true,
        };
        let is_kind = |why: &Unchecked| matches!(why, Unchecked::Awaits(Prerequisite::Kind { .. }));
        let first = obstacles.into_iter().min_by_key(|why| (is_own(why), !is_kind(why)));
        change.unchecked = change.unchecked.take().or(first);
        errors
    }

    /// Notes on the change a refusal that another step could cure, and returns any other.
    pub fn refuse(
        &self,
        change: &mut Change,
        observed: &Observed,
        error: &ApiError,
    ) -> Option<Diagnostic> {
        let reported = self.refusal(&observed.part, observed.present(), error);
        let refusal = curable(error, &observed.part.body(None), reported);
        refusal.map(|refusal| change.refusals.push(refusal)).err()
    }

    pub fn refusal(&self, part: &Part, live: Option<&Json>, error: &ApiError) -> Diagnostic {
        if error.status().is_none() {
            return error.clone().while_trying_to("reach the cluster");
        }
        let is_immutable = !immutable_fields(error).is_empty();
        let what = if is_immutable { "to change " } else { "" };
        let refusal = Diagnostic::error(format!("the server refuses {what}{}", part.id));
        let template = objects::template_of(self.release, &part.object);
        let notes = template.map(|name| format!("it comes from {name}")).into_iter();
        let refusal = notes.chain(self.reasons(part, live, error)).fold(refusal, Diagnostic::note);
        let hint = is_immutable.then_some(
            "Helm cannot replace one object: keep the old value, delete that object first, or \
             reinstall the release with --replace",
        );
        let is_edited = live.is_some_and(|it| parts::is_edited(&part.content(), it));
        let hint = hint.or(is_edited.then_some(
            "the live object has been edited: apply once without this change, to put it back",
        ));
        hint.into_iter().fold(refusal.at(&self.spec.arguments.header), Diagnostic::hint)
    }

    /// Each field that the server names, with its reason.
    pub fn reasons(&self, part: &Part, live: Option<&Json>, error: &ApiError) -> Vec<String> {
        let (body, live, immutable) =
            (part.content(), live.unwrap_or(&Json::Null), immutable_fields(error));
        let secrets = objects::secrets(self.release);
        let hide =
            |text: &str| self.spec.hide(&secrets.hide(&hide_secrets(text, &[&body, live], &[])));
        let reason = |(field, reason): (String, String)| match field {
            _ if field.is_empty() => hide(&reason),
            _ if immutable.contains(&field) => {
                format!(
                    "{}: {}",
                    changed_fields_under(field, &body, live).join(", "),
                    hide(&reason)
                )
            }
            _ => format!("{}: {}", hide(&field), hide(&reason)),
        };
        let reasons: Vec<_> = faults(error).into_iter().map(reason).collect();
        if reasons.is_empty() { vec![hide(&error.to_string())] } else { reasons }
    }
}
