//! Where plugins may come from, by the CLI configuration.

use std::env::split_paths;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::{Captures, Regex};
use url::Url;

use crate::config::ProviderAddress;
use crate::download::{Result, Setting, cannot, cli_config, data_directory};
use crate::environment::Environment;

/// The file in which `init -plugin-dir` notes its folders.
const PLUGIN_PATH: &str = "plugin_path";

/// The settings of the CLI configuration that concern plugins.
#[derive(Default)]
pub struct Settings {
    pub cache: Option<PathBuf>,
    methods: Vec<Method>,
    /// No `provider_installation` block chose the methods.
    pub is_implied: bool,
    dev_overrides: Vec<(ProviderAddress, PathBuf)>,
}

/// A place that offers plugins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    FilesystemMirror(PathBuf),
    NetworkMirror(Url),
    /// The registry that a provider's address names.
    Direct,
    OciMirror,
}

struct Method {
    source: Source,
    include: Vec<String>,
    exclude: Vec<String>,
}

impl Settings {
    pub fn load(environment: &Environment) -> Result<Self> {
        let files = cli_config::files(environment);
        let files: Vec<_> = files.iter().map(|it| Setting::read(environment, it)).try_collect()?;
        let configured = || {
            let folder = files.iter().find_map(|file| file.text_of("plugin_cache_dir"))?;
            Some(expand_variables(environment, folder)).filter(|folder| !folder.is_empty())
        };
        let cache = environment.text_variable("TF_PLUGIN_CACHE_DIR").map(String::from);
        let cache = cache.or_else(configured).map(|folder| environment.path(folder));
        let mut settings = Self { cache, ..Self::default() };
        match files.iter().find_map(|file| file.all("provider_installation").next()) {
            Some(block) => {
                block.children.iter().try_for_each(|it| settings.add(environment, it))?
            }
            None => {
                let mirrors = implied_mirrors(environment).map(Source::FilesystemMirror);
                settings.methods = mirrors.chain([Source::Direct]).map(Method::for_all).collect();
                settings.is_implied = true;
            }
        }
        let noted = fs::read(environment.path(data_directory(environment).join(PLUGIN_PATH)));
        if let Some(folders) =
            noted.ok().and_then(|it| serde_json::from_slice::<Vec<String>>(&it).ok())
        {
            let mirrors = folders.iter().map(|it| Source::FilesystemMirror(environment.path(it)));
            settings.methods = mirrors.map(Method::for_all).collect();
        }
        Ok(settings)
    }

    fn add(&mut self, environment: &Environment, block: &Setting) -> Result<()> {
        let argument =
            |name| block.text_of(name).ok_or_else(|| block.error(&format!("needs `{name}`")));
        let source = match block.name.as_str() {
            "direct" => Source::Direct,
            "oci_mirror" => Source::OciMirror,
            "filesystem_mirror" => Source::FilesystemMirror(environment.path(argument("path")?)),
            "network_mirror" => {
                let url = Url::parse(argument("url")?).ok().filter(|url| url.scheme() == "https");
                Source::NetworkMirror(url.ok_or_else(|| block.error("needs an `https:` URL"))?)
            }
            "dev_overrides" => {
                for entry in &block.children {
                    let address =
                        entry.name.parse().map_err(|_| entry.error("is not a provider"))?;
                    let folder =
                        entry.text.as_ref().ok_or_else(|| entry.error("needs a folder"))?;
                    self.dev_overrides.push((address, environment.path(folder)));
                }
                return Ok(());
            }
            _ => {
                return Err(block.error("is not a way to install providers").hint(
                    "write `direct`, `filesystem_mirror`, `network_mirror` or `dev_overrides`",
                ));
            }
        };
        let patterns = |name| block.all(name).filter_map(|it| it.text.clone()).collect();
        self.methods.push(Method {
            source,
            include: patterns("include"),
            exclude: patterns("exclude"),
        });
        Ok(())
    }

