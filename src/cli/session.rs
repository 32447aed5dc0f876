//! Loads the configuration that a command works on, and starts its run.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::directory::StackDirectory;
use super::flags::{DEFAULT_PARALLELISM, Globals, Variables};
use super::prompt;
use crate::backend::ClusterOptions;
use crate::cluster::{ClusterOverrides, Notice, Pins};
use crate::config::{Assignment, Config, Fetcher, Findings, Inputs, Missing, Settings, Variable};
use crate::diagnostic::{Diagnostic, Outcome, Severity};
use crate::engine::{Draft, Event, Goal, Options, Run};
use crate::environment::Environment;
use crate::provider::{PluginHost, Registry};
use crate::providers;
use crate::report::Reporter;
use crate::state::Origin;

/// One run of a command: its flags, its environment and where it prints.
pub struct Session {
    pub reporter: Arc<Reporter>,
    pub globals: Globals,
    pub launched_in: PathBuf,
    pub environment: Environment,
    pub directory: StackDirectory,
    pub pins: Rc<Pins>,
    /// Those that `close` has to end.
    plugins: RefCell<Vec<Rc<dyn PluginHost>>>,
}

/// A configuration with its variables' values and its settings.
pub struct Project {
    pub config: Config,
    pub inputs: Inputs,
    pub settings: Settings,
    pub var_files: Vec<String>,
}

impl Session {
    pub fn start(globals: Globals, reporter: Arc<Reporter>) -> Outcome<Self> {
        let launched_in = std::env::current_dir().map_err(|error| {
            Diagnostic::error(format!("cannot find the working directory: {error}"))
        })?;
        let directory = match &globals.chdir {
            Some(given) => real_directory(given).map_err(|error| {
                Diagnostic::error(format!("cannot enter {}: {error}", given.display()))
            })?,
            None => launched_in.clone(),
        };
        let environment = Environment::new(directory, std::env::vars_os());
        Ok(Self {
            reporter,
            globals,
            launched_in,
            directory: StackDirectory::new(environment.clone()),
            environment,
            pins: Rc::default(),
            plugins: RefCell::default(),
        }
        .with_reporter_started())
    }

    /// A session for the next run of `--watch`, which shares only the pinned clusters with this
    /// one.
    pub fn next_run(&self) -> Self {
        let environment = self.environment.for_next_run();
        Self {
            reporter: self.reporter.clone(),
            globals: self.globals.clone(),
            launched_in: self.launched_in.clone(),
            directory: StackDirectory::new(environment.clone()),
            environment,
            pins: self.pins.clone(),
            plugins: RefCell::default(),
        }
        .with_reporter_started()
    }

    fn with_reporter_started(self) -> Self {
        self.reporter.begin(self.environment.clone());
        self
    }

    /// Ends the plugins that the run has started.
    pub async fn close(&self) {
        for plugins in self.plugins.take() {
            self.reporter.diagnostics(&plugins.close().await);
        }
    }

    pub fn may_ask(&self) -> bool {
        self.globals.input && std::io::stdin().is_terminal()
    }

