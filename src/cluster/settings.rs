//! Which cluster to use: the flags, else the provider block, else its `KUBE_*` variables.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use itertools::Itertools;
use regex::Regex;
use serde_json::json;

use super::Pins;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::environment::Environment;
use crate::object::{Json, JsonExt, PART_OF_LABEL, Path};
use crate::value::{Block, Content, Entry, Type, Value};

/// The provider's string arguments, each with its environment variable.
const ARGUMENTS: &[(&str, &str)] = &[
    ("config_path", "KUBE_CONFIG_PATH"),
    ("config_context", "KUBE_CTX"),
    ("config_context_cluster", "KUBE_CTX_CLUSTER"),
    ("config_context_auth_info", "KUBE_CTX_AUTH_INFO"),
    ("host", "KUBE_HOST"),
    ("insecure", "KUBE_INSECURE"),
    ("tls_server_name", "KUBE_TLS_SERVER_NAME"),
    ("proxy_url", "KUBE_PROXY_URL"),
    ("cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA"),
    ("client_certificate", "KUBE_CLIENT_CERT_DATA"),
    ("client_key", "KUBE_CLIENT_KEY_DATA"),
    ("token", "KUBE_TOKEN"),
    ("username", "KUBE_USER"),
    ("password", "KUBE_PASSWORD"),
    ("load_config_file", "KUBE_LOAD_CONFIG_FILE"),
];

/// Arguments that are accepted, but do not affect the connection.
const OTHER_ARGUMENTS: &[&str] = &["experiments", "apply_retry_count", "in_cluster", "lazy_load"];

/// The settings that select a cluster besides the provider block: `--kubeconfig`, `--context` and
/// variables.
#[derive(Clone)]
pub struct ClusterOverrides {
    pub environment: Environment,
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    /// The directory that `--kubeconfig` and `KUBECONFIG` are relative to, regardless of `--chdir`.
    pub launched_in: PathBuf,
    pub pins: Rc<Pins>,
}

impl ClusterOverrides {
    pub fn new(environment: Environment, launched_in: PathBuf) -> Self {
        Self { environment, kubeconfig: None, context: None, launched_in, pins: Rc::default() }
    }

    /// A copy without `--kubeconfig` and `--context`.
    pub fn without_flags(&self) -> Self {
        Self::new(self.environment.clone(), self.launched_in.clone())
    }

    pub fn is_given(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }
}

/// The patterns of `ignore_labels` and `ignore_annotations`, each with the map of `metadata` that
/// it is for.
#[derive(Clone, Default)]
pub struct IgnoredKeys(Vec<(String, Regex)>);

impl IgnoredKeys {
    /// The matching keys that `live` has and `written` lacks.
    pub fn find(&self, live: &Json, written: &Json) -> Vec<Path> {
        let matches = self.0.iter().flat_map(|(map, pattern)| {
            let keys = live["metadata"][map].as_object().into_iter().flat_map(|keys| keys.keys());
            keys.filter(|key| pattern.is_match(key) && *key != PART_OF_LABEL)
                .map(|key| Path::of(&["metadata", map, key]))
        });
        matches.filter(|path| path.find(written).is_none()).collect()
    }
}

/// The connection settings of one provider block.
#[derive(Clone, Default)]
pub struct ConnectionSettings {
    arguments: BTreeMap<&'static str, String>,
    pub(super) config_paths: Vec<PathBuf>,
    /// The `exec` block, in kubeconfig form.
    pub(super) exec: Option<Json>,
    /// The span of an empty `host` or `config_path`.
    pub(super) blank: Option<Span>,
    /// The first setting that is not known yet.
    pub unknown: Option<Span>,
    pub span: Option<Span>,
    pub ignored_keys: IgnoredKeys,
}

impl ConnectionSettings {
    pub fn from_block(block: &Block) -> Result<Self, Diagnostics> {
        let mut settings = Self { span: Some(block.span.clone()), ..Self::default() };
        let problems = block.entries.iter().filter_map(|entry| settings.read(entry).err());
        problems.collect::<Diagnostics>().into_result(settings)
    }

