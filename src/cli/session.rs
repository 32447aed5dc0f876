//! Reading the configuration that a command works on.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::flags::{Globals, Variables};
use super::prompt;
use crate::cluster::Pins;
use crate::config::{Assignment, Config, Fetcher, Findings, Inputs, Missing, Settings, Variable};
use crate::diagnostic::{Diagnostic, Severity};
use crate::engine::{Draft, Goal, Options, Run};
use crate::manifest::is_unknown_name;
use crate::report::Reporter;
use crate::resource::{Catalog, Outcome};
use crate::stack::Origin;

pub struct Session {
    pub reporter: Arc<Reporter>,
    pub globals: Globals,
    pub launched_in: PathBuf,
    pub directory: PathBuf,
    pub pins: Rc<Pins>,
}

/// A configuration with its variables' values. What is wrong with it so far is in `Findings`.
pub struct Project {
    pub config: Config,
    pub inputs: Inputs,
    pub settings: Settings,
    pub var_files: Vec<String>,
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
        Ok(Self { reporter, globals, launched_in, directory: here()?, pins: Rc::default() })
    }

    pub fn may_ask(&self) -> bool {
        self.globals.input && std::io::stdin().is_terminal()
    }

    pub fn workspace(&self) -> String {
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

    pub fn load(&self, variables: &Variables, findings: &mut Findings) -> Project {
        self.assign(self.read(Config::load, findings), variables, findings)
    }

    /// A stack that is named can be destroyed with no files.
    pub fn load_for(&self, goal: Goal, variables: &Variables, findings: &mut Findings) -> Project {
        let read = if goal == Goal::Destroy && self.globals.stack.is_some() {
            Config::load_if_any
        } else {
            Config::load
        };
        self.assign(self.read(read, findings), variables, findings)
    }

    /// With a value for every variable, asked for if need be.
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
