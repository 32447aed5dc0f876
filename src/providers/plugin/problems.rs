//! A plugin's errors and warnings as diagnostics.

use super::rpc::messages::{AttributePath, Problem};
use super::values::arguments::locate;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, Severity};
use crate::object::{Path, Segment};
use crate::value::Block;

const WARNING: i32 = 2;

/// What a call to a plugin is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub address: &'a str,
    /// `None` for what the configuration no longer holds.
    pub block: Option<&'a Block>,
}

impl Subject<'_> {
    /// Points at the argument that `path` names.
    pub fn place(self, diagnostic: Diagnostic, path: &Path) -> Diagnostic {
        match self.block {
            Some(block) if self.address.is_empty() => diagnostic.at(locate(block, path)),
            Some(block) => diagnostic.label(locate(block, path), format!("in {}", self.address)),
            None => diagnostic.note(format!("this is about {}", self.address)),
        }
    }

    pub fn error(self, error: Diagnostic) -> Diagnostics {
        self.place(error, &Path::default()).into()
    }

    pub fn diagnostics(self, problems: Vec<Problem>) -> Diagnostics {
        let convert = |Problem { severity, summary, detail, attribute }| {
            let severity = if severity == WARNING { Severity::Warning } else { Severity::Error };
            let mut diagnostic = Diagnostic::new(severity, summary.trim());
            diagnostic.notes.extend(Some(detail.trim().to_owned()).filter(|it| !it.is_empty()));
            self.place(diagnostic, &path(&attribute))
        };
        problems.into_iter().map(convert).collect()
    }

    /// Passes the warnings to `warn`, and fails with the errors.
    pub fn report(self, problems: Vec<Problem>, warn: &dyn Fn(Diagnostic)) -> Outcome {
        let (errors, warnings): (Diagnostics, Diagnostics) =
            self.diagnostics(problems).into_iter().partition(Diagnostic::is_error);
        warnings.into_iter().for_each(warn);
        errors.into_result(())
    }
}

pub fn path(path: &AttributePath) -> Path {
    let segments = path.steps.iter().map_while(|step| match step.index {
        Some(index) => index.try_into().ok().map(Segment::Index),
        None => step.attribute.clone().or(step.key.clone()).map(Segment::Key),
    });
    segments.collect()
}
