//! The data source `external`.

use std::collections::BTreeMap;

use serde_json::json;

use super::program::{Failure, output_of};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::Json;
use crate::value::Value;

pub async fn read(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let failed = |why: String| Diagnostic::error(why).at(arguments.span("program"));
    let words = arguments.texts("program");
    let (program, rest) =
        words.split_first().ok_or_else(|| failed("`program` is empty".to_owned()))?;
    let mut command = tokio::process::Command::from(environment.command(program));
    command
        .args(rest)
        .current_dir(environment.path(arguments.setting("working_dir").unwrap_or(".")));
    let query: Json = arguments.pairs("query").into_iter().collect();
    let output = output_of(command, query.to_string().as_bytes()).await;
    let output = output.map_err(|failure| match failure {
        Failure::NotStarted(error) => failed(format!("the program cannot be started: {error}")),
        Failure::Said { .. } if arguments.holds_secrets() => {
            failed("the program failed".to_owned())
                .note("its words are hidden, since it was given a sensitive value")
        }
        Failure::Said { reason, .. } => failed("the program failed".to_owned()).note(reason),
    })?;
    let result: BTreeMap<String, String> = serde_json::from_str(&output)
        .map_err(|_| failed("the program must print one JSON object of strings".to_owned()))?;
    Ok(Value::from_json(&json!({"id": "-", "result": result})))
}
