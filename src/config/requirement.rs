//! The entries of `required_providers`.

use super::blocks::as_attribute;
use super::provider_address::ProviderAddress;
use crate::diagnostic::{Diagnostic, Span};
use crate::download::Constraints;
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use crate::value::Type;

/// A provider that the configuration needs, and the versions of it that will do.
#[derive(Clone, Debug)]
pub struct ProviderRequirement {
    pub address: ProviderAddress,
    pub constraints: Constraints,
    /// The entry of `required_providers`, or else a block that implies the provider.
    pub span: Span,
    /// What is wrong with the entry. It counts only for a plugin: a native provider has no source
    /// or version.
    pub error: Option<Diagnostic>,
}

impl ProviderRequirement {
    /// Any version will do.
    pub fn new(address: ProviderAddress, span: &Span) -> Self {
        Self { address, constraints: Constraints::default(), span: span.clone(), error: None }
    }

    /// The entries of a `required_providers` block, with their local names.
    pub(super) fn read_all(block: Block) -> impl Iterator<Item = (String, Self)> {
        let as_blocks = block.body.blocks.into_iter().map(as_attribute);
        let entries = block.body.attributes.into_iter().chain(as_blocks);
        entries.map(|entry| (entry.name.text.clone(), Self::read(&entry)))
    }

    fn read(Attribute { name, value }: &Attribute) -> Self {
        let mut requirement = Self::new(ProviderAddress::implied(&name.text), &name.span);
        // Terraform 0.12 has only the constraints.
        let ExprKind::Object(pairs) = &value.kind else {
            return requirement.with_version(Some(value));
        };
        for (key, value) in pairs {
            match text_of(key).as_deref() {
                Ok("version") => requirement = requirement.with_version(Some(value)),
                Ok("source") => match parsed(value, str::parse) {
                    Ok(address) => requirement.address = address,
                    Err(error) => requirement.error = Some(error),
                },
                Ok("configuration_aliases") => {}
                _ => {
                    let known = "`source`, `version` and `configuration_aliases`";
                    let error = Diagnostic::error(format!("a required provider has only {known}"));
                    requirement.error = Some(error.at(&key.span));
                }
            }
        }
        requirement
    }

    pub(super) fn with_version(mut self, version: Option<&Expr>) -> Self {
        match version.map(|version| parsed(version, Constraints::parse_for_provider)) {
            Some(Ok(constraints)) => self.constraints = constraints,
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        self
    }

    /// Adds what another block or module requires of the same provider.
    pub(super) fn add(&mut self, other: &Self) {
        self.constraints = self.constraints.and(&other.constraints);
        self.address.host = self.address.host.take().or_else(|| other.address.host.clone());
        self.error = self.error.take().or_else(|| other.error.clone());
    }
}

fn parsed<T>(expr: &Expr, parse: fn(&str) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    parse(&text_of(expr)?).map_err(|error| error.at(&expr.span))
}

fn text_of(expr: &Expr) -> Result<String, Diagnostic> {
    let literal = if let ExprKind::Literal(it) = &expr.kind { Some(it) } else { None };
    let text = literal.and_then(|it| Some(it.convert(&Type::String).ok()?.as_str()?.to_owned()));
    text.ok_or_else(|| {
        Diagnostic::error("the source and version of a provider must be written out")
            .at(&expr.span)
            .hint("write a string with no reference in it, as in \"~> 5.0\"")
    })
}
