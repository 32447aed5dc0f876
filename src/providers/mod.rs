//! The providers that hullform has built in, and the host of all others. Each module is one, and
//! implements the traits of `provider`. Nothing here knows of the engine.

mod builtin;
mod helm;
mod hullform;
mod kubectl;
mod kubernetes;
mod plugin;

use std::rc::Rc;

use crate::backend::{ClusterOptions, Clusters};
use crate::config::ProviderAddress;
use crate::provider::{Provider, Registry};

const NATIVE: &[&str] = &[
    "external",
    "helm",
    "hullform",
    "kubectl",
    "kubernetes",
    "local",
    "null",
    "random",
    "template",
    "terraform",
    "time",
    "tls",
];

/// The providers for one run. No cluster is reached until a step needs it.
///
/// With `validates`, decoding a plugin's block has the plugin check it too. A plan does that later.
pub fn registry(options: ClusterOptions, validates: bool) -> Registry {
    let environment = options.environment.clone();
    let clusters = Rc::new(Clusters::new(options));
    let shared = kubernetes::Shared::new(clusters.clone());
    let providers: Vec<Box<dyn Provider>> = vec![
        Box::new(kubernetes::Kubernetes::new(shared.clone(), environment.clone())),
        Box::new(helm::Helm::new(shared.clone(), environment.clone())),
        Box::new(kubectl::Kubectl::new(shared, environment.clone())),
        Box::new(builtin::Builtin::new(environment.clone())),
        Box::new(hullform::Hullform { backend: clusters.clone() }),
    ];
    let plugins = Rc::new(plugin::Plugins::new(environment.clone(), validates));
    Registry::new(environment, clusters, providers).with_plugins(plugins)
}

/// Whether hullform itself serves a provider's usual types, whoever publishes it.
pub fn is_native(address: &ProviderAddress) -> bool {
    NATIVE.contains(&address.type_name.as_str())
}
