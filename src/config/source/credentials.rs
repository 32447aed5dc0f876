//! Tokens and logins, from the places where Terraform looks for them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::syntax::{self, ExprKind};

/// The token for a registry's host, which has its port if that is not 443.
pub fn token(host: &str) -> Option<String> {
    let token = from_variables(host).or_else(|| from_login(host)).or_else(|| from_settings(host));
    token.map(|token| token.trim().into()).filter(|token: &String| !token.is_empty())
}

/// The variable that holds the token for a host.
pub fn variable(host: &str) -> String {
    format!("TF_TOKEN_{}", host.replace('-', "__").replace('.', "_"))
}

fn from_variables(host: &str) -> Option<String> {
    env::vars_os().find_map(|(name, token)| {
        let written = name.to_str()?.strip_prefix("TF_TOKEN_")?;
        let meant = written.replace("__", "-").replace('_', ".");
        meant.eq_ignore_ascii_case(host).then(|| token.into_string().ok())?
    })
}

/// What `terraform login` saved.
fn from_login(host: &str) -> Option<String> {
    let bytes = fs::read(env::home_dir()?.join(".terraform.d/credentials.tfrc.json")).ok()?;
    let saved: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
    Some(saved.get("credentials")?.get(host)?.get("token")?.as_str()?.into())
}

/// `credentials "host" { token = "..." }`
fn from_settings(host: &str) -> Option<String> {
    let file = syntax::parse(&syntax::read(&file("TF_CLI_CONFIG_FILE", ".terraformrc")?).ok()?);
    let block = file.ok()?.body.blocks.into_iter().find(|block| {
        let is_for_host = block.labels.iter().any(|label| label.text.eq_ignore_ascii_case(host));
        block.kind.text == "credentials" && is_for_host
    })?;
    let ExprKind::Literal(token) = &block.body.attribute("token")?.value.kind else { return None };
    token.as_str().map(String::from)
}

/// The user and the password that `.netrc` has for a host.
pub fn netrc(host: &str) -> Option<[String; 2]> {
    netrc_entry(&fs::read_to_string(file("NETRC", ".netrc")?).ok()?, host)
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
fn file(variable: &str, name: impl AsRef<Path>) -> Option<PathBuf> {
    let named = env::var_os(variable).filter(|path| !path.is_empty());
    named.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(name)))
}
