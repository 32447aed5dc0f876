//! Making a revision of a run: its entry in the history and, if it succeeds, its content.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use futures::future::join_all;
use itertools::Itertools;

use super::event::Summary;
use super::open_stack::{OpenStack, subject};
use super::plan::{Goal, Plan, Step};
use super::services::Services;
use crate::config::{Evaluation, RecordedResource, ResourceBlock, Stage, Task, Write};
use crate::diagnostic::Diagnostic;
use crate::graph::NodeId;
use crate::object::{Json, Path};
use crate::plan::{Action, Family, ResourceId, SENSITIVE};
use crate::provider::Resource;
use crate::state::{
    AppliedResource, Entry, History, Operation, Outputs, RecordedChange, Revision, RevisionContent,
    RunResult, author,
};
use crate::value::{Block, Content};

/// Every plan reads the history, so it has to stay small.
const MOST_CHANGES: usize = 200;
const MOST_FIELDS: usize = 5;

/// Keeps the history of one run.
pub struct Recorder<'a> {
    services: &'a Services,
    /// `None` if the run makes none. It has no number yet.
    revision: Option<Revision>,
    /// Otherwise it makes a revision only by succeeding where the last one did not.
    has_changes: bool,
    written: RefCell<HashMap<NodeId, Written>>,
}

struct Written {
    address: String,
    location: String,
    resource: AppliedResource,
}

/// How a run has ended.
pub struct Ending<'a> {
    pub home: &'a OpenStack,
    pub evaluation: &'a Evaluation<'a>,
    pub is_success: bool,
    /// The members that the run has not removed, unless it went through the whole configuration.
    pub remaining: Vec<(&'a Rc<OpenStack>, &'a ResourceId)>,
    pub outputs: &'a Outputs,
}

impl<'a> Recorder<'a> {
    pub fn new(services: &'a Services, plan: &Plan) -> Self {
        let has_changes = plan.has_changes();
        let mut recorder =
            Self { services, revision: None, has_changes, written: RefCell::default() };
        let history = recorder.begun(plan.home.as_deref());
        let may_recover = !history.has_succeeded_last()
            && !plan.declared.is_empty()
            && !services.options.selection.is_partial();
        if history.limit() > 0 && (has_changes || may_recover) {
            recorder.revision = Some(revision(plan, services));
        }
        recorder
    }

    /// The history to store before the first write, so that a killed run leaves a trace.
    pub fn begun(&self, home: Option<&OpenStack>) -> History {
        let mut history = home.map(|home| home.record().history.clone()).unwrap_or_default();
        self.services.options.history_limit.into_iter().for_each(|it| history.set_limit(it));
        if self.has_changes {
            self.add_to(&mut history);
        }
        history
    }

    fn add_to(&self, history: &mut History) {
        let number = history.next_number();
        history.revisions.extend(self.revision.clone().map(|it| Revision { number, ..it }));
    }

    /// Takes note of an instance that has been written. `triggers` is the digest that is stored for it.
    pub fn note(
        &self,
        (task, write): (&Task, &Write),
        (stack, id): (&OpenStack, ResourceId),
        resource: &dyn Resource,
        triggers: Option<Json>,
    ) {
        if self.revision.is_none() {
            return;
        }
        let block = recorded(task.resource, &write.block, id.family(), resource);
        let resource = AppliedResource {
            id,
            provider: write.provider.address.clone(),
            is_at_home: false,
            block: block.map(|it| RecordedResource { triggers, ..it }).map_err(str::to_owned),
        };
        let (address, location) = (task.address.to_string(), stack.key().to_owned());
        self.written.borrow_mut().insert(task.node, Written { address, location, resource });
    }

    /// Stores the revision's content, deletes that of the expired ones, and returns the history.
    pub async fn end(&self, ending: Ending<'_>, summary: &Summary) -> History {
        let mut history = self.begun(Some(ending.home));
        if !self.has_changes && ending.is_success {
            self.add_to(&mut history);
        }
        let number = ending.home.record().history.next_number();
        if let Some(revision) = history.revisions.last_mut().filter(|it| it.number == number) {
            conclude(revision, summary, ending.is_success);
            if ending.is_success {
                let stored = self.store_content(number, &ending).await;
                revision.restorable = stored.inspect_err(|it| self.warn(number, it)).is_ok();
            }
        }
        let expired = history.expire().into_iter().map(|it| ending.home.store.delete_revision(it));
        for error in join_all(expired).await.into_iter().filter_map(Result::err) {
            let warning = Diagnostic::warning("the Secret of an expired revision is left");
            self.services.warn(&warning.note(&error.message));
        }
        history
    }

    fn warn(&self, number: u64, error: &Diagnostic) {
        let warning = Diagnostic::warning(format!("no rollback can return to revision {number}"));
        let warning =
            [&error.message].into_iter().chain(&error.notes).fold(warning, Diagnostic::note);
        self.services
            .warn(&warning.hint("to keep no history, set `history_limit = 0` in hullform.hcl"));
    }

