//! Who is running, and from which commit.

use std::path::Path;
use std::process::Stdio;

use crate::environment::Environment;

/// The account of this process, as `user@host`.
pub fn account(environment: &Environment) -> String {
    let user = ["USER", "USERNAME"].iter().find_map(|name| environment.text_variable(name));
    format!("{}@{}", user.unwrap_or("someone"), gethostname::gethostname().display())
}

/// In a pipeline, the person who started it.
pub fn user(environment: &Environment) -> String {
    let names = ["HULLFORM_USER", "GITHUB_ACTOR", "GITLAB_USER_LOGIN"];
    let named = names.iter().find_map(|name| environment.text_variable(name));
    named.map_or_else(|| account(environment), str::to_owned)
}

/// `None` outside a git repository.
pub fn commit(environment: &Environment) -> Option<String> {
    git(environment, environment.directory(), &["rev-parse", "--verify", "--quiet", "HEAD"])
}

pub(super) fn git(
    environment: &Environment,
    directory: &Path,
    arguments: &[&str],
) -> Option<String> {
    let mut git = environment.command("git");
    let output = git.args(arguments).current_dir(directory).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