    pub fn workspace(&self) -> String {
        let selected = || {
            std::fs::read_to_string(self.environment.path(".terraform/environment"))
                .ok()
                .map(|name| name.trim().to_owned())
        };
        let given = self.globals.workspace.clone().filter(|name| !name.is_empty());
        given
            .or_else(selected)
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "default".to_owned())
    }

    /// Loads the configuration with every variable unknown. `read` is `Config::load` or
    /// `Config::load_if_any`.
    pub fn read(
        &self,
        read: fn(&Inputs, &[Assignment], &mut Fetcher, &mut Findings) -> Config,
        Variables(for_sources): &Variables,
        findings: &mut Findings,
    ) -> Project {
        let inputs = Inputs::new(self.environment.clone(), &self.workspace(), &self.launched_in);
        Project {
            config: read(
                &inputs,
                for_sources,
                &mut Fetcher::new(&self.environment, false),
                findings,
            ),
            inputs,
            settings: Settings::load(&self.environment, findings),
            var_files: vec![],
        }
    }

    pub fn load(&self, variables: &Variables, findings: &mut Findings) -> Project {
        self.assign(self.read(Config::load, variables, findings), variables, findings)
    }

    /// Loads the configuration for `goal`. A named stack can be destroyed with no files.
    pub fn load_for(&self, goal: Goal, variables: &Variables, findings: &mut Findings) -> Project {
        let read = if goal == Goal::Destroy && self.globals.stack.is_some() {
            Config::load_if_any
        } else {
            Config::load
        };
        let project = self.directory.locate_during(|| self.read(read, variables, findings));
        self.assign(project, variables, findings)
    }

    /// Assigns every variable, prompting for missing ones if that is allowed.
    pub fn assign(
        &self,
        project: Project,
        variables: &Variables,
        findings: &mut Findings,
    ) -> Project {
        let ask = |variable: &Variable| prompt::variable(&self.reporter, variable);
        project.assigned(
            variables,
            if self.may_ask() { Missing::Ask(&ask) } else { Missing::Refuse },
            findings,
        )
    }

    /// The providers for one run. The HTTP client's notices become events of the run.
    pub fn registry(&self, parallelism: u16, validates: bool) -> Rc<Registry> {
        let events = self.reporter.events();
        let notify = move |notice| match &notice {
            Notice::Answered { request, code, took } => {
                events(Event::Answered { request, code: *code, took: *took })
            }
            Notice::Retrying { request, cause } => events(Event::Retrying { request, cause }),
            Notice::Warning(text) => {
                events(Event::Diagnostic(&Diagnostic::warning(format!("the server says: {text}"))))
            }
        };
        let overrides = ClusterOverrides {
            environment: self.environment.clone(),
            kubeconfig: self.globals.kubeconfig.clone(),
            context: self.globals.context.clone(),
            launched_in: self.launched_in.clone(),
            pins: self.pins.clone(),
        };
        let options = ClusterOptions {
            environment: self.environment.clone(),
            overrides,
            parallelism: parallelism.into(),
            notify: Arc::new(notify),
        };
        let registry = providers::registry(options, validates);
        self.plugins.borrow_mut().extend(registry.plugins.clone());
        registry.into()
    }

    /// Evaluates the configuration offline. It reports all diagnostics, and fails if any is an
    /// error.
    pub fn draft<'p>(&self, project: &'p Project, mut findings: Findings) -> Outcome<Draft<'p>> {
        let draft = Draft::new(
            &project.config,
            &project.inputs,
            self.registry(DEFAULT_PARALLELISM, true),
            &mut findings,
        );
        self.report_findings(findings)?;
        Ok(draft)
    }

    /// Like `draft`, but starts a run. If unknown names are the only errors, they may be fields
    /// newer than the embedded schema, so the cluster's schema is fetched.
    pub async fn run<'p>(
        &self,
        project: &'p Project,
        findings: Findings,
        parallelism: u16,
        options: impl Fn() -> Outcome<Options>,
    ) -> Outcome<Run<'p>> {
        let registry = self.registry(parallelism, false);
        let draft = || {
            let mut findings = findings.clone();
            (
                Draft::for_run(&project.config, &project.inputs, registry.clone(), &mut findings),
                findings,
            )
        };
        let (mut first, mut found) = draft();
        if found.diagnostics.has_errors()
            && found.diagnostics.iter().filter(|it| it.is_error()).all(|it| it.is_unknown_field)
        {
            first.refresh_schemas().await;
            (first, found) = draft();
        }
        // No file is left to rewrite.
        found.old_syntax.take_if(|_| project.config.is_restored());
        self.report_findings(found)?;
        Ok(Run::new(first, options()?, self.reporter.events()))
    }

    /// Loads the configuration for a command that needs only its provider blocks.
    pub fn read_leniently(&self, variables: &Variables) -> Outcome<Project> {
        let mut findings = Findings::default();
        let project = self.read(Config::load_if_any, variables, &mut findings).assigned(
            variables,
            Missing::LeaveUnknown,
            &mut findings,
        );
        findings.diagnostics.into_result(project)
    }

    /// Starts a run that needs only the provider blocks. Their errors are reported when it
    /// connects.
    pub fn lenient_run<'p>(&self, project: &'p Project, options: Options) -> Run<'p> {
        let draft = Draft::new(
            &project.config,
            &project.inputs,
            self.registry(DEFAULT_PARALLELISM, false),
            &mut Findings::default(),
        );
        Run::new(draft, options, self.reporter.events())
    }

    pub fn report_findings(&self, Findings { diagnostics, old_syntax }: Findings) -> Outcome {
        if let Some(place) = old_syntax {
            let note = format!(
                "Terraform 0.11 syntax was read, first at {place}; `hullform fmt --upgrade` \
                 rewrites it"
            );
            self.reporter.diagnostic(&Diagnostic::new(Severity::Note, note));
        }
        if diagnostics.has_errors() {
            return Err(diagnostics);
        }
        self.reporter.diagnostics(&diagnostics);
        Ok(())
    }
}

/// The absolute path that the process would have after changing to `given`.
fn real_directory(given: &Path) -> std::io::Result<PathBuf> {
    // On Windows, the canonical form takes no `..` after it.
    let directory = if cfg!(windows) { std::path::absolute(given) } else { given.canonicalize() }?;
    // This fails for a file, and for a directory that may not be entered.
    directory.join(".").metadata().map(|_| directory)
}

impl Project {
    pub fn assigned(
        mut self,
        Variables(assignments): &Variables,
        missing: Missing,
        findings: &mut Findings,
    ) -> Self {
        self.config.assign(&mut self.inputs, assignments, missing, findings);
        for assignment in assignments {
            if let Assignment::File(path) = assignment {
                self.var_files.push(Origin::name_of_file(path));
            }
        }
        self
    }
}
