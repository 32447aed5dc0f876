//! The layout of `terraform fmt`.

mod atom;
mod lines;
mod modernize;
mod spacing;

use std::sync::Arc;

use super::excerpt::Excerpt;
use super::parse::parse;
use super::scan::Scanner;
use crate::diagnostic::{Diagnostics, Source};

/// Keeps the meaning and every comment. In a file with 0.11-only syntax, only spaces change.
pub fn format(source: &Arc<Source>) -> Result<String, Diagnostics> {
    let file = parse(source)?;
    let source = match file.old_syntax {
        Some(_) => source.clone(),
        None => Source::new(&source.name, modernize::modernize(source, &file.body)),
    };
    let excerpt = Excerpt::whole(&source);
    let tokens = Scanner::new(&excerpt).keeping_comments().code()?;
    let mut text = lines::lay_out(&atom::flatten(&tokens, excerpt.text()));
    // Terraform leaves the blanks that end a file with no final line break.
    let scanned = tokens.last().map_or(0, |last| last.end());
    text.push_str(&" ".repeat(excerpt.text().len() - scanned));
    Ok(text)
}
