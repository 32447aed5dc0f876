//! Tokens and logins, from the places where Terraform looks for them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::environment::Environment;
use crate::syntax::{self, ExprKind};

/// The token for a registry's host, which has its port if that is not 443.
pub fn token(environment: &Environment, host: &str) -> Option<String> {
    let token = from_variables(environment, host)
        .or_else(|| from_login(environment, host))
        .or_else(|| from_settings(environment, host));
    token.map(|token| token.trim().into()).filter(|token: &String| !token.is_empty())
}

/// The variable that holds the token for a host.
pub fn variable(host: &str) -> String {
    format!("TF_TOKEN_{}", host.replace('-', "__").replace('.', "_"))
}

fn from_variables(environment: &Environment, host: &str) -> Option<String> {
    environment.variables().find_map(|(name, token)| {
        let written = name.to_str()?.strip_prefix("TF_TOKEN_")?;
        let meant = written.replace("__", "-").replace('_', ".");
        meant.eq_ignore_ascii_case(host).then(|| token.to_str().map(str::to_owned))?
    })
}

/// The token that `terraform login` saved.
fn from_login(environment: &Environment, host: &str) -> Option<String> {
    let bytes = fs::read(environment.home()?.join(".terraform.d/credentials.tfrc.json")).ok()?;
    let saved: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
    Some(saved.get("credentials")?.get(host)?.get("token")?.as_str()?.into())
}

/// The token in a `credentials "host" { token = "..." }` block of the CLI configuration.
fn from_settings(environment: &Environment, host: &str) -> Option<String> {
    [".terraformrc", ".tofurc"].into_iter().find_map(|name| from_file(environment, name, host))
}

fn from_file(environment: &Environment, name: &str, host: &str) -> Option<String> {
    let path = file(environment, "TF_CLI_CONFIG_FILE", name)?;
    // A saved plan must not hold the tokens.
    let file = syntax::parse(&syntax::read_file(&environment.unrecorded(), &path).ok()?);
    let block = file.ok()?.body.blocks.into_iter().find(|block| {
        let is_for_host = block.labels.iter().any(|label| label.text.eq_ignore_ascii_case(host));
        block.kind.text == "credentials" && is_for_host
    })?;
    let ExprKind::Literal(token) = &block.body.attribute("token")?.value.kind else { return None };
    token.as_str().map(String::from)
}

/// The user and the password that `.netrc` has for a host.
pub fn netrc(environment: &Environment, host: &str) -> Option<[String; 2]> {
    netrc_entry(&fs::read_to_string(file(environment, "NETRC", ".netrc")?).ok()?, host)
}

pub fn netrc_entry(text: &str, host: &str) -> Option<[String; 2]> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace);
    let (mut is_for_host, mut login) = (false, [String::new(), String::new()]);
    while let Some(word) = words.next() {
        match word {
            "machine" | "default" if is_for_host => break,
            "machine" => is_for_host = words.next()?.eq_ignore_ascii_case(host),
            "login" | "password" | "account" => match (word, words.next()?) {
                ("login", user) if is_for_host => login[0] = user.into(),
                ("password", password) if is_for_host => login[1] = password.into(),
                _ => {}
            },
            _ => {}
        }
    }
    is_for_host.then_some(login)
}

/// The file that a variable names, or else the one in the home directory.
fn file(environment: &Environment, variable: &str, name: impl AsRef<Path>) -> Option<PathBuf> {
    let named = environment.variable(variable).filter(|path| !path.is_empty());
    named.map(|path| environment.path(path)).or_else(|| Some(environment.home()?.join(name)))
}
