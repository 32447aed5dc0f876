//! Builds the engine's options from flags, variables and `hullform.hcl`.

use std::path::Path;
use std::time::Duration;

use super::backend_config;
use super::flags::{Globals, Planning};
use super::session::{Project, Session};
use crate::config::{ReleaseSettings, TerraformState, duration, rest_of_backend};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;
use crate::engine::{Goal, Options, Selection};
use crate::environment::Environment;
use crate::provider::Policy;
use crate::state::{History, LockTimes, Origin, StackName};

/// The options for a command that only reads the stack.
pub fn for_reading(session: &Session, project: &Project) -> Outcome<Options> {
    let Globals { stack, stack_namespace, .. } = &session.globals;
    let name = stack.as_deref().or(project.settings.stack.as_deref());
    let home = stack_namespace
        .as_deref()
        .or(project.settings.stack_namespace.as_deref())
        .unwrap_or("default");
    let own = if name.is_some() { Path::new("") } else { session.directory.path()? };
    let directory = own.file_name().unwrap_or_default().to_string_lossy();
    Ok(Options {
        stack: StackName::new(name, &directory, &session.workspace(), home)?,
        origin: origin(session, project, None),
        is_origin_doubtful: backend_config::is_marked(&session.environment),
        confirms_backend: false,
        has_variables: project.config.has_variables(),
        policy: Policy {
            verify: false,
            reruns_jobs: false,
            reverts_edits: false,
            timeout: None,
            rolls_back: false,
            release: ReleaseSettings::default(),
            patience: duration_variable(
                &session.environment,
                "HULLFORM_PATIENCE",
                Duration::from_secs(90),
            )?,
            rerun_expired_jobs: project.settings.rerun_expired_jobs,
            reads_versions: ["resource_version", "resourceVersion"]
                .iter()
                .any(|word| project.config.mentions(word)),
            status_grace: duration_variable(
                &session.environment,
                "HULLFORM_STATUS_GRACE",
                Duration::from_secs(5),
            )?,
        },
        releases: project.settings.releases.clone(),
        settle: project.settings.settle,
        lock: LockTimes {
            term: duration_variable(
                &session.environment,
                "HULLFORM_LOCK_TERM",
                Duration::from_secs(12),
            )?,
            patience: Duration::ZERO,
        },
        is_unattended: false,
        may_adopt: false,
        adopt_from: None,
        terraform_state: TerraformState::default(),
        backend_workspace: None,
        saved_plan: None,
        replace: vec![],
        selection: Selection::default(),
        // A run with no files keeps as many as the last one that had them.
        history_limit: (project.settings.history_limit)
            .or((!project.config.is_empty()).then_some(History::DEFAULT_LIMIT)),
        commit: None,
        rollback: None,
        next_manager: None,
    })
}

/// The run's origin. `state` is the value of Terraform's `-state`.
fn origin(session: &Session, project: &Project, state: Option<&str>) -> Origin {
    let state = state.map(|path| Origin::name_of_file(Path::new(path)));
    let rest = rest_of_backend(&project.config, &project.inputs);
    let flags = [backend_config::digest(&session.environment), state, rest].into_iter().flatten();
    let flags = flags.reduce(|all, more| all + " " + &more);
    let (backend, var_files) = (project.config.backend(), project.var_files.clone());
    Origin::new(session.directory.location(), backend, flags.as_deref(), var_files)
}

/// The options for a command that makes a plan.
pub fn for_planning(
    session: &Session,
    project: &Project,
    flags: &Planning,
    goal: Goal,
) -> Outcome<Options> {
    let plain = for_reading(session, project)?;
    let stores_values = project.config.resources().iter().any(|block| block.is_stored());
    let local_state = Some(TerraformState::default_path(&session.workspace()))
        .filter(|path| stores_values && session.environment.path(path).is_file());
    let environment = &session.environment.unrecorded();
    let named = flags.from_state.as_deref().map(|path| TerraformState::read(environment, path));
    let local =
        || local_state.as_deref().map(|path| TerraformState::read_local_backend(environment, path));
    let terraform_state = named.or_else(local).transpose()?;
    // Terraform leaves an empty file behind when it moves the state to a backend.
    let has_file = terraform_state.as_ref().is_some_and(|state| !state.file.is_empty());
    let asks_backend = project.config.backend().is_some() && !has_file;
    Ok(Options {
        backend_workspace: asks_backend.then(|| session.workspace()),
        is_origin_doubtful: plain.is_origin_doubtful || flags.state.is_some(),
        origin: match &flags.state {
            Some(state) => origin(session, project, Some(state)),
            None => plain.origin,
        },
        // A stack that is named can be destroyed from anywhere.
        confirms_backend: flags.confirm_backend
            || goal == Goal::Destroy && project.config.is_empty(),
        policy: Policy {
            verify: flags.verify,
            timeout: flags.timeout,
            reverts_edits: flags.revert_edits,
            ..plain.policy
        },
        lock: LockTimes { patience: flags.lock_timeout, ..plain.lock },
        adopt_from: flags
            .adopt_from
            .as_deref()
            .map(|name| source_stack(name, &plain.stack))
            .transpose()?,
        terraform_state: terraform_state.unwrap_or_default(),
        replace: flags.replace.clone(),
        selection: Selection { targets: flags.target.clone(), excludes: flags.exclude.clone() },
        ..plain
    })
}

fn source_stack(text: &str, own: &StackName) -> Result<StackName, Diagnostic> {
    let (home, name) = text.split_once('/').unwrap_or((&own.home, text));
    Some(StackName::new(Some(name), "", "default", home)?)
        .filter(|source_stack| source_stack.id() != own.id())
        .ok_or_else(|| {
            Diagnostic::error("--adopt-from names this very stack")
                .hint("name the old stack there, and the new one with --stack")
        })
}

fn duration_variable(
    environment: &Environment,
    variable: &str,
    default: Duration,
) -> Result<Duration, Diagnostic> {
    let Some(text) = environment.variable(variable).and_then(|it| it.to_str()) else {
        return Ok(default);
    };
    duration(text)
        .map_err(|hint| Diagnostic::error(format!("{variable} is not a duration")).hint(hint))
}
