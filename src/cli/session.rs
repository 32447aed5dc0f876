//! From flags and files to what the engine needs.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::flags::{DEFAULT_PARALLELISM, Globals, Planning, Variables, duration};
use super::prompt;
use crate::cluster::Redirect;
use crate::config::{
    Assignment, Config, Fetcher, Findings, Inputs, Missing, Seat, Settings, TerraformState,
    Variable,
};
use crate::diagnostic::{Diagnostic, Severity};
use crate::engine::{Draft, Options, Run, Selection};
use crate::manifest::is_unknown_name;
use crate::report::Reporter;
use crate::resource::{Catalog, Outcome, Policy};
use crate::stack::{LockTimes, Origin, StackName};

pub struct Session {
    pub reporter: Arc<Reporter>,
    globals: Globals,
    launched_in: PathBuf,
    directory: PathBuf,
}

/// A configuration with its variables' values. What is wrong with it so far is in `Findings`.
pub struct Project {
    pub config: Config,
    pub inputs: Inputs,
    settings: Settings,
    var_files: Vec<String>,
}

impl Session {
    pub fn start(globals: Globals, reporter: Arc<Reporter>) -> Outcome<Self> {
        let here = || {
            std::env::current_dir().map_err(|error| {
                Diagnostic::error(format!("cannot find the working directory: {error}"))
            })
        };
        let launched_in = here()?;
        if let Some(directory) = &globals.chdir {
            let entered = std::env::set_current_dir(directory);
            entered.map_err(|error| {
                Diagnostic::error(format!("cannot enter {}: {error}", directory.display()))
            })?;
        }
        Ok(Self { reporter, globals, launched_in, directory: here()? })
    }

    pub fn may_ask(&self) -> bool {
        self.globals.input && std::io::stdin().is_terminal()
    }

