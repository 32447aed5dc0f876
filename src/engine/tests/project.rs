//! Running the engine on a configuration, with the provider and the backend in memory.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::memory::{Memory, World};
use super::store::MemoryStore;
use crate::config::{Config, Fetcher, Findings, Inputs};
use crate::engine::{Draft, Goal, Options, Plan, Run, Selection};
use crate::environment::Environment;
use crate::provider::{Policy, Registry};
use crate::state::{LockTimes, Origin, StackName};

#[derive(Default)]
pub struct Project {
    pub memory: Memory,
    pub store: MemoryStore,
}

/// What a run showed, did and said.
#[derive(Debug)]
pub struct Ran {
    /// Empty if the plan was refused.
    pub shown: Vec<String>,
    pub done: Vec<String>,
    pub errors: String,
}

impl Ran {
    #[track_caller]
    pub fn did(self, steps: &[&str]) -> Self {
        assert_eq!(
            (&*self.errors, self.done.iter().map(String::as_str).collect_vec()),
            ("", steps.to_vec())
        );
        self
    }

    #[track_caller]
    pub fn refused(self, words: &str) {
        assert!(self.errors.contains(words) && self.done.is_empty(), "{self:?}");
    }
}

/// A `memory_box` whose block is called as the box is.
pub fn block(name: &str, lines: &str) -> String {
    format!("resource \"memory_box\" \"{name}\" {{\nname = \"{name}\"\n{lines}\n}}\n")
}

pub fn origin(directory: &str, backend: Option<&str>) -> Origin {
    Origin::new(directory, backend, None, vec![])
}

impl Project {
    /// With these blocks applied.
    #[track_caller]
    pub fn with(blocks: &[&str]) -> Self {
        let project = Self::default();
        assert_eq!(project.apply(blocks).errors, "");
        project
    }

    pub fn apply(&self, blocks: &[&str]) -> Ran {
        self.apply_with(blocks, |_| {})
    }

    pub fn apply_with(&self, blocks: &[&str], adjust: impl FnOnce(&mut Options)) -> Ran {
        self.run(Goal::Converge, blocks, adjust, |_| {})
    }

    /// `meanwhile` changes the world between the plan and the apply.
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(
        &self,
        goal: Goal,
        blocks: &[&str],
        adjust: impl FnOnce(&mut Options),
        meanwhile: impl Fn(&mut World),
    ) -> Ran {
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join("main.tf"), blocks.concat()).unwrap();
        let (environment, mut findings) =
            (Environment::new(directory.path().into(), []), Findings::default());
        let inputs = Inputs::new(environment.clone(), "default", directory.path());
        let config =
            Config::load(&inputs, &[], &mut Fetcher::new(&environment, false), &mut findings);
        let registry = Registry::new(
            environment,
            Rc::new(self.store.clone()),
            vec![Box::new(self.memory.clone())],
        );
        let draft = Draft::for_run(&config, &inputs, registry.into(), &mut findings);
        assert!(!findings.diagnostics.has_errors(), "{:?}", findings.diagnostics);

        let mut options = options();
        adjust(&mut options);
        let (before, shown) = (self.memory.0.borrow().log.len(), RefCell::default());
        let approve = async |plan: &Plan| {
            shown.replace(describe(plan));
            meanwhile(&mut self.memory.0.borrow_mut());
            Ok(())
        };
        let mut run = Run::new(draft, options, Arc::new(|_| {}));
        let errors =
            run.apply(goal, approve, std::future::pending()).await.err().unwrap_or_default();
        run.unlock().await;
        Ran {
            shown: shown.take(),
            done: self.memory.0.borrow().log[before..].to_vec(),
            errors: errors.iter().map(|error| &error.message).join("\n"),
        }
    }
}

fn describe(plan: &Plan) -> Vec<String> {
    let steps = plan.steps().into_iter().map(|step| {
        let losses = step.side_effects.losses.iter().map(|loss| format!(", with {}", loss.id));
        format!("{:?} {}{}", step.change.action, step.subject(), losses.format(""))
    });
    steps.collect()
}

fn options() -> Options {
    Options {
        settle: Default::default(),
        stack: StackName::new(Some("shop"), "", "default", "default").unwrap(),
        origin: origin("/nowhere/shop", None),
        is_origin_doubtful: false,
        confirms_backend: false,
        has_variables: false,
        policy: Policy::default(),
        releases: Default::default(),
        lock: LockTimes { term: Duration::ZERO, patience: Duration::ZERO },
        is_unattended: true,
        may_adopt: false,
        adopt_from: None,
        terraform_state: Default::default(),
        backend_workspace: None,
        saved_plan: None,
        replace: vec![],
        history_limit: None,
        commit: None,
        rollback: None,
        next_manager: None,
        selection: Selection::default(),
    }
}
