//! Tokens and logins, from the places where Terraform looks for them.

use std::fs;

use super::cli_config::{self, Setting};
use crate::environment::Environment;

/// The token for a registry's host, which has its port if that is not 443.
pub fn token(environment: &Environment, host: &str) -> Option<String> {
    let token = from_variables(environment, host).or_else(|| from_settings(environment, host));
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

/// The token in a `credentials` block of the CLI configuration, or the one that `terraform login`
/// saved.
fn from_settings(environment: &Environment, host: &str) -> Option<String> {
    let saved = environment.home().map(|home| home.join(".terraform.d/credentials.tfrc.json"));
    saved.into_iter().chain(cli_config::files(environment)).find_map(|path| {
        let file = Setting::read(environment, &path).ok()?;
        let mut hosts = file.all("credentials").flat_map(|it| &it.children);
        hosts.find(|it| it.name.eq_ignore_ascii_case(host))?.text_of("token").map(String::from)
    })
}

/// The user and the password that `.netrc` has for a host.
pub fn netrc(environment: &Environment, host: &str) -> Option<[String; 2]> {
    let named = environment.variable("NETRC").filter(|path| !path.is_empty());
    let named = named.map(|path| environment.path(path));
    let path = named.or_else(|| Some(environment.home()?.join(".netrc")))?;
    netrc_entry(&fs::read_to_string(path).ok()?, host)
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
