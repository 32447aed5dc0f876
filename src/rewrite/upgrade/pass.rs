//! The edits that one pass over a file collects.

use foldhash::HashSet;

use crate::diagnostic::Span;
use crate::syntax::Edit;

pub struct Pass<'a> {
    pub lists: &'a HashSet<String>,
    pub edits: Vec<Edit>,
    /// The old forms that must be rewritten by hand.
    pub remaining: Vec<Span>,
}
