//! Asking the server about each object of an install or an upgrade, before Helm writes the first.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::drift::{self, Scope};
use super::observed::{Live, Observed};
use super::part::Part;
use super::repair::send;
use super::upgrade;
use crate::cluster::{ApiError, Mode};
use crate::object::{GroupKind, Json, JsonExt, ObjectId, Path};
use crate::plan::{Prerequisite, ReleaseId, Unchecked};
use crate::providers::kubernetes::{ClusterContext, immutable_fields, obstacle};

/// A change to one of these can change what the server admits.
const ADMISSION_KINDS: &[&str] = &[
    "LimitRange",
    "Namespace",
    "ResourceQuota",
    "MutatingWebhookConfiguration.admissionregistration.k8s.io",
    "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
    "ValidatingAdmissionPolicy.admissionregistration.k8s.io",
    "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io",
];

/// One install or upgrade, as far as it bears on what the server says of its objects.
pub struct Check<'a> {
    pub context: &'a ClusterContext,
    pub release: &'a ReleaseId,
    /// The objects of the revision that is upgraded.
    pub old: HashMap<&'a ObjectId, &'a Part>,
    pub new: &'a [Observed],
    /// The hooks that run before Helm writes the objects.
    pub early_hooks: Vec<&'a Json>,
    /// The kinds whose definitions are written first.
    pub redefined: HashSet<GroupKind>,
    /// What exists is uninstalled first.
    pub is_replacement: bool,
    pub is_forced: bool,
    pub repairs_drift: bool,
}

/// The server's answer for one object.
pub enum Checked {
    /// It is created as written, or stays as it is.
    AsWritten,
    /// The live object becomes this.
    Updated(Json),
    /// The server could not judge it.
    Unchecked(Unchecked),
    /// The server refuses it now, but something that this very step does earlier may cure that.
    Doubted(ApiError),
    Refused(ApiError),
}

impl Check<'_> {
    pub async fn object(&self, observed: &Observed) -> Checked {
        let body = observed.part.body(Some(self.release));
        match observed.present().filter(|it| !self.is_replacement && !it.is_terminating()) {
            Some(live) => self.update(observed, &body, live).await,
            None => self.creation(observed, &body).await,
        }
    }

    /// A hook may need any object of the release, so only a fault of its own counts.
    pub async fn hook(&self, observed: &Observed) -> Option<ApiError> {
        match self.creation(observed, &observed.part.body(None)).await {
            Checked::Refused(error) if error.is_malformed() => Some(error),
            _ => None,
        }
    }

    async fn creation(&self, observed: &Observed, body: &Json) -> Checked {
        let api = match (&observed.api, &observed.live) {
            (_, Live::Unreadable(words)) => {
                return Checked::Unchecked(Unchecked::Forbidden(words.clone()));
            }
            (Some(api), _) => api,
            (None, _) => {
                let (kind, api_version) =
                    (observed.part.id.kind.clone(), body["apiVersion"].text().to_owned());
                let missing = Prerequisite::Kind { kind, api_version };
                return Checked::Unchecked(Unchecked::Awaits(missing));
            }
        };
        let cluster = &self.context.cluster;
        // The server validates before it looks for a clash, so "already exists" means valid.
        let answer = send(cluster, api, None, body, Mode::DryRun).await;
        let Some(error) = answer.err().filter(|error| !error.is_conflict()) else {
            return Checked::AsWritten;
        };
        let checked = self.judge(&observed.part, body, error);
        if let Checked::Unchecked(Unchecked::Awaits(Prerequisite::Object(missing))) = &checked
            && missing.kind.is(GroupKind::NAMESPACE)
        {
            // The server validates alike in any namespace. Admission does not.
            let (mut elsewhere, home) = (body.clone(), &*self.context.stack.name.home);
            let other = if missing.name == home { "default" } else { home };
            Path::of(&["metadata", "namespace"]).set(&mut elsewhere, other.into());
            if let Err(error) = send(cluster, api, None, &elsewhere, Mode::DryRun).await
                && error.is_malformed()
            {
                return self.judge(&observed.part, body, error);
            }
        }
        checked
    }

    async fn update(&self, observed: &Observed, body: &Json, live: &Json) -> Checked {
        let part = &observed.part;
        let old = self.old.get(&part.id).map(|old| {
            let mut body = old.body(Some(self.release));
            // Helm's patch removes a key from `stringData`, which leaves it in `data`.
            let texts = old.object["stringData"].as_object().into_iter().flatten();
            texts.for_each(|(key, _)| drop(Path::of(&["data", key]).remove(&mut body)));
            body
        });
        let target = match &old {
            _ if self.is_forced => upgrade::by_replacement(body, live),
            Some(old) if part.is_custom() => upgrade::of_custom(old, body, live),
            Some(old) => upgrade::of_built_in(old, body, live),
            None if part.is_custom() => drift::restored(body, live, Scope::All),
            None => upgrade::of_built_in(body, body, live),
        };
        let Some(api) = &observed.api else { return Checked::AsWritten };
        let ask = async |target: &Json| match target == live {
            true => Ok(Checked::AsWritten),
            false => {
                let answer = send(&self.context.cluster, api, Some(live), target, Mode::DryRun);
                answer.await.map(Checked::Updated)
            }
        };
        // What Helm leaves of an edit is put back afterwards, if the server allows that.
        let repaired = self.repairs_drift.then(|| drift::restored(body, &target, Scope::Edits));
        if let Some(repaired) = repaired.filter(|it| *it != target)
            && let Ok(checked) = ask(&repaired).await
        {
            return checked;
        }
        ask(&target).await.unwrap_or_else(|error| self.judge(part, body, error))
    }

    fn judge(&self, part: &Part, body: &Json, error: ApiError) -> Checked {
        if let Some(unchecked) = obstacle(&error, body) {
            return Checked::Unchecked(unchecked);
        }
        let words = error.to_string();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let may_be_cured = match () {
            () if error.status().is_none() => false,
            () if error.is_invalid() && self.redefines(&part.id.kind) => true,
            () if !immutable_fields(&error).is_empty() => self.hook_deletes(part),
            () if says(&["already allocated"]) => self.is_replacement,
            () if error.is_malformed() => false,
            // The rest comes from admission, which can look at other objects.
            () => {
                self.is_replacement
                    || self.early_hooks.iter().any(|hook| hook.pod_template().is_some())
                    || self
                        .changed()
                        .any(|it| it.id != part.id && it.id.kind.is_any(ADMISSION_KINDS))
                    || says(&["not found", "does not exist"]) && self.changed().nth(1).is_some()
            }
        };
        if may_be_cured { Checked::Doubted(error) } else { Checked::Refused(error) }
    }

    fn changed(&self) -> impl Iterator<Item = &Part> {
        let parts = self.new.iter().map(|it| &it.part);
        parts.filter(|new| self.old.get(&new.id).is_none_or(|old| old.object != new.object))
    }

    fn redefines(&self, kind: &GroupKind) -> bool {
        let in_templates = self.changed().filter(|it| it.id.kind.is(GroupKind::CRD));
        self.redefined.contains(kind)
            || in_templates.filter_map(|it| GroupKind::defined_by(&it.object)).contains(kind)
    }

    /// Some charts get past an immutable field with a hook that deletes the object first.
    fn hook_deletes(&self, part: &Part) -> bool {
        let pods = self.early_hooks.iter().filter_map(|hook| hook.pod_template());
        let mut texts = pods.map(|pod| pod["spec"].to_string());
        texts.any(|text| text.contains("delete") && text.contains(&part.id.name))
    }
}
