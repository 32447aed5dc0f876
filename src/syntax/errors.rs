//! The errors that the native and the JSON syntax share.

use foldhash::HashMap;

use super::scan::MAX_ERRORS;
use super::tree::Name;
use crate::diagnostic::{Diagnostic, Diagnostics};

/// Sorts errors by position, and keeps the first `MAX_ERRORS`.
pub fn in_source_order(errors: Diagnostics) -> Diagnostics {
    let mut errors: Vec<_> = errors.into_iter().collect();
    errors.sort_by_key(|error| error.labels.first().map(|label| label.span.range().start));
    errors.truncate(MAX_ERRORS);
    if let Some(last) = errors.get_mut(MAX_ERRORS - 1) {
        last.notes.push(format!("no more than {MAX_ERRORS} syntax errors of a file are shown"));
    }
    errors.into_iter().collect()
}

/// An error for each repeated name.
pub fn repeated_names<'n>(
    names: impl IntoIterator<Item = &'n Name>,
) -> impl Iterator<Item = Diagnostic> {
    let mut seen = HashMap::default();
    names.into_iter().filter_map(move |name| {
        let first = *seen.entry(&name.text).or_insert(&name.span);
        (*first != name.span).then(|| {
            Diagnostic::error(format!("`{}` is set twice", name.text))
                .label(&name.span, "set again here")
                .label(first, "first set here")
                .hint("remove one of the two")
        })
    })
}
