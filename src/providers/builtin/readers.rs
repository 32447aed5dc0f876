//! The table of data sources, and those of `local` and `template`.

use std::path::Path;

use base64::prelude::*;
use serde_json::json;
use sha2::Sha256;

use super::data::Reader;
use super::file::checksums;
use super::{chain, external, key, remote_state};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::eval;
use crate::manifest::Arguments;
use crate::object::hexadecimal;
use crate::value::{Type, Value};

const LARGEST_FILE: usize = 64 << 20;

pub const READERS: &[(&str, Reader)] = &[
    ("external", Reader::Request(|environment, it| Box::pin(external::read(environment, it)))),
    ("local_file", Reader::Function(file)),
    ("local_sensitive_file", Reader::Function(file)),
    ("template_file", Reader::Function(template)),
    (
        "terraform_remote_state",
        Reader::Request(|environment, it| Box::pin(remote_state::pull(environment, it))),
    ),
    ("tls_certificate", Reader::Request(|environment, it| Box::pin(chain::read(environment, it)))),
    ("tls_public_key", Reader::Function(key::public_part)),
];

/// The reader for a block of one of those types.
pub fn reader_for(type_name: &str, arguments: &Arguments) -> Option<Reader> {
    match (type_name, arguments.text("backend")) {
        ("terraform_remote_state", Some("local")) => {
            Some(Reader::Function(remote_state::read_file))
        }
        _ => READERS.iter().find(|(name, _)| *name == type_name).map(|(_, reader)| *reader),
    }
}

fn file(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let bytes = environment
        .read(Path::new(arguments.text("filename").unwrap_or_default()), LARGEST_FILE)
        .and_then(|bytes| {
            if bytes.len() > LARGEST_FILE {
                Err(std::io::ErrorKind::FileTooLarge.into())
            } else {
                Ok(bytes)
            }
        });
    let bytes = bytes.map_err(|error| {
        Diagnostic::error(format!("cannot read the file: {error}")).at(arguments.span("filename"))
    })?;
    let mut results = checksums(&bytes);
    (results["content"], results["content_base64"]) =
        (String::from_utf8_lossy(&bytes).into(), BASE64_STANDARD.encode(&bytes).into());
    Ok(Value::from_json(&results))
}

/// `maps` name the arguments that hold its variables.
pub fn render(
    environment: &Environment,
    name: &str,
    text: &str,
    arguments: &Arguments,
    maps: &[&str],
) -> Outcome<String> {
    let pairs = maps.iter().flat_map(|map| arguments.pairs(map));
    let variables = pairs
        .map(|(name, text)| {
            (name.to_owned(), Value::from(text).sensitive_if(arguments.holds_secrets()))
        })
        .collect();
    let rendered = eval::render(environment, name, text, &variables)?.convert(&Type::String).ok();
    let rendered = rendered.as_ref().and_then(Value::as_str).map(str::to_owned);
    Ok(rendered.ok_or_else(|| {
        Diagnostic::error("the template does not give a string").at(&arguments.header)
    })?)
}

fn template(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let rendered = render(
        environment,
        "<template>",
        arguments.text("template").unwrap_or_default(),
        arguments,
        &["vars"],
    )?;
    Ok(Value::from_json(
        &json!({"id": hexadecimal::<Sha256>(rendered.as_bytes()), "rendered": rendered}),
    ))
}
