//! Terraform's backend settings. hullform uses them only to distinguish environments.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use sha2::Sha256;

use super::blocks::{Reader, as_attribute};
use super::connection_string::database;
use super::files::is_json;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::environment::Environment;
use crate::eval::constant;
use crate::object::{Json, hexadecimal};
use crate::syntax::{self, Expr};
use crate::value::Value;

/// A setting whose name has one of these is left out. Format 1 fixes the list.
const CREDENTIAL_WORDS: &[&str] = &[
    "access_key",
    "certificate",
    "conn_str",
    "credential",
    "encryption",
    "customer_key",
    "password",
    "private",
    "secret",
    "token",
];
/// Credentials that those words miss.
const MORE_CREDENTIALS: &[&str] = &["client_key", "exec", "headers", "http_auth"];
/// The name under which what is left of a `conn_str` counts.
const DATABASE: &str = "database";

/// The `backend` or `cloud` block of a `terraform` block.
pub struct BackendBlock {
    settings: Expr,
    /// The settings as JSON without credentials, or empty if they hold a reference. Format 1 stored
    /// a digest of this very text.
    pub fixed: String,
}

impl BackendBlock {
    pub fn read(mut reader: Reader) -> Option<Self> {
        let block = ["backend", "cloud"].into_iter().flat_map(|kind| reader.blocks(kind)).next()?;
        let settings = as_attribute(block).value;
        let fixed = constant(reader.environment, &settings).map_or_else(
            |_| String::new(),
            |value| without_credentials(value.to_json()).to_string(),
        );
        Some(Self { settings, fixed })
    }

    /// What chooses a state and is not in `fixed`, as JSON. `evaluate` resolves the references.
    pub fn rest(&self, evaluate: impl FnOnce(&Expr) -> Value) -> Option<String> {
        let mut settings = choosing_a_state(&evaluate(&self.settings));
        settings.retain(|key, _| self.fixed.is_empty() || key.rsplit('.').next() == Some(DATABASE));
        (!settings.is_empty()).then(|| Json::from_iter(settings).to_string())
    }
}

/// A digest of the values of `-backend-config`, each a `key=value` or a file of settings. As in
/// Terraform the last value of a key wins; the order matters in no other way.
pub fn backend_config_digest(
    environment: &Environment,
    values: &[String],
    warnings: &mut Diagnostics,
) -> String {
    let mut settings = BTreeMap::new();
    for value in values.iter().filter(|value| !value.is_empty()) {
        let given = match value.split_once('=') {
            Some((key, value)) => Json::from_iter([(key.trim(), value)]),
            None => read_file(environment, Path::new(value)).unwrap_or_else(|| {
                // The cause could quote a line with a credential.
                let warning =
                    Diagnostic::warning(format!("cannot read backend settings from {value}"));
                warnings.push(
                    warning.hint("name a file of `key = \"value\"` lines, or pass key=value"),
                );
                let name = hexadecimal::<Sha256>(value.as_bytes());
                Json::from_iter([(name, "unreadable")])
            }),
        };
        settings.extend(choosing_a_state(&Value::from_json(&given)));
    }
    hexadecimal::<Sha256>(Json::from_iter(settings).to_string().as_bytes())
}

fn read_file(environment: &Environment, path: &Path) -> Option<Json> {
    let source = syntax::read_file(&environment.unrecorded(), path).ok()?;
    let body =
        if is_json(path) { syntax::parse_json_values(&source) } else { syntax::parse(&source) }
            .ok()?
            .body;
    let settings = body.attributes.into_iter().chain(body.blocks.into_iter().map(as_attribute));
    settings
        .map(|it| Some((it.name.text, constant(environment, &it.value).ok()?.to_json())))
        .collect()
}

/// The settings as text by their dotted names, without anything that is or may hold a credential.
fn choosing_a_state(settings: &Value) -> BTreeMap<String, String> {
    let mut chosen = BTreeMap::new();
    for (key, value) in settings.attributes().into_iter().flatten() {
        if let ("conn_str", Some(connection)) = (key.as_str(), value.as_str()) {
            chosen.insert(DATABASE.to_owned(), database(connection));
        } else if is_credential(key)
            || MORE_CREDENTIALS.contains(&key.as_str())
            || value.is_sensitive()
        {
            continue;
        } else if value.attributes().is_some() {
            let inner = choosing_a_state(value).into_iter();
            chosen.extend(inner.map(|(name, text)| (format!("{key}.{name}"), text)));
        } else if !value.contains_sensitive() {
            chosen.insert(key.clone(), without_logins(&value.to_json()));
        }
    }
    chosen
}

/// A setting as text, since the command line has only strings. A URL loses its user and password.
fn without_logins(setting: &Json) -> String {
    match setting {
        Json::Array(items) => items.iter().map(without_logins).join(","),
        Json::String(text) => match text.split_once("://") {
            Some((scheme, rest)) => {
                let place = rest.rsplit('@').next().unwrap_or_default();
                let parts = place.split(['?', '&']).filter(|part| {
                    part.split_once('=').is_none_or(|(key, _)| !is_credential(key) && key != "sig")
                });
                format!("{scheme}://{}", parts.format("&"))
            }
            None => text.clone(),
        },
        other => without_credentials(other.clone()).to_string(),
    }
}

fn is_credential(key: &str) -> bool {
    key != "secret_suffix" && CREDENTIAL_WORDS.iter().any(|word| key.contains(word))
}

/// Removes credentials, since a digest of the settings is stored where anyone can test guesses
/// against it.
fn without_credentials(mut settings: Json) -> Json {
    if let Json::Object(fields) = &mut settings {
        fields.retain(|key, _| !is_credential(key));
        fields.values_mut().for_each(|value| *value = without_credentials(value.take()));
    }
    settings
}