    /// The folder with the user's own build of a provider.
    pub fn dev_override(&self, address: &ProviderAddress) -> Option<&Path> {
        self.dev_overrides.iter().find(|(it, _)| it == address).map(|(_, folder)| &**folder)
    }

    /// The sources that may be asked for a provider, each with the host under which it is asked.
    pub fn sources<'a>(&'a self, address: &'a ProviderAddress) -> Vec<(&'a Source, &'a str)> {
        let hosts = address.hosts();
        let matches = |patterns: &[String]| {
            let mut pairs = patterns.iter().cartesian_product(&hosts);
            pairs.any(|(pattern, host)| is_match(pattern, host, address))
        };
        let methods = self.methods.iter().filter(|Method { include, exclude, .. }| {
            (include.is_empty() || matches(include)) && !matches(exclude)
        });
        let pairs = methods.map(|method| &method.source).cartesian_product(hosts.iter().copied());
        pairs.filter(|(it, host)| **it != Source::Direct || *host == address.registry()).collect()
    }
}

/// Makes `folders` the only mirrors from now on. As in Terraform, an `init` with none undoes that.
pub fn set_plugin_directories(environment: &Environment, folders: &[String]) -> Result<()> {
    let directory = data_directory(environment);
    let path = environment.path(directory.join(PLUGIN_PATH));
    let outcome = match folders {
        [] if !path.exists() => Ok(()),
        [] => fs::remove_file(&path),
        _ => fs::create_dir_all(environment.path(directory))
            .and_then(|()| fs::write(&path, serde_json::json!(folders).to_string())),
    };
    outcome.map_err(|error| cannot("write", &path, &error))
}

impl Method {
    fn for_all(source: Source) -> Self {
        Self { source, include: vec![], exclude: vec![] }
    }
}

/// A pattern is an address in which any part may be `*`.
fn is_match(pattern: &str, host: &str, address: &ProviderAddress) -> bool {
    let written = pattern.split('/').collect_vec();
    let is_public = address.hosts().len() > 1;
    let parts = [host, &address.namespace, &address.type_name];
    let mut pairs = written.iter().rev().zip(parts.iter().rev());
    (written.len() == 3 || written.len() == 2 && is_public)
        && pairs.all(|(written, part)| *written == "*" || written.eq_ignore_ascii_case(part))
}

/// The folders that are mirrors unless a `provider_installation` block says otherwise.
fn implied_mirrors(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let variable = |name| environment.text_variable(name);
    let in_home = |path| environment.home().map(|home| home.join(path));
    let (roots, vendors): (Vec<PathBuf>, &[&str]) = if cfg!(windows) {
        (variable("APPDATA").map(PathBuf::from).into_iter().collect(), &["HashiCorp/Terraform"])
    } else if cfg!(target_os = "macos") {
        let own = in_home("Library/Application Support");
        (
            own.into_iter().chain(["/Library/Application Support".into()]).collect(),
            &["io.terraform"],
        )
    } else {
        let own = variable("XDG_DATA_HOME").map(PathBuf::from).or_else(|| in_home(".local/share"));
        let shared =
            split_paths(variable("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share"));
        (own.into_iter().chain(shared).collect(), &["terraform", "opentofu"])
    };
    let of_system = roots.into_iter().cartesian_product(vendors).map(|(root, it)| root.join(it));
    let folders = [environment.path("terraform.d")].into_iter();
    let folders = folders.chain(cli_config::user_directory(environment)).chain(of_system);
    folders.map(|folder| folder.join("plugins")).filter(|folder| folder.is_dir())
}

/// Replaces `$NAME` and `${NAME}`, which Terraform does in `plugin_cache_dir` alone.
fn expand_variables(environment: &Environment, text: &str) -> String {
    let value = |found: &Captures| {
        let (_, [name]) = found.extract();
        environment.text_variable(name).unwrap_or_default()
    };
    let variable = Regex::new(r"\$\{(\w+)\}|\$(\w+)");
    variable.map_or_else(|_| text.into(), |it| it.replace_all(text, value).into_owned())
}
