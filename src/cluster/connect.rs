//! Chooses a cluster and a user from the settings. A broken setting is an error, never a fall-back.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::endpoint::{Choice, Endpoint};
use super::kubeconfig::Kubeconfig;
use super::overlay::overlay;
use super::{ClusterOverrides, ConnectionSettings};
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::object::JsonExt;

/// Where the kubelet mounts a pod's credentials.
const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

impl ConnectionSettings {
    pub async fn resolve(&self, overrides: &ClusterOverrides) -> Result<Endpoint, Diagnostic> {
        let ClusterOverrides { environment, pins, .. } = overrides;
        let place = |problem: Diagnostic| match &self.span {
            Some(span) if !overrides.is_given() => problem.or_at(span),
            _ => problem,
        };
        let choice = self.clone().with_environment(environment).choose(overrides).map_err(place)?;
        Endpoint::new(environment, choice, pins).await.map_err(|error| {
            let error = Diagnostic::error(format!("invalid cluster settings: {error:#}"));
            place(error.hint("correct that in the provider block or the kubeconfig"))
        })
    }

    fn choose(&self, overrides: &ClusterOverrides) -> Result<Choice, Diagnostic> {
        let environment = &overrides.environment;
        let block = if overrides.is_given() { &Self::default() } else { self };
        let named = self.named_files(overrides)?;
        let is_ambient = named.is_none() && !overrides.is_given();
        let files = named.unwrap_or_else(|| self.ambient_files(overrides));
        let (found, missing): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| environment.path(file).exists());
        let kubeconfig = read_once(overrides, found.clone())?;
        // The block's context belongs to the block's kubeconfig, which `--kubeconfig` replaces.
        let applies = |name: &&str| {
            overrides.kubeconfig.is_none() || kubeconfig.entry("context", name).is_ok()
        };
        let named = overrides.context.as_deref().or(self.get("config_context").filter(applies));
        let context = named.or(kubeconfig.current_context()).filter(|name| !name.is_empty());
        let names_cluster = context.or(block.get("config_context_cluster")).is_some();

        let mut choice = match in_cluster(environment).filter(|_| is_ambient && !names_cluster) {
            Some(choice) => choice,
            // Like kubectl, skip the files that are missing, unless all are.
            None if found.is_empty() && !missing.is_empty() => {
                block.select(&read_once(overrides, missing)?, context)?
            }
            None if found.is_empty() && is_ambient => {
                return Err(not_configured(self.ignores_kubeconfig()));
            }
            None => block.select(&kubeconfig, context)?,
        };
        overlay(block, environment, &mut choice)?;
        if choice.cluster["server"].text().is_empty() {
            let problem = match names_cluster {
                true => "the kubeconfig's cluster has no `server`",
                false => "the kubeconfig has no current context",
            };
            return Err(Diagnostic::error(problem).hint("pass --context NAME"));
        }
        Ok(choice)
    }

    /// The cluster and the user of a context, or those that the block names instead.
    fn select(&self, kubeconfig: &Kubeconfig, name: Option<&str>) -> Result<Choice, Diagnostic> {
        let entry =
            |kind, name: Option<&str>| name.map_or(Ok(json!({})), |it| kubeconfig.entry(kind, it));
        let context = entry("context", name)?;
        let cluster =
            entry("cluster", self.get("config_context_cluster").or(context["cluster"].as_str()))?;
        let user = self.get("config_context_auth_info").or(context["user"].as_str());
        // Over plain HTTP no user is needed, so kubectl does not miss one.
        let is_needed = cluster["server"].text().starts_with("https:") && !self.names_user()
            || self.get("config_context_auth_info").is_some();
        Ok(Choice {
            context: name.map(str::to_owned),
            cluster,
            user: entry("user", user)
                .or_else(|error| if is_needed { Err(error) } else { Ok(json!({})) })?,
            origin: user.and_then(|user| kubeconfig.origin_of(user)),
        })
    }

    /// The kubeconfig files that a flag or the block names. With a `host`, that may be none at all.
    fn named_files(
        &self,
        overrides: &ClusterOverrides,
    ) -> Result<Option<Vec<PathBuf>>, Diagnostic> {
        let environment = &overrides.environment;
        if let Some(file) = &overrides.kubeconfig {
            return Ok(Some(vec![overrides.launched_in.join(expand_home(environment, file))]));
        }
        let has_host = self.get("host").is_some() && !overrides.is_given();
        if has_host || !self.config_paths.is_empty() {
            return Ok(Some(
                self.config_paths.iter().map(|it| expand_home(environment, it)).collect(),
            ));
        }
        match self.blank.as_ref().filter(|_| !overrides.is_given()) {
            Some(span) => Err(Diagnostic::error("the provider block names no cluster")
                .label(span, "this is empty")
                .hint("give it a value, or remove it to use your kubeconfig")),
            None => Ok(None),
        }
    }

    fn ignores_kubeconfig(&self) -> bool {
        self.get("load_config_file") == Some("false")
    }

    /// The files that kubectl would read.
    fn ambient_files(&self, overrides: &ClusterOverrides) -> Vec<PathBuf> {
        let environment = &overrides.environment;
        if self.ignores_kubeconfig() && !overrides.is_given() {
            return vec![];
        }
        if let Some(list) = environment.variable("KUBECONFIG").filter(|list| !list.is_empty()) {
            let files = std::env::split_paths(list).filter(|file| !file.as_os_str().is_empty());
            return files
                .map(|it| overrides.launched_in.join(expand_home(environment, &it)))
                .collect();
        }
        let default = expand_home(environment, Path::new("~/.kube/config"));
        let is_needed = overrides.is_given() || self.get("config_context").is_some();
        Vec::from_iter((is_needed || default.symlink_metadata().is_ok()).then_some(default))
    }
}

/// The cluster of the pod that this runs in, with the pod's service account.
fn in_cluster(environment: &Environment) -> Option<Choice> {
    let host = environment.text_variable("KUBERNETES_SERVICE_HOST")?;
    let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
    let server = match environment.text_variable("KUBERNETES_SERVICE_PORT")? {
        "443" => format!("https://{host}"),
        port => format!("https://{host}:{port}"),
    };
    let [token, authority] = ["token", "ca.crt"].map(|name| Path::new(SERVICE_ACCOUNT).join(name));
    token.is_file().then(|| Choice {
        context: None,
        cluster: json!({"server": server, "certificate-authority": authority}),
        user: json!({"tokenFile": token}),
        origin: None,
    })
}

fn not_configured(ignores_kubeconfig: bool) -> Diagnostic {
    let cause = match ignores_kubeconfig {
        true => "there is no `host`, and `load_config_file` or KUBE_LOAD_CONFIG_FILE is false",
        false => "there is no provider setting, no KUBECONFIG and no ~/.kube/config",
    };
    Diagnostic::error("no cluster is configured")
        .note(cause)
        .hint("pass --kubeconfig FILE, or set `config_path` in the `provider \"kubernetes\"` block")
}

fn read_once(overrides: &ClusterOverrides, files: Vec<PathBuf>) -> Result<Kubeconfig, Diagnostic> {
    let mut pinned = overrides.pins.kubeconfigs.borrow_mut();
    if let Some(kubeconfig) = pinned.get(&files) {
        return Ok(kubeconfig.clone());
    }
    let kubeconfig = Kubeconfig::read(&overrides.environment, &files)?;
    Ok(pinned.entry(files).or_insert(kubeconfig).clone())
}

fn expand_home(environment: &Environment, path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), environment.home()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
