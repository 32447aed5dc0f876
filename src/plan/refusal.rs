//! A refusal that holds for the cluster as it is now, and that another step of the run may cure.

use itertools::Itertools;

use crate::diagnostic::Diagnostic;
use crate::object::Json;

/// One write that is refused as things stand. It is an error unless another step cures it.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub ground: Ground,
    /// What was refused. Null for a chart that cannot be rendered.
    pub object: Json,
    /// The server's message. It is not masked, so it is never shown.
    pub message: String,
    /// What to report if nothing cures it.
    pub error: Diagnostic,
}

/// What a refusal depends on, beside the object itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// The CustomResourceDefinition of its kind.
    Schema,
    /// Another Service has the node port or the address.
    Allocation,
    /// Other objects use up a ResourceQuota in which it would fit.
    Quota,
    /// A limit, a policy or another rule of the server's own admission.
    Admission,
    /// An admission webhook, which can look at any object.
    Webhook,
    /// A template that looks into the cluster has failed.
    Rendering,
}

impl Refusal {
    /// The error on one line, without its places and hints.
    pub fn words(&self) -> String {
        let labels = self.error.labels.iter().map(|label| &label.text);
        let reasons = labels.chain(&self.error.notes).filter(|it| !it.is_empty()).join("; ");
        format!("{}: {reasons}", self.error.message)
    }

    /// For the plan. `cure` names the step that comes first.
    pub fn note(&self, cure: &str) -> String {
        format!("not checked yet, since {cure} comes first; as of now, {}", self.words())
    }
}
