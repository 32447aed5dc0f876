//! The data source `terraform_remote_state`.

use std::path::Path;

use crate::config::{TerraformState, pull_state};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::JsonExt;
use crate::value::Value;

/// A state in the `local` backend, which needs no other program.
pub fn read_file(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let config = arguments.get("config").to_json();
    let path = match (config["path"].as_str(), workspace(arguments)) {
        (Some(path), "default") => path.into(),
        (_, workspace) if config["workspace_dir"].is_string() => {
            Path::new(config["workspace_dir"].text()).join(workspace).join("terraform.tfstate")
        }
        (_, workspace) => TerraformState::default_path(workspace),
    };
    let state = TerraformState::read_local_backend(environment, &path)
        .map_err(|error| error.or_at(arguments.span("config")))?;
    Ok(results(arguments, state))
}

/// A state in any other backend.
pub async fn pull(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let (backend, workspace) =
        (arguments.text("backend").unwrap_or_default(), workspace(arguments));
    let config = arguments.get("config");
    if config.attributes().is_none() && !config.is_null() {
        return Err(arguments.invalid("config", "an object is required").into());
    }
    let pulled = pull_state(environment, backend, &config.to_json(), workspace).await;
    let state = pulled.map_err(|mut error| {
        error.message =
            format!("cannot read a state in the `{backend}` backend: {}", error.message);
        error.at(&arguments.header).hint(
            "hullform asks one of `tofu` and `terraform` for such a state; or save it with `state \
             pull`, and read the file with `backend = \"local\"`",
        )
    })?;
    let state = state.ok_or_else(|| {
        Diagnostic::error(format!("the backend has no state for the workspace `{workspace}`"))
            .at(arguments.span("config"))
            .hint("check `config` and `workspace`, or apply that configuration first")
    })?;
    Ok(results(arguments, state))
}

fn workspace(arguments: &Arguments) -> &str {
    arguments.setting("workspace").unwrap_or("default")
}

fn results(arguments: &Arguments, state: TerraformState) -> Value {
    let defaults = arguments.get("defaults");
    let pairs = defaults.attributes().cloned().unwrap_or_default().into_iter();
    let pairs = pairs.map(|(name, value)| (name, value.sensitive_if(defaults.is_sensitive())));
    Value::object([("outputs", Value::object(pairs.chain(state.outputs)))])
}
