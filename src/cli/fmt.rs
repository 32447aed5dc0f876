use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use foldhash::HashMap;
use itertools::Itertools;

use super::{Exit, Session, input};
use crate::diagnostic::Outcome;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::environment::Environment;
use crate::rewrite::Upgrade;
use crate::{report, syntax};

const ENDINGS: &[&str] =
    &[".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl", "hullform.hcl"];

/// Lay files out as `terraform fmt` does
#[derive(Args)]
pub struct Fmt {
    /// Files or directories; `-` formats the standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing, and exit with 3 if a file would change
    #[arg(long)]
    check: bool,
    /// Show what changes
    #[arg(long)]
    diff: bool,
    /// Go into subdirectories too
    #[arg(long)]
    recursive: bool,
    /// Also rewrite the forms of Terraform 0.11 and of old providers
    #[arg(long)]
    upgrade: bool,
    /// With false, leave the files as they are
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value = "true")]
    #[arg(value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    write: bool,
    /// With false, do not name the files that change
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value = "true")]
    #[arg(value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    list: bool,
}

impl Fmt {
    pub(super) fn run(self, session: &Session) -> Outcome<Exit> {
        let files: Vec<_> = self
            .paths
            .iter()
            .map(|path| input::files(&session.environment, path, ENDINGS, self.recursive))
            .flatten_ok()
            .try_collect()?;
        let (mut upgrades, mut errors, mut any_changed) =
            (HashMap::default(), Diagnostics::default(), false);
        for path in &files {
            let directory = path.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
            let upgrade = self.upgrade.then(|| {
                &*upgrades
                    .entry(directory)
                    .or_insert_with(|| upgrade_for(&session.environment, directory))
            });
            any_changed |= errors.take(self.format(session, path, upgrade)) == Some(true);
        }
        errors.into_result(if self.check && any_changed {
            Exit::Unformatted
        } else {
            Exit::Success
        })
    }

    /// Formats one file, and returns whether its text changes.
    fn format(&self, session: &Session, path: &Path, upgrade: Option<&Upgrade>) -> Outcome<bool> {
        let source = input::read(&session.environment, path)?;
        let (text, warnings) = match upgrade {
            Some(upgrade) => upgrade.file(&source)?,
            None => (syntax::format(&source)?, Diagnostics::default()),
        };
        session.reporter.diagnostics(&warnings);
        let (is_changed, is_file) = (text != source.text, !input::is_stdin(path));
        if is_changed && is_file && self.write && !self.check {
            overwrite(&session.environment.path(path), &text).map_err(|error| {
                Diagnostic::error(format!("cannot write `{}`: {error}", source.name))
            })?;
        }
        if is_changed && is_file && self.list {
            session.reporter.verbatim(&format!("{}\n", source.name));
        }
        if self.diff {
            session.reporter.verbatim(&report::file_diff(&source, &text));
        } else if !self.check && (!is_file || !self.write && !self.list) {
            session.reporter.verbatim(&text);
        }
        Ok(is_changed)
    }
}

fn upgrade_for(environment: &Environment, directory: &Path) -> Upgrade {
    let files = input::files(environment, directory, &[".tf", ".tofu"], false).unwrap_or_default();
    Upgrade::new(
        &files.iter().filter_map(|file| syntax::read_file(environment, file).ok()).collect_vec(),
    )
}

/// Replaces a file atomically, keeping its encoding and permissions.
fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    let permissions = fs::OpenOptions::new().write(true).open(&path)?.metadata()?.permissions();
    let staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    fs::write(&staged, syntax::encode_like(&fs::read(&path)?, text))?;
    fs::set_permissions(&staged, permissions)?;
    staged.persist(&path)?;
    Ok(())
}
