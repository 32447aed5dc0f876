//! Lays a provider block's arguments over the cluster and the user of a kubeconfig.

use base64::prelude::*;
use serde_json::json;

use super::ConnectionSettings;
use super::endpoint::Choice;
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::network::is_loopback;
use crate::object::{Json, JsonExt};

pub fn overlay(
    block: &ConnectionSettings,
    environment: &Environment,
    choice: &mut Choice,
) -> Result<(), Diagnostic> {
    let plain = |argument| block.get(argument).map(Json::from);
    let pem = |argument| block.get(argument).map(|text| Json::from(BASE64_STANDARD.encode(text)));
    let insecure = block.get("insecure").map(switch).transpose()?;
    let mut exec = block.exec.clone();
    if let Some(exec) =
        exec.as_mut().filter(|it| it["command"].text().contains(std::path::is_separator))
    {
        exec["command"] = environment.path(exec["command"].text()).to_string_lossy().into();
    }
    // Mixing two identities would let the server pick the one that the block did not name.
    if block.names_user() {
        (choice.user, choice.origin) = (json!({}), None);
    }
    set(
        &mut choice.user,
        [
            ("client-certificate-data", pem("client_certificate")),
            ("client-key-data", pem("client_key")),
            ("token", plain("token")),
            ("username", plain("username")),
            ("password", plain("password")),
            ("exec", exec),
        ],
    );
    // As in client-go, the block's authority replaces all that the kubeconfig says about trust, and
    // its host the name on the certificate.
    let insecure = insecure.or(block.get("cluster_ca_certificate").map(|_| false));
    let server_name = plain("tls_server_name").or(block.get("host").map(|_| "".into()));
    let server = block.get("host").map(|host| with_scheme(host.trim(), block, insecure, choice));
    choice.context.take_if(|_| server.is_some());
    set(
        &mut choice.cluster,
        [
            ("server", server.map(Json::from)),
            ("insecure-skip-tls-verify", insecure.map(Json::from)),
            ("tls-server-name", server_name),
            ("proxy-url", plain("proxy_url")),
            ("certificate-authority-data", pem("cluster_ca_certificate")),
        ],
    );
    Ok(())
}

fn set<const N: usize>(entry: &mut Json, fields: [(&str, Option<Json>); N]) {
    for (name, value) in fields {
        if let Some(value) = value {
            entry[name] = value;
        }
    }
}

fn switch(text: &str) -> Result<bool, Diagnostic> {
    match text {
        "true" | "1" | "t" | "T" | "True" | "TRUE" => Ok(true),
        "false" | "0" | "f" | "F" | "False" | "FALSE" => Ok(false),
        _ => Err(Diagnostic::error(format!("`insecure` must be true or false, not {text:?}"))),
    }
}

/// The provider takes a bare host for plain HTTP, as `kubectl proxy` serves, unless the block has a
/// TLS setting. Credentials for another machine count as one here, since only HTTPS carries them.
fn with_scheme(
    host: &str,
    block: &ConnectionSettings,
    insecure: Option<bool>,
    choice: &Choice,
) -> String {
    if host.contains("://") {
        return host.to_owned();
    }
    let plain = format!("http://{host}");
    let is_remote = !plain.parse().is_ok_and(|url| is_loopback(&url));
    let is_secure = insecure == Some(true)
        || block.get("cluster_ca_certificate").or(block.get("client_certificate")).is_some()
        || is_remote && choice.user != json!({});
    if is_secure { format!("https://{host}") } else { plain }
}
