//! From the forms of Terraform 0.11, provider 1.x and the sl1pm4t fork to today's.
//!
//! Each pass edits the text where it finds an old form, so comments stay where they are.

mod expression;
mod language;
mod pass;
mod resource;
mod shape;

use std::sync::Arc;

use foldhash::HashSet;

use self::pass::Pass;
use crate::diagnostic::{Diagnostic, Diagnostics, Source};
use crate::syntax::{self, File};

/// A pass goes one level deeper, and the parser allows fewer levels than this.
const MAX_PASSES: usize = 500;

/// Rewrites the old syntax in the files of one module.
pub struct Upgrade {
    /// The module's variables and local values that hold lists, as in `var.ports`.
    lists: HashSet<String>,
}

impl Upgrade {
    /// `module` is every file of one directory.
    pub fn new(module: &[Arc<Source>]) -> Self {
        let files = module.iter().filter_map(|source| syntax::parse(source).ok());
        Self {
            lists: expression::lists_in(
                &files.flat_map(|file| file.body.blocks).collect::<Vec<_>>(),
            ),
        }
    }

    /// Returns the formatted new text, and a warning for each old form that is left in it.
    pub fn file(&self, source: &Arc<Source>) -> Result<(String, Diagnostics), Diagnostics> {
        let gave_up = || {
            Diagnostic::error(format!("cannot upgrade `{}`, so it is left as it is", source.name))
        };
        let (mut current, mut file) = (source.clone(), syntax::parse(source)?);
        for _ in 0..MAX_PASSES {
            let Pass { edits, remaining, .. } = self.pass(&current, &file);
            // Whether a comma or a quoted key must go depends on the brackets around it.
            let edits = if edits.is_empty() { file.repairs } else { edits };
            let text = if edits.is_empty() {
                syntax::format(&current)?
            } else {
                syntax::edited(&current.text, edits)
            };
            let text = if is_crlf(&source.text) {
                text.replace("\r\n", "\n").replace('\n', "\r\n")
            } else {
                text
            };
            if text == current.text {
                let warn = |span| {
                    Diagnostic::warning("this old form has to be rewritten by hand")
                        .at(span)
                        .note("hullform reads it, but Terraform does not")
                };
                return Ok((text, remaining.iter().chain(&file.old_syntax).map(warn).collect()));
            }
            current = Source::new(&source.name, text);
            file = syntax::parse(&current).map_err(|_| gave_up())?;
        }
        Err(gave_up().into())
    }

    fn pass(&self, source: &Source, file: &File) -> Pass<'_> {
        let mut pass = Pass { lists: &self.lists, edits: vec![], remaining: vec![] };
        if source.name.to_lowercase().ends_with(".tfvars") {
            pass.values(&file.body);
        } else {
            file.body.blocks.iter().for_each(|block| pass.top_level(block));
        }
        pass
    }
}

fn is_crlf(text: &str) -> bool {
    text.contains('\n') && text.matches("\r\n").count() == text.matches('\n').count()
}

#[cfg(test)]
mod tests;
