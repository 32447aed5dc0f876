//! Checks out a repository with the user's own git, and so with their keys and settings.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Stdio;

use url::{Position, Url};
use walkdir::WalkDir;

use super::store;
use crate::diagnostic::Diagnostic;
use crate::download::{Result, cannot, redact};
use crate::environment::Environment;

/// For any other scheme git would run a helper program of that name.
const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// In a git hook these point at the user's repository, which we must not touch.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// Errors of a shallow fetch after which a full clone may succeed.
const NEEDS_A_CLONE: [&str; 6] = [
    "couldn't find remote ref",
    "invalid refspec",
    "mismatched algorithms",
    "not our ref",
    "shallow",
    "unadvertised object",
];

/// A git repository, and the ref to check out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    /// The URL without its query.
    pub url: Url,
    /// A branch, a tag or a commit.
    pub reference: Option<String>,
}

impl Repository {
    pub fn new(mut url: Url) -> Result<Self> {
        if !SCHEMES.contains(&url.scheme()) {
            return Err(Diagnostic::error(format!("git cannot fetch a `{}` URL", url.scheme()))
                .hint("use `git::https://`, `git::ssh://` or `git::file://`"));
        }
        let mut reference = None;
        for (name, value) in url.query_pairs() {
            match &*name {
                "ref" => reference = checked_reference(&value)?,
                // No history is kept, so every depth gives the same files.
                "depth" => {}
                "sshkey" => {
                    return Err(Diagnostic::error("`?sshkey=` is not supported").hint(
                        "add the key to your ssh agent, or set `GIT_SSH_COMMAND=\"ssh -i FILE\"`",
                    ));
                }
                _ => {
                    return Err(Diagnostic::error("a git source takes only `?ref=` and `?depth=`")
                        .suggest(&name, ["ref", "depth"]));
                }
            }
        }
        url.set_query(None);
        Ok(Self { url, reference })
    }

    /// Checks out the files into `folder`, submodules included, and returns the commit.
    pub fn check_out(&self, environment: &Environment, folder: &Path) -> Result<String> {
        match self.fetch_one_commit(environment, folder) {
            Err(error) if notes_contain_any(&error, &NEEDS_A_CLONE) => {
                self.clone_whole(environment, folder)?
            }
            outcome => outcome?,
        }
        if folder.join(".gitmodules").exists() {
            self.git(
                environment,
                folder,
                &["submodule", "--quiet", "update", "--init", "--recursive"],
            )?;
        }
        let commit = self.git(environment, folder, &["rev-parse", "HEAD"])?;
        remove_history(folder)?;
        Ok(commit)
    }

    fn fetch_one_commit(&self, environment: &Environment, folder: &Path) -> Result<()> {
        start_empty(folder)?;
        let reference = self.reference.as_deref().unwrap_or("HEAD");
        self.git(environment, folder, &["init", "--quiet"])?;
        self.git(
            environment,
            folder,
            &["remote", "add", "origin", redact::anonymous(&self.url).as_str()],
        )?;
        self.git(
            environment,
            folder,
            &["fetch", "--quiet", "--depth=1", "--no-tags", "origin", reference],
        )?;
        self.git(environment, folder, &["checkout", "--quiet", "--detach", "FETCH_HEAD"]).map(drop)
    }

    fn clone_whole(&self, environment: &Environment, folder: &Path) -> Result<()> {
        start_empty(folder)?;
        let url = redact::anonymous(&self.url);
        self.git(
            environment,
            folder,
            &["clone", "--quiet", "--origin=origin", "--", url.as_str(), "."],
        )?;
        let reference = self.reference.as_deref().unwrap_or("HEAD");
        let commit = ["", "origin/"].iter().find_map(|remote| {
            let name = format!("{remote}{reference}^{{commit}}");
            self.git(environment, folder, &["rev-parse", "--verify", &name]).ok()
        });
        let commit = commit.ok_or_else(|| {
            let url = redact::url(&self.url);
            Diagnostic::error(format!("{url} has no branch, tag or commit `{reference}`"))
                .hint(format!("`git ls-remote {url}` lists what `?ref=` can name"))
        })?;
        self.git(environment, folder, &["checkout", "--quiet", "--detach", &commit]).map(drop)
    }

    fn git(&self, environment: &Environment, folder: &Path, arguments: &[&str]) -> Result<String> {
        let mut git = environment.command("git");
        git.current_dir(folder).stdin(Stdio::null()).env("LC_ALL", "C");
        for variable in REPOSITORY_VARIABLES {
            git.env_remove(variable);
        }
        // A process left running would write to the repository while we remove it.
        git.args(["-c", "maintenance.auto=false", "-c", "core.fsmonitor=false"]);
        let anonymous = redact::anonymous(&self.url);
        if anonymous != self.url {
            // This way git uses the login, and writes only the URL without it to its files.
            let [with, without] = [&self.url, &anonymous].map(|url| &url[..Position::BeforePath]);
            git.arg("-c").arg(format!("url.{with}/.insteadOf={without}/"));
        }
        let output = git.args(arguments).output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                Diagnostic::error("git is not installed").hint("install it, and put it on `PATH`")
            }
            _ => Diagnostic::error(format!("cannot run git: {error}")),
        })?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
        }
        let url = redact::url(&self.url);
        Err(Diagnostic::error(format!("git failed on {url}"))
            .note(redact::message(String::from_utf8_lossy(&output.stderr).trim()))
            .hint(format!("check that `git ls-remote {url}` works here")))
    }
}

fn checked_reference(text: &str) -> Result<Option<String>> {
    let error = Diagnostic::error("`?ref=` must name a branch, a tag or a commit");
    if text.contains("//") {
        Err(error.hint("the subdirectory comes first: `repository.git//path?ref=v1`"))
    } else if text.starts_with(['-', '+', '^']) || text.contains([':', '*']) {
        // To git these would be options and refspecs.
        Err(error)
    } else {
        // Decoding the query made a space of the `+` in `v1.0.0+build`. No ref holds a space.
        Ok((!text.is_empty()).then(|| text.replace(' ', "+")))
    }
}

fn notes_contain_any(error: &Diagnostic, phrases: &[&str]) -> bool {
    error.notes.iter().any(|note| phrases.iter().any(|phrase| note.contains(phrase)))
}

fn start_empty(folder: &Path) -> Result<()> {
    store::remove(folder)?;
    fs::create_dir(folder).map_err(|error| cannot("make", folder, &error))
}

/// Removes `.git`, including that of each submodule, which is a file.
fn remove_history(folder: &Path) -> Result<()> {
    store::remove(&folder.join(".git"))?;
    let entries = WalkDir::new(folder).into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_name() == ".git") {
        fs::remove_file(entry.path()).map_err(|error| cannot("remove", entry.path(), &error))?;
    }
    Ok(())
}
