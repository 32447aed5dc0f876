//! Parses the `source` argument of a `module` block.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::git::Repository;
use super::registry_address::RegistryAddress;
use crate::diagnostic::Diagnostic;
use crate::download::{Result, redact, split_method};

/// Hosts whose `host/owner/repository` stands for a git repository.
const GIT_HOSTS: [&str; 2] = ["github.com", "bitbucket.org"];

/// A parsed module source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub location: Location,
    /// The path after `//`.
    pub subdirectory: String,
}

/// Where a module comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Local(PathBuf),
    Registry(RegistryAddress),
    Package(Package),
}

/// Files that are downloaded as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Package {
    Git(Repository),
    /// An archive, or a page that points to another package.
    Web(Url),
}

impl Address {
    pub fn parse(source: &str) -> Result<Self> {
        if let Some(path) = local(source) {
            return Ok(Self { location: Location::Local(path), subdirectory: String::new() });
        }
        let (package, subdirectory) = split_subdirectory(source);
        if let Some(module) =
            RegistryAddress::parse(&package).filter(|m| !GIT_HOSTS.contains(&&*m.host))
        {
            return Ok(Self { location: Location::Registry(module), subdirectory });
        }
        let (package, subdirectory) = Package::parse(source)?;
        Ok(Self { location: Location::Package(package), subdirectory })
    }
}

impl Package {
    /// Returns the package, and the subdirectory in it.
    pub fn parse(source: &str) -> Result<(Self, String)> {
        let (method, source) = split_method(source);
        let (text, subdirectory) = split_subdirectory(source);
        if let Some(method) = unsupported_method(method, &text) {
            return Err(unsupported(method));
        }
        let (url, subdirectory, is_git) = match (shorthand(&text), method) {
            (Some((url, inner)), _) => (url, join(&inner, &subdirectory), true),
            _ if text.contains("://") => (text, subdirectory, false),
            (None, Some("git")) if Path::new(&text).is_absolute() => {
                (format!("file://{text}"), subdirectory, true)
            }
            _ => return Err(unrecognised(&text)),
        };
        let url = Url::parse(&url).map_err(|error| {
            Diagnostic::error(format!("this source is not a valid URL: {error}"))
                .hint("in a password, write `/`, `?` and `#` as `%2F`, `%3F` and `%23`")
                .hint("after `ssh://user@host` comes a `/`, and not a `:`")
        })?;
        let package = match method.unwrap_or(if is_git { "git" } else { url.scheme() }) {
            "git" => Self::Git(Repository::new(url)?),
            "http" | "https" if url.scheme().starts_with("http") => Self::Web(url),
            "ssh" => return Err(unsupported("ssh").hint("for a repository, put `git::` before it")),
            other => return Err(unsupported(other)),
        };
        Ok((package, subdirectory))
    }

    /// Parses the location that a page or a registry points to, which may be relative to its URL.
    pub fn named_by(page: &Url, pointer: &str) -> Result<(Self, String)> {
        let is_relative = ["/", "./", "../"].iter().any(|start| pointer.starts_with(start));
        let absolute = is_relative.then(|| page.join(pointer).ok()).flatten();
        let pointer = absolute.as_ref().map_or(pointer, Url::as_str);
        Self::parse(pointer).map_err(|error| {
            error.note(format!("{} points to {}", redact::url(page), redact::source(pointer)))
        })
    }

    /// A cache key for the package, without credentials.
    pub fn identity(&self) -> String {
        match self {
            Self::Git(Repository { url, reference }) => {
                format!("git::{} {}", redact::anonymous(url), reference.as_deref().unwrap_or(""))
            }
            Self::Web(url) => redact::anonymous(url).into(),
        }
    }

    /// A short name, for the package's folder.
    pub fn name(&self) -> &str {
        let (Self::Git(Repository { url, .. }) | Self::Web(url)) = self;
        let file = url.path().rsplit('/').find(|segment| !segment.is_empty()).unwrap_or_default();
        file.split('.').next().unwrap_or(file)
    }
}

fn local(source: &str) -> Option<PathBuf> {
    let path = source.replace('\\', "/");
    if matches!(path.split('/').next(), Some("." | "..")) || Path::new(source).is_absolute() {
        return Some(path.into());
    }
    let url = Url::parse(source.strip_prefix("file::").unwrap_or(source)).ok()?;
    url.to_file_path().ok().filter(|_| url.scheme() == "file")
}

/// `url//subdirectory?query` is `url?query` and `subdirectory`.
fn split_subdirectory(source: &str) -> (String, String) {
    let (path, query) = source.split_at(source.find('?').unwrap_or(source.len()));
    let (scheme, path) = path.split_at(path.find("://").map_or(0, |colon| colon + 3));
    let (package, subdirectory) = path.split_once("//").unwrap_or((path, ""));
    (format!("{scheme}{package}{query}"), subdirectory.into())
}

/// The URL that `github.com/a/b/c` or `git@host:a/b` stands for, and the subdirectory in it.
fn shorthand(text: &str) -> Option<(String, String)> {
    static SCP: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^([\w.-]+@[\w.-]+):/?(.+)$").ok());
    if let Some((_, [login, path])) = SCP.as_ref()?.captures(text).map(|parts| parts.extract()) {
        return Some((format!("ssh://{login}/{path}"), String::new()));
    }
    let (path, query) = text.split_at(text.find('?').unwrap_or(text.len()));
    let mut parts = path.splitn(4, '/');
    let host = parts.next().filter(|host| GIT_HOSTS.contains(host))?;
    let (owner, name) = (parts.next()?, parts.next().filter(|name| !name.is_empty())?);
    let name = name.strip_suffix(".git").unwrap_or(name);
    Some((format!("https://{host}/{owner}/{name}.git{query}"), parts.next().unwrap_or("").into()))
}

fn join(outer: &str, inner: &str) -> String {
    format!("{outer}/{inner}").trim_matches('/').into()
}

/// The name of an unsupported method. Terraform treats two hosts as buckets if there is no scheme.
fn unsupported_method<'a>(method: Option<&'a str>, text: &str) -> Option<&'a str> {
    let host = text.split('/').next().unwrap_or(text);
    match method {
        Some("git" | "http" | "https") => None,
        Some(other) => Some(other),
        None if host.ends_with(".amazonaws.com") => Some("s3"),
        None => host.ends_with(".googleapis.com").then_some("gcs"),
    }
}

fn unsupported(method: &str) -> Diagnostic {
    Diagnostic::error(format!("`{method}` module sources are not supported"))
        .note("a source is a local path, a git repository, an HTTP(S) URL or a registry address")
        .hint("copy the module into this directory and use `./its/path`")
}

fn unrecognised(text: &str) -> Diagnostic {
    let error = Diagnostic::error("this is not a module source");
    let is_path = !text.is_empty() && !text.contains([':', '@', '?']);
    let path = if is_path { text } else { "modules/name" };
    error
        .hint(format!("a local path starts with `./` or `../`, as in `./{path}`"))
        .hint("a repository is `git::https://host/path.git`")
        .hint("a registry address is `namespace/name/provider`")
}