    fn workspace(&self) -> String {
        let selected = || {
            std::fs::read_to_string(".terraform/environment")
                .ok()
                .map(|name| name.trim().to_owned())
        };
        let given = self.globals.workspace.clone().filter(|name| !name.is_empty());
        given
            .or_else(selected)
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "default".to_owned())
    }

    /// With every variable unknown. `read` is `Config::load` or `Config::load_if_any`.
    pub fn read(
        &self,
        read: fn(&mut Fetcher, &mut Findings) -> Config,
        findings: &mut Findings,
    ) -> Project {
        Project {
            config: read(&mut Fetcher::new(Path::new("."), false), findings),
            inputs: Inputs::new(&self.workspace(), &self.launched_in),
            settings: Settings::load(findings),
            var_files: vec![],
        }
    }

    /// With a value for every variable, asked for if need be.
    pub fn load(&self, variables: &Variables, findings: &mut Findings) -> Project {
        let ask = |variable: &Variable| prompt::variable(&self.reporter, variable);
        let missing = if self.may_ask() { Missing::Ask(&ask) } else { Missing::Refuse };
        self.read(Config::load, findings).assigned(variables, missing, findings)
    }

    /// Reports all that was found, and fails if any of it is an error.
    pub fn draft<'p>(&self, project: &'p Project, mut findings: Findings) -> Outcome<Draft<'p>> {
        let draft = Draft::new(&project.config, &project.inputs, Catalog::default(), &mut findings);
        self.conclude(findings)?;
        Ok(draft)
    }

    /// The same, as the start of a run. A name that is all that is wrong may be a field which is
    /// newer than the embedded schema, so then the cluster is asked.
    pub async fn run<'p>(
        &self,
        project: &'p Project,
        findings: Findings,
        options: impl Fn() -> Outcome<Options>,
    ) -> Outcome<Run<'p>> {
        let draft = |catalog| {
            let mut findings = findings.clone();
            (Draft::new(&project.config, &project.inputs, catalog, &mut findings), findings)
        };
        let (mut first, mut found) = draft(Catalog::default());
        if found.diagnostics.has_errors()
            && found.diagnostics.iter().filter(|it| it.is_error()).all(is_unknown_name)
        {
            (first, found) =
                draft(Run::new(first, options()?, self.reporter.events()).served_types().await);
        }
        self.conclude(found)?;
        Ok(Run::new(first, options()?, self.reporter.events()))
    }

    /// For a command that needs no more of the configuration than the way to its cluster.
    pub fn read_leniently(&self, variables: &Variables) -> Outcome<Project> {
        let mut findings = Findings::default();
        let project = self.read(Config::load_if_any, &mut findings).assigned(
            variables,
            Missing::LeaveUnknown,
            &mut findings,
        );
        findings.diagnostics.into_result(project)
    }

    /// Only the provider blocks matter to it, and their errors are found again.
    pub fn lenient_run<'p>(&self, project: &'p Project, options: Options) -> Run<'p> {
        let draft = Draft::new(
            &project.config,
            &project.inputs,
            Catalog::default(),
            &mut Findings::default(),
        );
        Run::new(draft, options, self.reporter.events())
    }

    pub fn conclude(&self, Findings { diagnostics, old_syntax }: Findings) -> Outcome {
        if let Some(place) = old_syntax {
            let note = format!(
                "Terraform 0.11 syntax was read, first at {place}; `hullform fmt --upgrade` rewrites it"
            );
            self.reporter.diagnostic(&Diagnostic::new(Severity::Note, note));
        }
        if diagnostics.has_errors() {
            return Err(diagnostics);
        }
        self.reporter.diagnostics(&diagnostics);
        Ok(())
    }

    /// For a command that only reads the stack.
    pub fn options(&self, project: &Project) -> Outcome<Options> {
        let Globals { stack, stack_namespace, kubeconfig, context, .. } = &self.globals;
        let name = stack.as_deref().or(project.settings.stack.as_deref());
        let home = stack_namespace
            .as_deref()
            .or(project.settings.stack_namespace.as_deref())
            .unwrap_or("default");
        let directory = self.directory.file_name().unwrap_or_default().to_string_lossy();
        Ok(Options {
            stack: StackName::new(name, &directory, &self.workspace(), home)?,
            origin: Origin::new(
                &self.directory,
                project.config.backend(),
                project.var_files.clone(),
            ),
            is_origin_doubtful: Path::new(super::init::BACKEND_CONFIG_MARK).exists(),
            redirect: Redirect {
                kubeconfig: kubeconfig.clone(),
                context: context.clone(),
                launched_in: self.launched_in.clone(),
            },
            parallelism: DEFAULT_PARALLELISM.into(),
            policy: Policy {
                verify: false,
                timeout: None,
                patience: timer("HULLFORM_PATIENCE", Duration::from_secs(90))?,
                rerun_expired_jobs: project.settings.rerun_expired_jobs,
                reads_versions: ["resource_version", "resourceVersion"]
                    .iter()
                    .any(|word| project.config.mentions(word)),
                status_grace: timer("HULLFORM_STATUS_GRACE", Duration::from_secs(5))?,
            },
            lock: LockTimes {
                term: timer("HULLFORM_LOCK_TERM", Duration::from_secs(12))?,
                patience: Duration::ZERO,
            },
            is_unattended: false,
            may_adopt: false,
            adopt_from: None,
            terraform_state: TerraformState::default(),
            rolls_back: false,
            replace: vec![],
            selection: Selection::default(),
        })
    }

    pub fn planning_options(&self, project: &Project, flags: &Planning) -> Outcome<Options> {
        let plain = self.options(project)?;
        let keeps_values =
            project.config.resources().iter().any(|block| block.seat() == Seat::Home);
        let at_hand = Some(TerraformState::default_path(&self.workspace()))
            .filter(|path| keeps_values && path.is_file());
        let terraform_state = flags
            .from_state
            .clone()
            .or(at_hand)
            .map(|path| TerraformState::read(&path))
            .transpose()?;
        Ok(Options {
            is_origin_doubtful: plain.is_origin_doubtful || flags.state.is_some(),
            parallelism: flags.parallelism.into(),
            policy: Policy { verify: flags.verify, timeout: flags.timeout, ..plain.policy },
            lock: LockTimes { patience: flags.lock_timeout, ..plain.lock },
            adopt_from: flags
                .adopt_from
                .as_deref()
                .map(|name| donor(name, &plain.stack))
                .transpose()?,
            terraform_state: terraform_state.unwrap_or_default(),
            replace: flags.replace.clone(),
            selection: Selection { targets: flags.target.clone(), excludes: flags.exclude.clone() },
            ..plain
        })
    }
}

impl Project {
    pub fn assigned(
        mut self,
        Variables(assignments): &Variables,
        missing: Missing,
        findings: &mut Findings,
    ) -> Self {
        self.inputs.assign(&self.config, assignments, missing, findings);
        for assignment in assignments {
            if let Assignment::File(path) = assignment {
                self.var_files.push(Origin::name_of_file(path));
            }
        }
        self
    }
}

fn donor(text: &str, own: &StackName) -> Result<StackName, Diagnostic> {
    let (home, name) = text.split_once('/').unwrap_or((&own.home, text));
    Some(StackName::new(Some(name), "", "default", home)?)
        .filter(|donor| donor.id() != own.id())
        .ok_or_else(|| {
            Diagnostic::error("--adopt-from names this very stack")
                .hint("name the old stack there, and the new one with --stack")
        })
}

fn timer(variable: &str, default: Duration) -> Result<Duration, Diagnostic> {
    let Ok(text) = std::env::var(variable) else { return Ok(default) };
    duration(&text)
        .map_err(|hint| Diagnostic::error(format!("{variable} is not a duration")).hint(hint))
}
