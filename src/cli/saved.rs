//! Saved plans: the inputs that a plan was made from, the check against its cluster, and its view.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::flags::{Planning, Variables};
use super::session::{Project, Session};
use crate::config::{Address, Config, Findings, Inputs, StateLocation, TerraformState};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;
use crate::engine::{Options, Plan, Run, SavedPlanCheck, Selection};
use crate::environment::{Environment, Journal};
use crate::object::{Json, digest};
use crate::provider::Policy;
use crate::report::{Details, View};
use crate::state::{Origin, Output, StackName, author};

const FORMAT: u64 = 2;
const MAX_UNPACKED_BYTES: u64 = 512 << 20;

/// The content of a plan file.
#[derive(Serialize, Deserialize)]
pub struct SavedPlan {
    format: u64,
    made_by: String,
    pub view: View,
    #[serde(default)]
    pub details: Details,
    #[serde(rename = "binding")]
    check: SavedPlanCheck,
    files: Journal,
    /// The variables, except those that a provider's credentials are made from.
    variables: BTreeMap<String, Output>,
    workspace: String,
    working_directory: PathBuf,
    stack: StackName,
    origin: Origin,
    is_origin_doubtful: bool,
    #[serde(default)]
    confirms_backend: bool,
    adopt_from: Option<StackName>,
    /// The Terraform state, reduced to the types whose values are stored.
    terraform_state: TerraformState,
    targets: Vec<String>,
    excludes: Vec<String>,
    replace: Vec<String>,
    verify: bool,
    #[serde(default)]
    reverts_edits: bool,
    /// The one that was checked out, for the history.
    #[serde(default)]
    commit: Option<String>,
}

impl SavedPlan {
    pub async fn new(
        session: &Session,
        project: &Project,
        options: Options,
        run: &Run<'_>,
        plan: &Plan<'_>,
    ) -> Outcome<Self> {
        let (credentials, view) = (run.credential_variables(), session.reporter.view(plan));
        let shown = project.inputs.variables.iter().map(|(name, value)| {
            (name.clone(), value.clone().sensitive_if(credentials.contains(name.as_str())))
        });
        let details =
            Details::of(plan, &project.config, shown, session.environment.secrets()).await;
        let variables = project
            .inputs
            .variables
            .iter()
            .filter(|(name, _)| !credentials.contains(name.as_str()));
        let texts = |addresses: &[Address]| addresses.iter().map(Address::to_string).collect();
        let mut terraform_state = run.terraform_state().clone();
        let kinds: Vec<_> = project
            .config
            .resources()
            .iter()
            .filter(|it| it.state_location() == StateLocation::Home)
            .map(|it| format!("{}.", it.type_name.text))
            .collect();
        for all in [&mut terraform_state.instances, &mut terraform_state.entries] {
            all.retain(|address, _| kinds.iter().any(|kind| address.contains(kind)));
        }
        Ok(Self {
            format: FORMAT,
            made_by: env!("CARGO_PKG_VERSION").to_owned(),
            view,
            details,
            check: SavedPlanCheck::of(plan).await?,
            files: project.inputs.environment.journal(),
            variables: variables.map(|(name, value)| (name.clone(), Output::new(value))).collect(),
            workspace: project.inputs.workspace.clone(),
            working_directory: project.inputs.launched_in.clone(),
            stack: options.stack,
            origin: options.origin,
            is_origin_doubtful: options.is_origin_doubtful,
            confirms_backend: options.confirms_backend,
            adopt_from: options.adopt_from,
            terraform_state,
            targets: texts(&options.selection.targets),
            excludes: texts(&options.selection.excludes),
            replace: texts(&options.replace),
            verify: options.policy.verify,
            reverts_edits: options.policy.reverts_edits,
            commit: author::commit(&session.environment),
        })
    }

