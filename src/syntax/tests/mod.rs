//! Tests of the whole module, through its interface.

mod faults;
mod files;
mod json;
mod limits;
mod properties;
mod recorded;
mod spans;
mod values;

use std::fmt::Debug;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;

use super::*;
use crate::diagnostic::{Diagnostic, Source};

fn source(text: &str) -> Arc<Source> {
    Source::new("main.tf", text)
}

fn data(file: &str) -> String {
    xtask::syntax::read(file).unwrap()
}

fn parsed(text: &str) -> File {
    parse(&source(text)).unwrap_or_else(|errors| panic!("{text}\n{}", show(&errors)))
}

/// A tree without its spans.
fn shape(tree: &impl Debug) -> String {
    static SPAN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"main\.tf:[0-9.]+").unwrap());
    SPAN.replace_all(&format!("{tree:?}"), "_").into()
}

/// Each place is its line, with `«»` around the span.
fn show(errors: &[Diagnostic]) -> String {
    let mut lines = Vec::new();
    for error in errors {
        lines.push(format!("error: {}", error.message));
        for label in &error.labels {
            let (text, range) = (&label.span.source().text, label.span.range());
            let before = text[..range.start].rsplit('\n').next().unwrap();
            let after = text[range.end..].lines().next().unwrap_or_default();
            let (line, marked) = (label.span.line(), label.span.text());
            lines.push(format!("  {line} | {before}«{marked}»{after}  {}", label.text));
        }
        lines.extend(error.notes.iter().map(|note| format!("  note: {note}")));
        lines.extend(error.hints.iter().map(|hint| format!("  hint: {hint}")));
    }
    lines.iter().map(|line| line.trim_end()).join("\n")
}
