//! Reads `module` blocks, and checks their arguments against the called module.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::blocks::{ProviderRef, Reader, Repetition};
use super::module::{Module, ModuleCall};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{Attribute, Expr, ExprKind, Name};

/// The parts of a `module` block that decide which modules are loaded.
pub struct Wanted<'a> {
    pub source: Expr,
    pub version: Option<Expr>,
    pub arguments: &'a BTreeMap<String, Attribute>,
}

impl ModuleCall {
    /// Reads a `module` block. `load` loads the module.
    pub fn read(
        header: &Span,
        mut reader: Reader,
        load: impl FnOnce(&Wanted, &mut Reader) -> Option<Rc<Module>>,
    ) -> Self {
        let (source, version) = (reader.required("source"), reader.optional("version"));
        let enabled = reader.nested("lifecycle", |lifecycle| lifecycle.optional("enabled"));
        let repetition = Repetition::read(&mut reader, enabled);
        let (depends_on, providers) = (reader.references("depends_on"), providers(&mut reader));
        let arguments =
            reader.attributes().into_iter().map(|it| (it.name.text.clone(), it)).collect();
        let written = source.as_ref().and_then(written_source);
        let module = source.and_then(|source| {
            load(&Wanted { source, version, arguments: &arguments }, &mut reader)
        });
        let module = module.unwrap_or_else(|| Rc::new(Module::unreadable()));
        let call = Self { module, source: written, arguments, repetition, depends_on, providers };
        reader.findings.diagnostics.extend(call.mismatches(header));
        call
    }

    fn mismatches(&self, header: &Span) -> Vec<Diagnostic> {
        let declared = || self.module.variables().map(|variable| &variable.name);
        let is_undeclared =
            |name: &&Name| !self.module.is_partial && !declared().any(|known| *known == name.text);
        let undeclared =
            self.arguments.values().map(|argument| &argument.name).filter(is_undeclared).map(
                |name| {
                    Diagnostic::error(format!("the module has no variable `{}`", name.text))
                        .at(&name.span)
                        .suggest(&name.text, declared())
                },
            );
        let required = self.module.variables().filter(|variable| variable.default.is_none());
        let missing = required.filter(|variable| !self.arguments.contains_key(&variable.name)).map(
            |variable| {
                Diagnostic::error(format!("the module needs a value for `{}`", variable.name))
                    .at(header)
                    .label(&variable.header, "declared here, with no default")
            },
        );
        undeclared.chain(missing).collect()
    }
}

fn written_source(source: &Expr) -> Option<String> {
    let ExprKind::Literal(value) = &source.kind else { return None };
    let text = value.as_str()?;
    let Some((scheme, rest)) = text.split_once("://") else { return Some(text.to_owned()) };
    let login = rest.split('/').next()?.rfind('@').map_or(0, |at| at + 1);
    let (place, query) = rest[login..].split_once('?').unwrap_or((&rest[login..], ""));
    let revision = query.split('&').find(|it| it.starts_with("ref=")).map(|it| format!("?{it}"));
    Some(format!("{scheme}://{place}{}", revision.unwrap_or_default()))
}

fn providers(reader: &mut Reader) -> BTreeMap<String, ProviderRef> {
    let Some(map) = reader.optional("providers") else { return BTreeMap::new() };
    let ExprKind::Object(pairs) = map.kind else {
        reader.report(
            Diagnostic::error("`providers` must be a map that is written out, in `{ }`")
                .at(&map.span),
        );
        return BTreeMap::new();
    };
    let mut providers = BTreeMap::new();
    for (inner, outer) in pairs {
        let inner = match &inner.kind {
            ExprKind::Literal(name) => name.as_str().map(str::to_owned),
            _ => ProviderRef::read(reader, "providers", inner).map(|it| it.name.text),
        };
        providers.extend(inner.zip(ProviderRef::read(reader, "providers", outer)));
    }
    providers
}
