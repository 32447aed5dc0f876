//! A block that stands for one whole Kubernetes object.

mod plan;
mod preview;
mod refusal;
mod wait;
mod write;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

use super::observe::Observer;
use super::{Context, Mandate, Outcome, Resource};
use crate::cluster::Api;
use crate::config::{Address, Findings, ResourceBlock, Stage};
use crate::diagnostic::Span;
use crate::manifest::{Manifest, Observed, api_path};
use crate::object::{GroupKind, Identity, Json, JsonExt, Path};
use crate::plan::{Action, Change, Unchecked};
use crate::schema::{ResourceType, is_namespaced};
use crate::stack::Entry;
use crate::value::{Block, Value};

pub struct Object {
    manifest: Manifest,
    header: Span,
    /// `ignore_changes`, in the object's spelling.
    ignored: Vec<Path>,
    prevent_destroy: bool,
    waits_for_address: bool,
    state: State,
}

enum State {
    Absent,
    Changing { live: Arc<Json>, planned: Json },
    Unchanged(Arc<Json>),
    Applied(Box<Applied>),
}

struct Applied {
    api: Api,
    identity: Identity,
    object: Arc<Json>,
    /// Otherwise `object` is as the plan saw it.
    was_written: bool,
    observer: Option<Observer>,
    began: Instant,
    timeout: Duration,
}

impl Object {
    pub fn new(
        ty: &'static ResourceType,
        block: &ResourceBlock,
        content: &Block,
        findings: &mut Findings,
    ) -> Option<Self> {
        let translate = |(path, span): &(Path, Span)| {
            findings.diagnostics.take(api_path(ty, path).map_err(|error| error.or_at(span)))?
        };
        let ignored = block.lifecycle.ignore_changes.iter().filter_map(translate).collect();
        let mut manifest = findings.diagnostics.take(Manifest::new(ty, content))?;
        findings.diagnostics.extend(std::mem::take(&mut manifest.warnings));
        findings.saw_old_syntax(manifest.old_syntax.as_ref());
        let has_switch = content.entries.iter().any(|entry| entry.name == "wait_for_load_balancer");
        Some(Self {
            waits_for_address: manifest.wait.load_balancer || block.address_is_read && !has_switch,
            manifest,
            header: block.header.clone(),
            ignored,
            prevent_destroy: block.lifecycle.prevent_destroy,
            state: State::Absent,
        })
    }

    /// `namespaced` is `None` for a kind that is not known, whose scope is taken from the block.
    fn identity(&self, namespaced: Option<bool>) -> Option<Identity> {
        let body = &self.manifest.body;
        let namespaced = namespaced.unwrap_or(body["metadata"].get("namespace").is_some());
        let namespace = match body["metadata"].get("namespace") {
            _ if !namespaced => None,
            Some(written) => Some(written.as_str()?),
            None => Some("default"),
        };
        Some(Identity::new(GroupKind::of(body)?, namespace, body.name()?))
    }

    /// For the start of a sentence, whether or not its name is known.
    fn described(&self) -> String {
        let body = &self.manifest.body;
        self.draft_identity().map_or_else(
            || format!("the {}", body["kind"].as_str().unwrap_or("object")),
            |it| it.to_string(),
        )
    }

    fn draft_identity(&self) -> Option<Identity> {
        let GroupKind { group, kind } = GroupKind::of(&self.manifest.body)?;
        self.identity(is_namespaced(&group, &kind))
    }
}

#[async_trait(?Send)]
impl Resource for Object {
    fn read(&self) -> Value {
        self.manifest.read_back(match &self.state {
            State::Absent => Observed::Absent,
            State::Changing { live, planned } => Observed::Changing { live, planned },
            State::Unchanged(live) => Observed::Live(live),
            State::Applied(applied) => Observed::Live(&applied.object),
        })
    }

    fn draft(&self) -> Change {
        let Manifest { body, unknown, sensitive, .. } = &self.manifest;
        Change {
            action: Action::Create,
            identity: self.draft_identity(),
            body: body.clone(),
            unknown: unknown.clone(),
            sensitive: sensitive.clone(),
            unchecked: (!unknown.is_empty()).then_some(Unchecked::UnknownValues),
            ..Change::default()
        }
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        self.plan_against(context, plan::Reading::Recalled).await
    }

    async fn apply(&mut self, context: &Context, mandate: Mandate<'_>) -> Outcome<Action> {
        self.converge(context, mandate).await
    }

    async fn wait(&mut self, context: &Context, until: Stage) -> Outcome<Stage> {
        self.reach(context, until).await
    }

    fn entry(&self, address: &Address, identity: &Identity) -> Option<Entry> {
        Some(Entry {
            address: address.to_string(),
            identity: identity.clone(),
            prevent_destroy: self.prevent_destroy,
            sensitive: self.manifest.sensitive.clone(),
            delete_timeout_seconds: self.manifest.timeouts.delete.map(|timeout| timeout.as_secs()),
        })
    }

    fn enforces(&self, field: &Path) -> Option<(Span, String)> {
        field
            .find(&self.manifest.body)
            .filter(|_| !self.ignored.iter().any(|ignored| field.starts_with(ignored)))?;
        self.manifest.locate(&field.to_string())
    }
}
