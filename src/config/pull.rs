//! Reads a Terraform state from any backend, by asking the user's own `tofu` or `terraform`.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::json;
use tokio::process::Command;

use super::state::TerraformState;
use crate::diagnostic::{Diagnostic, Source};
use crate::download::{cannot, data_directory, redact};
use crate::environment::Environment;
use crate::object::Json;

const PROGRAMS: [&str; 2] = ["tofu", "terraform"];
/// The file in the data directory in which `init` notes the backend and its settings.
const BACKEND_NOTE: &str = "terraform.tfstate";

/// `None` if the backend has no state for the workspace.
type Pulled = Result<Option<TerraformState>, Diagnostic>;

/// Whether `init` of Terraform or OpenTofu has set up a backend in the working directory.
pub fn has_initialised_backend(environment: &Environment) -> bool {
    environment.path(data_directory(environment).join(BACKEND_NOTE)).is_file()
}

/// The state of the working directory, from the backend that was set up there.
pub async fn pull_own_state(environment: &Environment, workspace: &str) -> Pulled {
    let pull =
        async |path: &Path| Program { environment, path, workspace, scratch: None }.pull().await;
    with_each_program(environment, pull).await
}

/// The state in a backend of the type `backend`. Nothing in the working directory is used or changed.
pub async fn pull_state(
    environment: &Environment,
    backend: &str,
    settings: &Json,
    workspace: &str,
) -> Pulled {
    let settings = with_absolute_paths(environment, settings);
    let configuration = format!("{:#}", json!({"terraform": {"backend": {backend: settings}}}));
    let pull = async |path: &Path| {
        // Only the user can enter it, which matters since the settings may hold credentials.
        let scratch = scratch_directory(&configuration)
            .map_err(|error| cannot("write to", &std::env::temp_dir(), &error))?;
        let program = Program { environment, path, workspace, scratch: Some(scratch.path()) };
        // With the backend set up, `init` goes on to install the providers that the state names.
        // An empty `-plugin-dir` makes that fail at once.
        let initialised = program.run(&["init", "-no-color", "-plugin-dir=."]).await;
        match program.pull().await {
            Err(error) => Err(initialised.err().unwrap_or(error)),
            pulled => pulled,
        }
    };
    with_each_program(environment, pull).await
}

/// One program may lack a backend, or refuse a directory that the other has set up.
async fn with_each_program(
    environment: &Environment,
    pull: impl AsyncFn(&Path) -> Pulled,
) -> Pulled {
    let mut failure: Option<Diagnostic> = None;
    for path in PROGRAMS.into_iter().filter_map(|name| on_path(environment, name)) {
        match pull(&path).await {
            Ok(state) => return Ok(state),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    Err(failure
        .unwrap_or_else(|| Diagnostic::error("neither `tofu` nor `terraform` is on the PATH")))
}

fn on_path(environment: &Environment, name: &str) -> Option<PathBuf> {
    // hullform may be installed under that name, for scripts.
    let own = std::env::current_exe().and_then(|path| path.canonicalize()).ok();
    let folders = std::env::split_paths(environment.variable("PATH")?);
    let mut paths =
        folders.map(|folder| environment.path(folder.join(format!("{name}{EXE_SUFFIX}"))));
    paths.find(|path| path.is_file() && path.canonicalize().ok() != own)
}

fn scratch_directory(configuration: &str) -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let directory = builder.prefix("hullform-state-").tempdir()?;
    std::fs::write(directory.path().join("backend.tf.json"), configuration)?;
    Ok(directory)
}

/// The program runs in another directory, from which a setting such as `config_path` must still
/// lead to its file.
fn with_absolute_paths(environment: &Environment, settings: &Json) -> Json {
    let resolved = |name: &str, value: &Json| {
        let is_for_file = ["_path", "file", "credentials"].iter().any(|word| name.contains(word));
        let path = environment.path(value.as_str().filter(|_| is_for_file && name != "profile")?);
        Some(path.to_str().filter(|_| path.is_file())?.into())
    };
    let setting = |name: &str, value: &Json| resolved(name, value).unwrap_or_else(|| value.clone());
    let settings = settings.as_object().into_iter().flatten();
    let settings = settings.map(|(name, value)| match value {
        Json::Array(items) => (name, items.iter().map(|item| setting(name, item)).collect()),
        _ => (name, setting(name, value)),
    });
    Json::Object(settings.map(|(name, value)| (name.clone(), value)).collect())
}

/// `tofu` or `terraform`, in the working directory or in one of its own.
struct Program<'a> {
    environment: &'a Environment,
    path: &'a Path,
    workspace: &'a str,
    scratch: Option<&'a Path>,
}

impl Program<'_> {
    async fn pull(&self) -> Pulled {
        let text = self.run(&["state", "pull", "-no-color"]).await?;
        let name = format!("the state that `{}` pulled", self.name());
        // In place of a missing state, some backends print a new one.
        let is_new = || serde_json::from_str(&text).is_ok_and(|state: Json| state["serial"] == 0);
        let has_state = !text.trim().is_empty() && !is_new();
        has_state.then(|| TerraformState::parse(&Source::new(name, text))).transpose()
    }

    /// Returns its stdout. It is killed if nobody waits for it any more.
    async fn run(&self, arguments: &[&str]) -> Result<String, Diagnostic> {
        let mut command = Command::from(self.environment.command(self.path));
        command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
        // These were meant for the run of hullform.
        let names = self.environment.variables().map(|(name, _)| name);
        for name in names.filter(|name| name.to_string_lossy().starts_with("TF_CLI_ARGS")) {
            command.env_remove(name);
        }
        command.env_remove("TF_LOG").env("TF_INPUT", "0").env("CHECKPOINT_DISABLE", "1");
        command.env("TF_WORKSPACE", self.workspace);
        if let Some(scratch) = self.scratch {
            command.current_dir(scratch).env_remove("TF_DATA_DIR");
        }
        let name = format!("{} {}", self.name(), arguments[0]);
        let output = command.output().await;
        let output = output.map_err(|error| cannot("run", self.path, &error))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let said = redact::message(String::from_utf8_lossy(&output.stderr).trim());
        let said = if said.is_empty() { output.status.to_string() } else { said };
        Err(Diagnostic::error(format!("`{name}` failed")).note(said))
    }

    fn name(&self) -> impl std::fmt::Display {
        self.path.file_stem().unwrap_or_default().display()
    }
}
