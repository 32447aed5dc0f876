//! Modules, variables and references: from a directory to a graph that can be walked.

mod address;
mod blocks;
mod evaluation;
mod files;
mod inputs;
mod link;
mod load;
mod module;
mod overrides;
mod settings;
mod source;

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

pub use address::Address;
pub use blocks::{Mode, Refactorings, ResourceBlock, Variable, dotted_path};
pub use evaluation::{Evaluation, Node, Provider, Stage, Task, Work};
pub use inputs::{Assignment, Inputs, Missing};
use module::{Kind, Module};
pub use settings::Settings;
pub use source::Fetcher;

use crate::diagnostic::{Diagnostics, Span};

/// What reading a configuration turns up besides its content.
#[derive(Debug, Default)]
pub struct Findings {
    pub diagnostics: Diagnostics,
    /// The first place that only Terraform 0.11 would accept.
    pub old_syntax: Option<Span>,
}

impl Findings {
    pub fn saw_old_syntax(&mut self, span: Option<&Span>) {
        self.old_syntax = self.old_syntax.take().or(span.cloned());
    }
}

/// The root module in the working directory, and all that it calls.
pub struct Config {
    root: Rc<Module>,
}

impl Config {
    /// Gives as much as can be read, so that the errors in the rest can be found too.
    pub fn load(fetcher: &mut Fetcher, findings: &mut Findings) -> Self {
        Self { root: load::tree(Path::new("."), fetcher, findings) }
    }

    /// For commands that can do without files.
    pub fn load_if_any(fetcher: &mut Fetcher, findings: &mut Findings) -> Self {
        match files::list(Path::new(".")) {
            Ok(files) if files.is_empty() => Self { root: Rc::default() },
            _ => Self::load(fetcher, findings),
        }
    }

    /// The backend settings, which tell one Terraform state from another.
    pub fn backend(&self) -> Option<&str> {
        self.root.backend.as_deref()
    }

    /// Every resource block once, however many instances it has.
    pub fn resources(&self) -> Vec<&ResourceBlock> {
        let (mut pending, mut seen) = (vec![&self.root], HashSet::new());
        let mut resources = vec![];
        while let Some(module) = pending.pop() {
            for item in &module.items {
                match &item.kind {
                    Kind::Resource(resource) => resources.push(&**resource),
                    Kind::Call(call) if seen.insert(Rc::as_ptr(&call.module)) => {
                        pending.push(&call.module)
                    }
                    _ => {}
                }
            }
        }
        resources.sort_by_key(|resource| &resource.header);
        resources
    }
}