    fn read(&mut self, entry: &Entry) -> Result<(), Diagnostic> {
        let name = entry.name.as_str();
        let (value, span) = match &entry.content {
            Content::Value(value, span) => (value.clone(), span),
            Content::Block(block) => (block.to_value(), &block.span),
            Content::UnknownBlocks(block) => (Value::unknown(), &block.span),
        };
        let convert = |ty: Type| {
            let converted = value.convert(&ty).map(|value| value.to_json());
            converted.map_err(|why| {
                Diagnostic::error(format!("invalid value for `{name}`: {why}")).at(span)
            })
        };
        match (name, ARGUMENTS.iter().find(|(known, _)| *known == name)) {
            _ if OTHER_ARGUMENTS.contains(&name) => return Ok(()),
            (_, Some((name, _))) => match convert(Type::String)?.as_str() {
                Some("") if ["host", "config_path"].contains(name) => {
                    self.blank = Some(span.clone())
                }
                Some("") | None => {}
                Some(text) => drop(self.arguments.insert(name, text.to_owned())),
            },
            ("config_paths", _) => {
                let paths = convert(Type::List(Type::String.into()))?;
                let paths = paths.items().iter().map(Json::text).filter(|path| !path.is_empty());
                self.config_paths = paths.map(PathBuf::from).collect();
            }
            ("ignore_labels" | "ignore_annotations", _) => {
                for pattern in convert(Type::List(Type::String.into()))?
                    .items()
                    .iter()
                    .filter_map(Json::as_str)
                {
                    let invalid = |_| {
                        Diagnostic::error(format!("`{pattern}` is not a regular expression"))
                            .at(span)
                    };
                    self.ignored_keys.0.push((
                        name.trim_start_matches("ignore_").to_owned(),
                        Regex::new(pattern).map_err(invalid)?,
                    ));
                }
            }
            ("exec", _) => self.exec = exec_plugin(&value.to_json()),
            _ => {
                let known = ARGUMENTS.iter().map(|(name, _)| name).chain(OTHER_ARGUMENTS);
                return Err(Diagnostic::error(format!(
                    "the Kubernetes provider has no argument `{name}`"
                ))
                .at(&entry.name_span)
                .suggest(
                    name,
                    known.chain(&["config_paths", "exec", "ignore_labels", "ignore_annotations"]),
                ));
            }
        }
        if value.contains_unknown() {
            self.unknown.get_or_insert_with(|| span.clone());
        }
        Ok(())
    }

    /// Fills unset arguments from the environment. A variable never selects another cluster than
    /// the block names.
    pub(super) fn with_environment(mut self, environment: &Environment) -> Self {
        let variable = |name| environment.text_variable(name).map(str::to_owned);
        let names_files = self.get("config_path").is_some() || !self.config_paths.is_empty();
        let names_cluster = names_files || self.get("config_context").is_some();
        for (argument, name) in ARGUMENTS {
            let is_overruled = (*argument == "host" && names_cluster)
                || (*argument == "config_path" && names_files);
            if let Some(text) = variable(*name).filter(|_| !is_overruled) {
                self.arguments.entry(argument).or_insert(text);
            }
        }
        if let Some(path) = self.get("config_path") {
            self.config_paths = vec![path.into()];
        } else if let Some(paths) = variable("KUBE_CONFIG_PATHS").filter(|_| !names_files) {
            let paths = std::env::split_paths(&paths);
            self.config_paths = paths.filter(|path| !path.as_os_str().is_empty()).collect();
        }
        self
    }

    /// Lists the settings that select the cluster, without credentials.
    pub fn describe(&self) -> String {
        let choosing = ["host", "config_path", "config_context", "config_context_cluster"];
        let settings =
            choosing.into_iter().filter_map(|name| Some(format!("{name} = {:?}", self.get(name)?)));
        settings.chain(self.config_paths.iter().map(|path| path.display().to_string())).join(", ")
    }

    /// Whether the block has whole credentials of its own.
    pub(super) fn names_user(&self) -> bool {
        let has = |argument| self.get(argument).is_some();
        self.exec.is_some()
            || has("token")
            || has("username")
            || has("client_certificate") && has("client_key")
    }

    pub(super) fn get(&self, argument: &str) -> Option<&str> {
        self.arguments.get(argument).map(String::as_str)
    }
}

fn exec_plugin(written: &Json) -> Option<Json> {
    // JSON and Terraform 0.11 may write the block as a list of one.
    let exec = written.get(0).unwrap_or(written);
    let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let variables = exec["env"].as_object().into_iter().flatten().filter(|(_, it)| !it.is_null());
    exec.is_object().then(|| {
        json!({
            "apiVersion": exec["api_version"].text(),
            "command": exec["command"].text(),
            "args": exec["args"].items().iter().map(text).collect::<Vec<_>>(),
            "env": variables.map(|(name, value)| json!({"name": name, "value": text(value)})).collect::<Vec<_>>(),
        })
    })
}
