//! `lifecycle` blocks.

use super::{Condition, Reader};
use crate::diagnostic::{Diagnostic, Span};
use crate::object::{Path, Segment};
use crate::syntax::{Expr, ExprKind, Reference, Step};

/// In a dotted path, everything after one of these names is a single key, including its dots.
const MAPS: &[&str] = &["annotations", "labels", "data", "binary_data", "parameters"];

/// A resource's `lifecycle` block.
#[derive(Default)]
pub struct Lifecycle {
    /// Paths in the block's attribute names. The empty path means `all`.
    pub ignore_changes: Vec<(Path, Span)>,
    pub prevent_destroy: bool,
    pub create_before_destroy: bool,
    pub(in crate::config) replace_triggered_by: Vec<Expr>,
    pub(in crate::config) preconditions: Vec<Condition>,
    pub(in crate::config) postconditions: Vec<Condition>,
}

impl Lifecycle {
    pub(in crate::config) fn read(reader: &mut Reader) -> Self {
        Self {
            ignore_changes: reader
                .optional("ignore_changes")
                .map(|list| ignored(reader, list))
                .unwrap_or_default(),
            prevent_destroy: reader.flag("prevent_destroy").unwrap_or(false),
            create_before_destroy: reader.flag("create_before_destroy").unwrap_or(false),
            replace_triggered_by: reader
                .optional("replace_triggered_by")
                .map(|list| reader.items("replace_triggered_by", list))
                .unwrap_or_default(),
            preconditions: Condition::read_all(reader, "precondition"),
            postconditions: Condition::read_all(reader, "postcondition"),
        }
    }
}

fn ignored(reader: &mut Reader, list: Expr) -> Vec<(Path, Span)> {
    if list.span.text().trim_matches('"') == "all" {
        return vec![(Path::default(), list.span)];
    }
    let entries = reader.items("ignore_changes", list).into_iter();
    let read = |entry: Expr| {
        let span = entry.span.clone();
        let path = match &entry.kind {
            ExprKind::Literal(value)
                if let Some(text) = value.as_str().filter(|text| !text.contains('[')) =>
            {
                reader.record_quotes(&span);
                dotted_path(text)
            }
            _ => {
                let reference = reader.reference("ignore_changes", entry)?;
                reader.keep(written_path(&reference).ok_or_else(|| {
                    Diagnostic::error(
                        "an `ignore_changes` entry takes only fixed names, indexes and keys",
                    )
                    .at(&span)
                }))?
            }
        };
        Some((path, span))
    };
    entries.filter_map(read).collect()
}

fn written_path(reference: &Reference) -> Option<Path> {
    let segment = |step: &Step| match step {
        Step::Attribute(name) => Some(name.text.as_str().into()),
        Step::Index(Expr { kind: ExprKind::Literal(key), .. }) => match key.as_str() {
            Some(key) => Some(key.into()),
            None => usize::try_from(key.as_number()?.to_i64()?).ok().map(Segment::Index),
        },
        _ => None,
    };
    [Some(reference.root.text.as_str().into())]
        .into_iter()
        .chain(reference.steps.iter().map(segment))
        .collect()
}

/// Parses Terraform 0.11's dotted form, in which `*`, `%` and `#` are wildcards.
pub fn dotted_path(mut text: &str) -> Path {
    let mut path = Path::default();
    let mut is_key = false;
    while !matches!(text, "" | "*" | "%" | "#") {
        let (word, rest) = text.split_once('.').filter(|_| !is_key).unwrap_or((text, ""));
        path.push(
            word.parse().ok().filter(|_| !is_key).map_or_else(|| word.into(), Segment::Index),
        );
        (text, is_key) = (rest, MAPS.contains(&word));
    }
    path
}
