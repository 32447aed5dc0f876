//! What a run means to do to one resource.

use std::any::Any;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Diff, Drift, Effect, Family, Marks, Refusal, ResourceId};
use crate::object::{GroupKind, Json, ObjectId, Path};
use crate::value::Value;

/// What happens to a resource, from the least destructive to the most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    #[default]
    Keep,
    /// Fetch a data source, which has to wait for the apply.
    Read,
    Create,
    /// Take an existing resource into the stack, and update it.
    Adopt,
    Update,
    /// Take a resource out of the stack, and leave it where it is.
    #[serde(rename = "release")]
    Forget,
    Replace,
    Delete,
}

impl Action {
    pub fn is_destructive(self) -> bool {
        matches!(self, Self::Replace | Self::Delete)
    }
}

/// Where a resource comes from that exists, and is not a member of the stack yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Adoption {
    /// From outside any stack. That needs the user's approval.
    Unowned,
    /// The same, where an argument of the block already gives that approval.
    Asked,
    /// From the stack that `--adopt-from` names.
    FromStack,
    /// From this member of the stack, which contains it.
    FromMember(ResourceId),
}

/// What a run means to do to one resource, as its type has planned it.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub family: Family,
    pub action: Action,
    /// `None` while the name is unknown, and for a data source.
    pub id: Option<ResourceId>,
    /// The source address of the provider plugin that serves it.
    pub plugin: Option<String>,
    /// The cluster that holds the stack's state is this resource, or is made from it.
    pub holds_the_state: bool,
    /// It will be a new resource, under a name that is made up when it is created.
    pub has_generated_name: bool,
    /// The object that it reads or builds on.
    pub target: Option<ObjectId>,
    /// What the change was planned against. For a data source it is the answer.
    pub live: Option<Arc<Json>>,
    pub adoption: Option<Adoption>,
    /// What to write. Null for a removal.
    pub body: Arc<Json>,
    /// The fields of `body` that are known after apply.
    pub unknown: Vec<Path>,
    /// The fields of `body` that must not be shown.
    pub sensitive: Vec<Path>,
    pub diff: Diff,
    pub unchecked: Option<Unchecked>,
    /// What is refused as things stand. The engine looks for the steps that cure it.
    pub refusals: Vec<Refusal>,
    /// An unknown value decides whether it is replaced or, for a removal, deleted at all.
    pub uncertain: bool,
    /// Why a replacement is needed.
    pub forced_by: Vec<String>,
    /// The replacement is made first, and the old resource is deposed until the pruning.
    pub creates_first: bool,
    pub effects: Vec<Effect>,
    /// The part of the difference that does not come from the files.
    pub drift: Vec<Drift>,
    /// Anything else that the plan should say of it.
    pub notes: Vec<String>,
    /// What the resource's type passes from its plan to its write. Nothing else reads it.
    pub private: Option<Rc<dyn Any>>,
}

impl Change {
    /// For a member that leaves the stack. `action` is `Delete` or `Forget`.
    pub fn removal(id: impl Into<ResourceId>, action: Action) -> Self {
        let id = id.into();
        Self { family: id.family(), action, id: Some(id), ..Self::default() }
    }

    /// For a data source that has yet to be read. `request` is what an answer is later matched by.
    pub fn read(request: impl Into<Json>) -> Self {
        let body = Arc::new(request.into());
        Self { family: Family::Data, action: Action::Read, body, ..Self::default() }
    }

    /// What it acts on, in words. `None` while that is not known.
    pub fn subject(&self) -> Option<String> {
        Some(match (self.id.as_ref()?, &self.plugin) {
            (ResourceId::Addressed(_), Some(plugin)) => format!("a resource of {plugin}"),
            (id, _) => id.to_string(),
        })
    }

    /// Whether the resource itself may be deleted, for good or to be replaced.
    pub fn may_delete(&self) -> bool {
        self.action.is_destructive() || self.uncertain && self.action != Action::Forget
    }

    /// Whether anything that is read from it may differ after the apply.
    pub fn alters_content(&self) -> bool {
        match self.action {
            Action::Keep => false,
            Action::Adopt => self.diff.before != self.diff.after,
            _ => true,
        }
    }

    /// Whether the server has accepted it in full.
    pub fn is_checked(&self) -> bool {
        self.unchecked.is_none() && self.refusals.is_empty()
    }

    pub fn object_id(&self) -> Option<&ObjectId> {
        self.id.as_ref()?.as_object()
    }

    /// The parts that the resource has afterwards.
    pub fn contained(&self) -> impl Iterator<Item = &ResourceId> {
        self.effects.iter().filter_map(|effect| match effect {
            Effect::Contains(id) => Some(id),
            _ => None,
        })
    }

    /// The answer that a data source got in the plan, if it was to the same request.
    pub fn answer_to(&self, request: &Json) -> Option<Arc<Json>> {
        self.live.clone().filter(|_| *self.body == *request)
    }

    /// Turns the draft of a data source into the `Keep` that holds its answer.
    pub fn answered(self, answer: Value) -> Self {
        let live = Some(answer.to_json().into());
        Self { action: Action::Keep, live, private: Some(Rc::new(answer)), ..self }
    }

    /// Like `answer_to` for an `answered` change, with the types and marks that JSON loses.
    pub fn value_for(&self, request: &Json) -> Option<Value> {
        self.private().filter(|_| *self.body == *request).cloned()
    }

    pub fn private<T: Any>(&self) -> Option<&T> {
        self.private.as_ref()?.downcast_ref()
    }

    pub fn marks<'a>(&'a self, was_sensitive: &'a [Path]) -> Marks<'a> {
        Marks {
            body: &self.body,
            unknown: &self.unknown,
            sensitive: &self.sensitive,
            was_sensitive,
        }
    }
}

/// Why the server could not check a change in the plan. It is checked when its turn comes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unchecked {
    UnknownValues,
    UnknownCluster,
    /// A `count` or `for_each` is unknown, so the change stands for any number of objects.
    UnknownInstances,
    /// Its plugin cannot be configured, or cannot reach its server, until an earlier step has run.
    ProviderNotReady,
    Awaits(Prerequisite),
    /// This user may not write it, and so may not dry-run either. It holds the server's words.
    Forbidden(String),
}

impl Unchecked {
    /// Whether the change itself is not fully known, and not only what the server would say of it.
    pub fn lacks_values(&self) -> bool {
        matches!(self, Self::UnknownValues | Self::UnknownCluster | Self::UnknownInstances)
            || *self == Self::Awaits(Prerequisite::Rendering)
    }
}

/// What the server needs before it can judge a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Prerequisite {
    Object(ObjectId),
    Kind {
        kind: GroupKind,
        api_version: String,
    },
    /// Its chart asks the cluster for something that is not there.
    Rendering,
    /// An earlier object of the same name is still being deleted.
    Deletion,
    /// The server's words on an admission webhook that it cannot reach.
    Webhook(String),
}

impl fmt::Display for Prerequisite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Object(identity) => write!(f, "{identity} does not exist"),
            Self::Kind { kind, api_version } => {
                write!(f, "the cluster does not serve {} in {api_version}", kind.kind)
            }
            Self::Rendering => f.write_str("its objects are not known"),
            Self::Deletion => f.write_str("an object of that name is still being deleted"),
            Self::Webhook(message) => f.write_str(message),
        }
    }
}
