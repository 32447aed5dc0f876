//! The errors of a download.

use std::path::Path;

use crate::diagnostic::Diagnostic;

/// The result of a step that stops at its first error.
pub type Result<T> = std::result::Result<T, Diagnostic>;

pub fn cannot(action: &str, path: &Path, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {action} `{}`: {error}", path.display()))
}
