//! Where a chart comes from.

use std::path::Path;

use foldhash::HashMap;

use super::logins;
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt};
use crate::plan::SENSITIVE;

const NAMING: [&str; 13] = [
    "chart",
    "version",
    "repository",
    "repository_username",
    "repository_password",
    "repository_ca_file",
    "repository_cert_file",
    "repository_key_file",
    "pass_credentials",
    "devel",
    "verify",
    "keyring",
    "dependency_update",
];
/// A repository's settings as `helm_repository` and as Helm's list of repositories name them.
pub const REPOSITORY_KEYS: [(&str, &str); 5] = [
    ("username", "username"),
    ("password", "password"),
    ("ca_file", "caFile"),
    ("cert_file", "certFile"),
    ("key_file", "keyFile"),
];

/// A chart's name or path, with its version, its repository and their credentials.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Source {
    /// A path, a URL, or a name in the repository.
    pub chart: String,
    pub version: Option<String>,
    /// An entry of Helm's list of repositories. It has no `url` if there is no repository.
    pub repository: Json,
    /// A Docker configuration's `auths`.
    pub registries: Json,
    pub verify: bool,
    pub keyring: Option<String>,
    pub devel: bool,
    pub dependency_update: bool,
}

impl Source {
    pub fn of(
        environment: &Environment,
        arguments: &Arguments,
        settings: Option<&Arguments>,
        repositories: &HashMap<String, Arguments>,
    ) -> Option<Self> {
        if NAMING.iter().any(|name| arguments.get(name).is_unknown()) {
            return None;
        }
        let mut chart = arguments.text("chart")?.trim().to_owned();
        let mut place = arguments.setting("repository").map(str::to_owned);
        if place.is_none()
            && let Some((name, rest)) = chart.split_once('/')
            && repositories.contains_key(name)
            && !environment.exists(Path::new(&chart))
        {
            (place, chart) = (Some(name.to_owned()), rest.to_owned());
        }
        let declared = place.as_ref().and_then(|name| repositories.get(name));
        let setting = |name: &str| {
            arguments
                .setting(&format!("repository_{name}"))
                .or_else(|| declared?.setting(name))
                .map(str::to_owned)
        };
        let mut repository: Json =
            REPOSITORY_KEYS.iter().filter_map(|(name, key)| Some((*key, setting(name)?))).collect();
        let exists = |path: &str| environment.exists(Path::new(path));
        match declared.and_then(|it| it.text("url")).or(place.as_deref()) {
            Some(url) if url.contains("://") && !url.starts_with("oci://") => {
                // A folder that happens to have a chart's bare name is not the chart.
                let is_path = chart.contains('/') && exists(&chart);
                if !is_path {
                    repository["url"] = url.into()
                }
            }
            Some(prefix) if !chart.contains("://") => {
                let joined = format!("{}/{chart}", prefix.trim_end_matches('/'));
                // The provider ignores the repository of a chart that names its own.
                if prefix.starts_with("oci://") || !chart.contains('/') || exists(&joined) {
                    chart = joined;
                }
            }
            _ => {}
        }
        let logins = settings
            .iter()
            .flat_map(|it| [it.blocks("registry"), it.blocks("registries")])
            .flatten();
        let logins = logins
            .filter_map(|it| Some([it.text("url")?, it.text("username")?, it.text("password")?]));
        let own = repository["username"]
            .as_str()
            .map(|name| [chart.as_str(), name, repository["password"].text()]);
        let registries = logins::auths(logins.chain(own.filter(|_| chart.starts_with("oci://"))));
        Some(Self {
            version: arguments
                .setting("version")
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(str::to_owned),
            chart,
            repository,
            registries,
            verify: arguments.flag("verify"),
            keyring: arguments.setting("keyring").map(str::to_owned),
            devel: arguments.flag("devel"),
            dependency_update: arguments.flag("dependency_update"),
        })
    }

    pub fn is_local(&self, environment: &Environment) -> bool {
        self.repository["url"].is_null() && environment.exists(Path::new(&self.chart))
    }

    /// Whether `chart` is the address of an archive.
    pub fn is_url(&self) -> bool {
        self.chart.contains("://") && !self.chart.starts_with("oci://")
    }

    pub fn names(&self, chart: &str) -> bool {
        self.chart.rsplit('/').next() == Some(chart)
    }

    pub fn hide(&self, text: &str) -> String {
        self.repository["password"]
            .as_str()
            .map_or_else(|| text.to_owned(), |password| text.replace(password, SENSITIVE))
    }
}
