//! What a run printed, with assertions on it and a form that is stable enough for snapshots.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Project;
use super::project::PLACEHOLDER;

/// What differs from run to run, and what a snapshot shows in its place.
static UNSTABLE: LazyLock<[(Regex, &str); 5]> = LazyLock::new(|| {
    [
        (r"127\.0\.0\.1:\d+", "127.0.0.1:[PORT]"),
        (r"\b(\d+m ?)?\d+(\.\d+)? ?m?s\b", "[TIME]"),
        (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "[UID]"),
        (r"\b(web|once)(-[0-9a-z]{8,10})?-[bcdf-hj-np-tv-xz2-9]{5}\b", "$1-[POD]"),
        (r"it has restarted \d+ times?", "it has restarted [N] times"),
    ]
    .map(|(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement))
});

/// The fields are as the program left them; `Display` gives the form for snapshots.
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    project_root: String,
    project_name: String,
}

impl Output {
    pub(super) fn new(project: &Project, code: i32, stdout: String, stderr: String) -> Self {
        let project_root = project.root().display().to_string();
        Self { code, stdout, stderr, project_root, project_name: project.name().into() }
    }

    #[track_caller]
    pub fn success(self) -> Self {
        self.exits_with(0)
    }

    /// Asserts the exit code of an error that was handled.
    #[track_caller]
    pub fn failure(self) -> Self {
        self.exits_with(1)
    }

    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit code {code}\n{self:?}");
        self
    }

    /// Asserts that stdout or stderr contains `text`.
    #[track_caller]
    pub fn mentions(self, text: &str) -> Self {
        let text = text.replace(PLACEHOLDER, &self.project_name);
        let found = self.stdout.contains(&text) || self.stderr.contains(&text);
        assert!(found, "expected a mention of {text:?}\n{self:?}");
        self
    }

    #[track_caller]
    pub fn mentions_one_of(self, texts: &[&str]) -> Self {
        let found =
            texts.iter().any(|text| self.stdout.contains(text) || self.stderr.contains(text));
        assert!(found, "expected a mention of one of {texts:?}\n{self:?}");
        self
    }

    #[track_caller]
    pub fn lacks(self, text: &str) -> Self {
        let text = text.replace(PLACEHOLDER, &self.project_name);
        assert!(
            !self.stdout.contains(&text) && !self.stderr.contains(&text),
            "expected no mention of {text:?}\n{self:?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("stdout is not JSON: {error}\n{self:?}"),
        }
    }

    /// The errors and warnings for a snapshot, without the progress, whose order varies.
    pub fn messages(&self) -> String {
        static PROGRESS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^(\S+\.\S+: |Retrying ).*\n").unwrap());
        self.normalize(PROGRESS.replace_all(&self.stderr, "").trim())
    }

    /// How the run ended, for a snapshot.
    pub fn summary(&self) -> String {
        let start = ["\nApply ", "\nDestroy "].iter().find_map(|it| self.stdout.rfind(it));
        self.normalize(self.stdout[start.unwrap()..].trim())
    }

    /// Asserts that the progress shows each of `steps`, in that order.
    #[track_caller]
    pub fn in_order(self, steps: &[&str]) -> Self {
        let places: Option<Vec<_>> = steps.iter().map(|step| self.stderr.find(step)).collect();
        assert!(places.is_some_and(|it| it.is_sorted()), "expected in order: {steps:?}\n{self:?}");
        self
    }

    /// Any text in the form for snapshots, for a test that snapshots one stream alone.
    pub fn normalize(&self, text: &str) -> String {
        let text = text.replace(&self.project_root, "[TEMP]");
        let text = text.replace(&self.project_name, PLACEHOLDER);
        UNSTABLE.iter().fold(text, |text, (pattern, replacement)| {
            pattern.replace_all(&text, *replacement).into_owned()
        })
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "exit code {}", self.code)?;
        for (stream, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                writeln!(formatter, "--- {stream}\n{}", text.strip_suffix('\n').unwrap_or(text))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.normalize(&format!("{self:?}")))
    }
}
