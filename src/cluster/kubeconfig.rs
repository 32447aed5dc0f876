//! Reads and merges kubeconfig files, by the rules of client-go.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde_json::json;
use serde_saphyr::options::DuplicateKeyPolicy;

use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::object::{Json, JsonExt};
use crate::syntax::decode;

const LARGEST_FILE: u64 = 16 << 20;
/// The fields that name a file, relative to the kubeconfig.
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];
/// The fields that are not text.
const SWITCHES: [&str; 3] =
    ["insecure-skip-tls-verify", "disable-compression", "provideClusterInfo"];

/// The documents of some kubeconfig files. The first one that has a setting or an entry wins.
#[derive(Clone, Debug, Default)]
pub struct Kubeconfig(Vec<(PathBuf, Json)>);

/// The file that a user's entry is in, and its name there.
#[derive(Clone, Debug)]
pub struct UserOrigin {
    file: PathBuf,
    name: String,
}

impl Kubeconfig {
    pub fn read(environment: &Environment, files: &[PathBuf]) -> Result<Self, Diagnostic> {
        let mut merged = Self::default();
        for file in files {
            let documents = documents(environment, file)?.into_iter().map(tidied);
            merged.0.extend(documents.map(|document| (environment.path(file), document)));
        }
        Ok(merged)
    }

    pub fn current_context(&self) -> Option<&str> {
        self.0.iter().find_map(|(_, document)| document["current-context"].as_str())
    }

    /// Each context, cluster or user, with its file.
    fn entries(&self, kind: &str) -> impl Iterator<Item = (&Path, &Json)> {
        self.0.iter().flat_map(move |(file, document)| {
            document[format!("{kind}s")].items().iter().map(|entry| (file.as_path(), entry))
        })
    }

    /// The context, cluster or user called `name`, with its paths made absolute.
    pub fn entry(&self, kind: &str, name: &str) -> Result<Json, Diagnostic> {
        let Some((file, entry)) = self.entries(kind).find(|(_, entry)| entry["name"] == name)
        else {
            let known: Vec<_> = self.entries(kind).map(|(_, entry)| entry["name"].text()).collect();
            let missing = Diagnostic::error(format!("the kubeconfig has no {kind} `{name}`"));
            let listed = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(missing.note(format!("its {kind}s: {listed}")).suggest(name, known));
        };
        let mut entry = entry.get(kind).filter(|it| it.is_object()).cloned().unwrap_or(json!({}));
        let is_path = entry["exec"]["command"].text().contains(std::path::is_separator);
        for field in FILES.into_iter().chain(is_path.then_some("exec/command")) {
            if let Some(Json::String(path)) = entry.pointer_mut(&format!("/{field}")) {
                *path = file.with_file_name("").join(&*path).to_string_lossy().into_owned();
            }
        }
        Ok(entry)
    }

    pub fn origin_of(&self, user: &str) -> Option<UserOrigin> {
        let (file, _) = self.entries("user").find(|(_, entry)| entry["name"] == user)?;
        Some(UserOrigin { file: file.to_owned(), name: user.to_owned() })
    }
}

impl UserOrigin {
    /// The user's entry as it is now.
    pub fn read(&self, environment: &Environment) -> Option<Json> {
        let file = Kubeconfig::read(environment, std::slice::from_ref(&self.file)).ok()?;
        file.entry("user", &self.name).ok()
    }

    /// Replaces the settings of the user's `auth-provider`. The file changes in one step, and as
    /// under kubectl it loses its comments.
    pub fn store(&self, environment: &Environment, settings: Json) -> anyhow::Result<()> {
        let documents = documents(environment, &self.file);
        let mut documents = documents.map_err(|error| anyhow::anyhow!(error.message.clone()))?;
        let lists = documents.iter_mut().filter_map(|it| it.get_mut("users")?.as_array_mut());
        let user = lists.flatten().find(|user| user["name"] == *self.name);
        match user.and_then(|user| user.pointer_mut("/user/auth-provider/config")) {
            Some(stored) => *stored = settings,
            None => anyhow::bail!("the user `{}` is no longer there", self.name),
        }
        let file = self.file.canonicalize()?;
        let mut draft = tempfile::NamedTempFile::new_in(file.with_file_name(""))?;
        draft.write_all(serde_saphyr::to_string_multiple(&documents)?.as_bytes())?;
        draft.as_file().set_permissions(file.metadata()?.permissions())?;
        draft.persist(file)?;
        Ok(())
    }
}

fn documents(environment: &Environment, file: &Path) -> Result<Vec<Json>, Diagnostic> {
    let read = || {
        let text = read_text(environment, file)?;
        let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins };
        let documents: Vec<Json> = serde_saphyr::from_multiple_with_options(&text, options)?;
        anyhow::ensure!(documents.iter().all(Json::is_object), "it is not a YAML mapping");
        Ok(documents)
    };
    read().map_err(|error: anyhow::Error| {
        // The parser's later lines quote the file, including its credentials.
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        Diagnostic::error(format!("cannot read the kubeconfig {}: {cause}", file.display()))
    })
}

/// Reads a file of credentials. It is no part of a saved plan, and `--watch` does not follow it.
pub fn read_text(environment: &Environment, file: &Path) -> anyhow::Result<String> {
    let mut bytes = vec![];
    File::open(environment.path(file))?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    Ok(decode(&bytes)?)
}

/// Drops the fields that are null or empty, which Go cannot tell from absent ones, and makes text
/// of what YAML took for a number or a boolean.
fn tidied(json: Json) -> Json {
    match json {
        Json::Object(fields) => (fields.into_iter())
            .filter(|(_, value)| !value.is_null() && value != "")
            .map(|(name, value)| match name == "extension" || SWITCHES.contains(&&*name) {
                true => (name, value),
                false => (name, tidied(value)),
            })
            .collect(),
        Json::Array(items) => items.into_iter().map(tidied).collect(),
        Json::Number(_) | Json::Bool(_) => json.to_string().into(),
        other => other,
    }
}
