//! `rollback`: the configuration that returns a stack to a revision, and what that leaves out.
//!
//! A rollback is an apply of the blocks that the revision recorded, so it meets every guard. Nothing
//! that is stored in the cluster makes it start a plugin, run a command or write a file.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::open_stack::OpenStack;
use crate::config::{Address, Config, ProviderConfig, RestoredResource};
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::graph::Graph;
use crate::plan::ResourceId;
use crate::provider::{EXTERNAL, Member, Registry};
use crate::state::{AppliedResource, History, Revision, RevisionContent};

const JOB: &str = "a Job is not run again unless you pass --rerun-jobs";

/// The revision that a run returns to.
#[derive(Clone)]
pub struct Rollback {
    pub number: u64,
    pub(super) commit: Option<String>,
    /// The revision's resources that stay as they are now: each address, with the reason.
    left_out: BTreeMap<String, String>,
    left_out_ids: HashSet<ResourceId>,
}

/// What a rollback is made from.
pub struct Preparation<'a> {
    pub home: &'a OpenStack,
    /// The provider blocks of the files at hand, if any. The first leads to the home.
    pub providers: Vec<Rc<ProviderConfig>>,
    pub registry: &'a Registry,
    pub environment: &'a Environment,
    pub reruns_jobs: bool,
}

impl Rollback {
    /// Whether a member that the revision's blocks do not declare stays all the same.
    pub(super) fn keeps(&self, address: Option<&Address>, member: &dyn Member) -> bool {
        member.is_external()
            || self.left_out_ids.contains(&member.id())
            || address.is_some_and(|it| self.left_out.contains_key(&it.to_string()))
    }

    /// One for each reason why something that has changed since the revision is left as it is.
    pub(super) fn warnings(&self, home: &OpenStack) -> Vec<Diagnostic> {
        let external = home.members.iter().filter(|(_, member)| member.is_external());
        let external =
            external.filter_map(|(id, _)| Some((home.address_of(id)?.to_string(), EXTERNAL)));
        let mut left: BTreeMap<_, _> = external.collect();
        left.extend(self.left_out.iter().map(|(address, why)| (address.clone(), why.as_str())));
        left.retain(|address, _| home.record().history.has_changed_since(self.number, address));
        let by_reason = left.into_iter().map(|(address, why)| (why, address)).into_group_map();
        let warning = |(why, addresses): (&str, Vec<String>)| {
            let (number, addresses) = (self.number, addresses.join(", "));
            Diagnostic::warning(format!("not returned to revision {number}: {addresses}")).note(why)
        };
        by_reason.into_iter().sorted().map(warning).collect()
    }
}

impl Preparation<'_> {
    /// With no `number`, it is the last successful revision before the present one.
    pub async fn of(self, number: Option<u64>) -> Result<(Config, Rollback), Diagnostic> {
        let Revision { number, commit, .. } = choose(&self.home.record().history, number)?;
        let RevisionContent { order, resources, outputs } =
            self.home.store.read_revision(*number).await?.ok_or_else(|| {
                Diagnostic::error(format!("the Secret of revision {number} is gone"))
                    .hint("restore it from a backup, or name another revision")
            })?;
        let mut rollback = Rollback {
            number: *number,
            commit: commit.clone(),
            left_out: BTreeMap::new(),
            left_out_ids: HashSet::default(),
        };
        let mut restored = HashMap::default();
        for (address, resource) in resources {
            let id = resource.id.clone();
            match self.restored(&address, resource) {
                Ok(resource) => _ = restored.insert(address, resource),
                Err(why) => {
                    rollback.left_out.insert(address, why);
                    rollback.left_out_ids.insert(id);
                }
            }
        }
        let (order, mut graph) = (order.order(), Graph::default());
        for node in order.ids() {
            graph.add(order[node].as_ref().and_then(|entry| restored.remove(&entry.address)));
            order.needs(node).for_each(|need| graph.require(node, need));
        }
        restored.into_values().for_each(|unordered| _ = graph.add(Some(unordered)));
        let outputs =
            outputs.into_iter().map(|(name, it)| (name, it.value().sensitive_if(it.sensitive)));
        let (title, outputs) = (format!("revision {number}"), outputs.collect());
        Ok((
            Config::restoring(&title, &graph, outputs, self.providers, self.environment)?,
            rollback,
        ))
    }

    /// The error says why it is left out.
    fn restored(
        &self,
        address: &str,
        resource: AppliedResource,
    ) -> Result<RestoredResource, String> {
        let AppliedResource { id, provider, is_at_home, block } = resource;
        let mut recorded = block?;
        let is_native = |it: &Address| self.registry.serves_natively(it.resource_type());
        let address = address.parse().ok().filter(is_native).ok_or(EXTERNAL)?;
        if recorded.is_job && !self.reruns_jobs {
            return Err(JOB.to_owned());
        }
        let named = self.providers.iter().find(|it| it.address == provider);
        let found = named.or(self.providers.first().filter(|_| is_at_home)).ok_or_else(|| {
            format!("it is in the cluster of {provider}; run where the files have that block")
        })?;
        // Protection that was added since holds too.
        recorded.prevent_destroy |= self.home.stack.entry(&id).is_some_and(|it| it.prevent_destroy);
        Ok(RestoredResource { address, provider: found.clone(), recorded })
    }
}

fn choose(history: &History, number: Option<u64>) -> Result<&Revision, Diagnostic> {
    let problem = match number.map(|number| (number, history.get(number))) {
        None if let Some(previous) = history.previous() => return Ok(previous),
        None => "there is no successful revision before the present one".to_owned(),
        Some((_, Some(revision))) if revision.restorable => return Ok(revision),
        Some((number, Some(_))) => {
            format!("revision {number} did not succeed, or its content could not be stored")
        }
        Some((number, None)) => format!("the history has no revision {number}"),
    };
    let restorable = history.revisions.iter().filter(|it| it.restorable).map(|it| it.number);
    Err(Diagnostic::error(problem).hint(match restorable.format(", ").to_string() {
        numbers if numbers.is_empty() => "mend the files, and apply them".to_owned(),
        numbers => format!("a rollback can return to: {numbers}; `hullform history` shows them"),
    }))
}