    async fn store_content(&self, number: u64, ending: &Ending<'_>) -> Result<(), Diagnostic> {
        let Ending { home, evaluation, .. } = *ending;
        let mut content = RevisionContent { outputs: ending.outputs.clone(), ..Default::default() };
        let mut entries = HashMap::default();
        for (node, Written { address, location, resource }) in self.written.take() {
            let ready = evaluation.instance_at(node).map_or(node, |it| it.node(Stage::Ready));
            entries.insert(ready, entry_at(&address));
            let is_at_home = location == home.key();
            content.resources.insert(address, AppliedResource { is_at_home, ..resource });
        }
        content.order.set_order(evaluation.graph(), entries);
        if !ending.remaining.is_empty() {
            let last = home.record().history.last_restorable();
            let last = match last {
                Some(revision) => home.store.read_revision(revision.number).await?,
                None => None,
            };
            carry_over(&mut content, last.unwrap_or_default(), ending);
        }
        home.store.write_revision(number, &content).await
    }
}

fn entry_at(address: &str) -> Entry {
    Entry::new(address.to_owned(), ResourceId::addressed(&address))
}

fn revision(plan: &Plan, services: &Services) -> Revision {
    let (options, environment) = (&services.options, &services.run.environment);
    let mut steps = plan.steps();
    steps.retain(|step| step.change.action != Action::Read);
    let change = |step: &Step| {
        let sides = step.change.diff.before.as_ref().zip(step.change.diff.after.as_ref());
        let fields = sides.into_iter().flat_map(|(before, after)| Path::differences(before, after));
        let fields = fields.map(|path| environment.secrets().hide(&path.to_string(), SENSITIVE));
        RecordedChange {
            address: step.subject(),
            action: step.change.action,
            fields: fields.take(MOST_FIELDS).collect(),
            done: false,
        }
    };
    Revision {
        number: 0,
        time: environment.now(),
        user: author::user(environment),
        commit: match &options.rollback {
            Some(rollback) => rollback.commit.clone(),
            None => options.commit.clone().or_else(|| author::commit(environment)),
        },
        operation: match plan.goal {
            _ if options.rollback.is_some() => Operation::Rollback,
            Goal::Converge => Operation::Apply,
            Goal::Destroy => Operation::Destroy,
            Goal::Forget => Operation::Forget,
        },
        returns_to: options.rollback.as_ref().map(|rollback| rollback.number),
        result: RunResult::Unfinished,
        counts: steps.iter().map(|step| step.change.action).counts().into_iter().collect(),
        // What is destructive comes last.
        changes: steps.iter().tail(MOST_CHANGES).map(change).collect(),
        outputs: plan.outputs.iter().map(|output| output.name.clone()).collect(),
        failed: vec![],
        restorable: false,
    }
}

fn conclude(revision: &mut Revision, summary: &Summary, is_success: bool) {
    let done: HashSet<_> = summary.ready.iter().chain(&summary.removed).collect();
    revision.changes.iter_mut().for_each(|it| it.done = is_success || done.contains(&it.address));
    revision.failed = summary.failed.iter().sorted().take(MOST_CHANGES).cloned().collect();
    revision.result = match is_success {
        true => RunResult::Succeeded,
        false if summary.was_interrupted => RunResult::Unfinished,
        false => RunResult::Failed,
    };
}

fn recorded(
    block: &ResourceBlock,
    content: &Block,
    family: Family,
    resource: &dyn Resource,
) -> Result<RecordedResource, &'static str> {
    let is_write_only = |entry: &crate::value::Entry| {
        entry.name.ends_with("_wo")
            && !matches!(&entry.content, Content::Value(it, _) if it.is_null())
    };
    if content.entries.iter().any(is_write_only) {
        return Err("its write-only arguments are not stored");
    }
    if family == Family::Addressed && (block.has_provisioners() || block.has_destroy_provisioners())
    {
        return Err("a rollback runs no provisioners");
    }
    Ok(RecordedResource {
        ignore_changes: block.lifecycle.ignore_changes.iter().map(|it| it.0.clone()).collect(),
        prevent_destroy: block.lifecycle.prevent_destroy,
        create_before_destroy: block.lifecycle.create_before_destroy,
        has_read_address: block.uses.address,
        ..resource.record(content)?
    })
}

/// Adds the members that the run has left out, as the `last` revision has them. Otherwise a rollback
/// to this one would take them for newer ones, and delete them.
fn carry_over(content: &mut RevisionContent, last: RevisionContent, ending: &Ending) {
    let key = |it: &AppliedResource| (it.is_at_home, it.id.clone());
    let written: HashSet<_> = content.resources.values().map(key).collect();
    let mut earlier: HashMap<_, _> =
        last.resources.into_values().map(|it| (key(&it), it)).collect();
    for &(stack, id) in &ending.remaining {
        let key = (stack.key() == ending.home.key(), id.clone());
        if !written.contains(&key) {
            let resource = earlier.remove(&key).unwrap_or_else(|| AppliedResource {
                id: id.clone(),
                provider: String::new(),
                is_at_home: key.0,
                block: Err("that revision's run left it out".to_owned()),
            });
            content.resources.entry(subject(stack.address_of(id).as_ref(), id)).or_insert(resource);
        }
    }
    let RevisionContent { order, resources, .. } = content;
    order.inherit(&last.order, |entry| resources.contains_key(&entry.address));
}