    /// Writes the plan. Only the file's owner can read it, since it holds variables and files
    /// unmasked.
    pub fn write(&self, environment: &Environment, path: &Path) -> Result<(), Diagnostic> {
        let write = || {
            let path = &environment.path(path);
            let folder = path.parent().unwrap_or(environment.directory());
            let mut packed =
                GzEncoder::new(tempfile::NamedTempFile::new_in(folder)?, Compression::default());
            packed.write_all(&serde_json::to_vec(self)?)?;
            // A path such as /dev/null must be written to, and never replaced.
            if path.exists() && !path.is_file() {
                return std::io::copy(
                    &mut packed.finish()?.reopen()?,
                    &mut std::fs::File::create(path)?,
                )
                .map(drop);
            }
            packed.finish()?.persist(path).map(drop).map_err(std::io::Error::from)
        };
        write()
            .map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", path.display())))
    }

    pub fn read(environment: &Environment, path: &Path) -> Result<Self, Diagnostic> {
        let file = std::fs::File::open(environment.path(path)).map_err(|error| {
            Diagnostic::error(format!("cannot read {}: {error}", path.display()))
        })?;
        let not_a_plan = || {
            Diagnostic::error(format!(
                "{} is not a plan that hullform saved, or is damaged",
                path.display()
            ))
            .hint(
                "make one with `hullform plan --out FILE`; to work in another directory, pass \
                 --chdir DIR",
            )
        };
        let mut text = vec![];
        GzDecoder::new(file)
            .take(MAX_UNPACKED_BYTES)
            .read_to_end(&mut text)
            .map_err(|_| not_a_plan())?;
        let json: Json = serde_json::from_slice(&text).map_err(|_| not_a_plan())?;
        if json["format"].as_u64() > Some(FORMAT) {
            return Err(Diagnostic::error(format!(
                "{} was saved by a newer hullform",
                path.display()
            ))
            .hint(format!("upgrade to {} or later, or plan again", json["made_by"])));
        }
        let content = digest(&json);
        let mut saved: Self = serde_json::from_value(json).map_err(|_| not_a_plan())?;
        if saved.check.id.is_empty() {
            saved.check.id = content;
        }
        Ok(saved)
    }

    /// Loads the configuration from the saved files, whatever is on the disk now.
    pub fn project(
        &mut self,
        session: &Session,
        given: &Variables,
        findings: &mut Findings,
    ) -> Project {
        session.environment.keep_journal(std::mem::take(&mut self.files));
        let mut project = session.read(Config::load_if_any, given, findings);
        project.inputs =
            Inputs::new(session.environment.clone(), &self.workspace, &self.working_directory);
        project
            .inputs
            .variables
            .extend(self.variables.iter().map(|(name, value)| (name.clone(), value.value())));
        session.assign(project, given, findings)
    }

    pub fn options(&self, given: Options, flags: &Planning) -> Outcome<Options> {
        if !given.stack.is_defaulted
            && given.stack.without_workspace() != self.stack.without_workspace()
        {
            return Err(Diagnostic::error(format!(
                "the saved plan was made for stack `{}`",
                self.stack.name
            ))
            .hint("leave --stack out, or plan again")
            .into());
        }
        if given.selection.is_partial()
            || !given.replace.is_empty()
            || given.adopt_from.is_some()
            || flags.from_state.is_some()
            || flags.revert_edits && !self.reverts_edits
        {
            return Err(Diagnostic::error("a saved plan cannot be changed by planning flags")
                .hint("pass them to `plan`")
                .into());
        }
        let addresses = |texts: &[String]| {
            texts.iter().map(|text| text.parse()).collect::<Result<Vec<Address>, _>>()
        };
        Ok(Options {
            stack: self.stack.clone(),
            origin: self.origin.clone(),
            is_origin_doubtful: self.is_origin_doubtful,
            confirms_backend: self.confirms_backend || given.confirms_backend,
            adopt_from: self.adopt_from.clone(),
            terraform_state: self.terraform_state.clone(),
            backend_workspace: None,
            selection: Selection {
                targets: addresses(&self.targets)?,
                excludes: addresses(&self.excludes)?,
            },
            replace: addresses(&self.replace)?,
            policy: Policy {
                verify: self.verify,
                reverts_edits: self.reverts_edits,
                ..given.policy
            },
            commit: self.commit.clone(),
            saved_plan: Some(self.check.clone()),
            is_unattended: true,
            ..given
        })
    }
}
