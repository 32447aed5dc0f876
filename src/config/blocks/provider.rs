//! `provider` blocks, and references to them.

use super::{Reader, Repetition};
use crate::diagnostic::Diagnostic;
use crate::syntax::{Body, Expr, Name, Reference, Step};

/// A `provider` block, not yet evaluated.
pub struct ProviderBlock {
    /// The body without its meta-arguments.
    pub body: Body,
    pub repetition: Repetition,
    /// The version constraints, which Terraform 0.12 had here.
    pub version: Option<Expr>,
}

/// A provider as a resource or a module call names it.
pub struct ProviderRef {
    /// `kubernetes`, or `kubernetes.alias`.
    pub name: Name,
    /// Selects an instance of a block that has `for_each`.
    pub key: Option<Expr>,
}

impl ProviderBlock {
    /// Returns the block with its name, which is `provider.kubernetes` or `provider.kubernetes.alias`.
    pub fn read(label: &Name, mut reader: Reader) -> (String, Self) {
        let alias = reader.text("alias").map(|alias| format!(".{}", alias.text));
        let version = reader.optional("version");
        let for_each = reader.optional("for_each");
        if let (Some(for_each), None) = (&for_each, &alias) {
            let error = Diagnostic::error("a provider with `for_each` needs an `alias`");
            reader.report(error.at(&for_each.span));
        }
        let repetition =
            for_each.filter(|_| alias.is_some()).map_or(Repetition::Single, Repetition::ForEach);
        let name = format!("provider.{}{}", label.text, alias.unwrap_or_default());
        (name, Self { body: reader.into_body(), repetition, version })
    }

    pub fn is_repeated(&self) -> bool {
        matches!(self.repetition, Repetition::ForEach(_))
    }

    /// An empty block in a module only says that the caller supplies the provider.
    pub fn is_empty(&self) -> bool {
        self.body.attributes.is_empty() && self.body.blocks.is_empty() && !self.is_repeated()
    }
}

impl ProviderRef {
    pub fn read(reader: &mut Reader, argument: &str, expr: Expr) -> Option<Self> {
        let span = expr.span.clone();
        let Reference { root, steps } = reader.reference(argument, expr)?;
        let (alias, key) = match &steps[..] {
            [] => return Some(Self { name: root, key: None }),
            [Step::Attribute(alias)] => (alias, None),
            [Step::Attribute(alias), Step::Index(key)] => (alias, Some(key.clone())),
            _ => {
                let forms = "`kubernetes`, `kubernetes.alias` or `kubernetes.alias[key]`";
                reader.report(
                    Diagnostic::error(format!("a provider is named as in {forms}")).at(&span),
                );
                return None;
            }
        };
        Some(Self { name: Name { text: format!("{}.{}", root.text, alias.text), span }, key })
    }
}
