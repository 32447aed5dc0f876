//! Finds the dependencies of each item, and which attributes of each resource are read.

use foldhash::HashMap;
use itertools::Itertools;

use super::blocks::{Condition, Repetition};
use super::module::{ItemId, Kind, Module};
use super::referent::{ADDRESS_ATTRIBUTES, Referent, ResourceRead, name_of};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, Span};
use crate::eval::{body_references, dynamic_references, references};
use crate::object::Path;
use crate::syntax::{Body, Expr, ExprKind, Name, Reference, Step};
use crate::value::Selection;

fn lists_metadata(steps: &[Step]) -> bool {
    let is_listed = |(name, next): (&Step, &Step)| {
        name_of(name).is_some_and(|name| name.text == "metadata") && name_of(next).is_none()
    };
    steps.iter().tuple_windows().any(is_listed)
        || steps.iter().any(|step| matches!(step, Step::Splat(_, inner) if lists_metadata(inner)))
}

impl Module {
    /// Links the items from `first` on.
    pub fn link(&mut self, first: ItemId, diagnostics: &mut Diagnostics) {
        for id in first..self.items.len() {
            let mut linker = Linker { module: self, links: Links::default(), diagnostics };
            linker.item(id);
            let needs = self.note(linker.links);
            self.items[id].needs.extend(needs.into_iter().sorted().dedup());
        }
    }

    /// Links the `import` blocks. They are evaluated after a walk, so they add no dependencies.
    pub fn link_imports(&mut self, diagnostics: &mut Diagnostics) {
        let mut linker = Linker { module: self, links: Links::default(), diagnostics };
        for import in &self.refactorings.imports {
            let each = [Referent::EachKey, Referent::EachValue];
            linker.read(import.for_each.iter().flat_map(references), &[]);
            linker.read(import.references(), if import.for_each.is_some() { &each } else { &[] });
        }
        self.note(linker.links);
    }

    /// Keeps all but the needs, and returns those.
    fn note(&mut self, Links { needs, uses, deferred_errors }: Links) -> Vec<ItemId> {
        self.deferred_errors.extend(deferred_errors);
        for (id, used) in uses {
            match (&mut self.items[id].kind, used) {
                (Kind::Resource(resource), Use::Value(read)) => {
                    resource.uses.attributes.merge(read)
                }
                (Kind::Resource(resource), Use::Address) => resource.uses.address = true,
                (Kind::Resource(resource), Use::Token(span)) => {
                    // The Secret's name is made from the account's.
                    resource.uses.attributes = Selection::Whole;
                    resource.uses.token.get_or_insert(span);
                }
                (Kind::Resource(resource), Use::ListedMetadata) => {
                    resource.uses.listed_metadata = true
                }
                (Kind::Resource(resource), Use::Trigger) => resource.uses.as_trigger = true,
                (Kind::Resource(resource), Use::ObjectField(path)) => {
                    resource.uses.object_fields.push(path)
                }
                _ => {}
            }
        }
        needs
    }
}

/// The steps after `object`, as far as they are written out.
fn object_field(steps: &[Step]) -> Path {
    let segments = steps.iter().map(|step| match step {
        Step::Attribute(name) => Some(name.text.as_str().into()),
        Step::Index(Expr { kind: ExprKind::Literal(value), .. }) => {
            serde_json::from_value(value.to_json()).ok()
        }
        _ => None,
    });
    let rest = segments.skip_while(|it| *it != Some("object".into())).skip(1);
    rest.map_while(|it| it).collect()
}

enum Use {
    ObjectField(Path),
    Value(Selection),
    Address,
    ListedMetadata,
    Token(Span),
    Trigger,
}

#[derive(Default)]
struct Links {
    needs: Vec<ItemId>,
    uses: Vec<(ItemId, Use)>,
    deferred_errors: HashMap<Span, Diagnostic>,
}

struct Linker<'a> {
    module: &'a Module,
    links: Links,
    diagnostics: &'a mut Diagnostics,
}

impl Linker<'_> {
    fn item(&mut self, id: ItemId) {
        let kind = &self.module.items[id].kind;
        let mut in_instance = match kind.repetition() {
            Repetition::Single | Repetition::Enabled(_) => vec![],
            Repetition::Count(_) => vec![Referent::CountIndex],
            Repetition::ForEach(_) => vec![Referent::EachKey, Referent::EachValue],
        };
        match kind {
            Kind::Variable(variable) => {
                self.read(Condition::references(&variable.validations), &[]);
                self.links.needs.retain(|need| *need != id);
            }
            Kind::Local(expr) => self.read(references(expr), &[]),
            Kind::Output(output) => {
                self.read(
                    output
                        .value
                        .iter()
                        .flat_map(references)
                        .chain(Condition::references(&output.preconditions)),
                    &[],
                );
                self.wait_for(&output.depends_on);
            }
            Kind::Provider(provider) => {
                let errors = self.link(body_references(&provider.body), &in_instance);
                self.links
                    .deferred_errors
                    .extend(errors.into_iter().map(|(it, error)| (it.root.span.clone(), error)));
            }
            Kind::Check(asserts) => self.read(Condition::references(asserts), &[]),
            Kind::Resource(resource) => {
                self.body(&resource.body, &in_instance);
                self.read(resource.provider.key.iter().flat_map(references), &in_instance);
                self.read(Condition::references(&resource.lifecycle.preconditions), &in_instance);
                resource
                    .lifecycle
                    .replace_triggered_by
                    .iter()
                    .for_each(|trigger| self.trigger(trigger, &in_instance));
                in_instance.push(Referent::SelfObject);
                self.read(Condition::references(&resource.lifecycle.postconditions), &in_instance);
                self.read(
                    resource.provisioners.iter().flat_map(|it| body_references(&it.body)),
                    &in_instance,
                );
                self.wait_for(&resource.depends_on);
            }
            Kind::ModuleCall(call) => {
                self.read(
                    call.arguments.values().flat_map(|argument| references(&argument.value)),
                    &in_instance,
                );
                // Only the variable waits for its argument, so two modules can read each other's
                // outputs.
                self.links.needs.clear();
                let keys = call.providers.values().flat_map(|provider| &provider.key);
                self.read(keys.flat_map(references), &in_instance);
                self.wait_for(&call.depends_on);
            }
            Kind::Instances { .. } | Kind::Outputs { .. } => {}
        }
        self.read(kind.repetition().references(), &[]);
    }

    /// A `dynamic` block may make no block at all, so an error in it is only a warning yet.
    fn body(&mut self, body: &Body, allowed: &[Referent]) {
        for (reference, mut error) in self.link(body_references(body), allowed) {
            if dynamic_references(body).into_iter().any(|it| std::ptr::eq(it, reference)) {
                self.links.deferred_errors.insert(reference.root.span.clone(), error.clone());
                error.severity = Severity::Warning;
            }
            self.diagnostics.push(error);
        }
    }

    fn read<'r>(
        &mut self,
        references: impl IntoIterator<Item = &'r Reference>,
        allowed: &[Referent],
    ) {
        let errors = self.link(references, allowed);
        self.diagnostics.extend(errors.into_iter().map(|(_, error)| error));
    }

    /// Returns the references that are wrong whatever the values are.
    fn link<'r>(
        &mut self,
        references: impl IntoIterator<Item = &'r Reference>,
        allowed: &[Referent],
    ) -> Vec<(&'r Reference, Diagnostic)> {
        let mut errors = vec![];
        for reference in references {
            let referent = match self.module.referent(reference) {
                Ok((referent, _)) => referent,
                // To Terraform a module is a value like any other, so `try` and conditions guard it.
                Err(error)
                    if reference.root.text == "module" && self.module.named(reference).is_ok() =>
                {
                    self.links.deferred_errors.insert(reference.root.span.clone(), error);
                    continue;
                }
                Err(error) => {
                    errors.push((reference, error));
                    continue;
                }
            };
            let only_in = match referent {
                Referent::Item(id) => {
                    self.links.needs.push(id);
                    self.note_uses(reference);
                    continue;
                }
                _ if allowed.contains(&referent) => continue,
                Referent::CountIndex => "a block that has `count`",
                Referent::EachKey | Referent::EachValue => "a block that has `for_each`",
                Referent::SelfObject => "a `postcondition` or a `provisioner`",
                _ => continue,
            };
            let Name { text, span } = &reference.root;
            let error = Diagnostic::error(format!("`{text}` can be used only inside {only_in}"));
            errors.push((reference, error.at(span)));
        }
        errors
    }

    fn note_uses(&mut self, reference: &Reference) {
        let Some(ResourceRead { of, attribute, path }) = self.module.resource_read(reference)
        else {
            return;
        };
        self.links.uses.push((of, Use::Value(Selection::of(&path))));
        let special = match attribute {
            Some((name, _)) if ADDRESS_ATTRIBUTES.contains(&name) => Use::Address,
            Some(("metadata", _)) if lists_metadata(&reference.steps) => Use::ListedMetadata,
            Some(("object", _)) => Use::ObjectField(object_field(&reference.steps)),
            Some(("default_secret_name", span)) => Use::Token(span.clone()),
            _ => return,
        };
        self.links.uses.push((of, special));
    }

    fn trigger(&mut self, expr: &Expr, allowed: &[Referent]) {
        let known = self.diagnostics.len();
        self.read(references(expr), allowed);
        let read = if let ExprKind::Reference(reference) = &expr.kind {
            self.module.resource_read(reference)
        } else {
            None
        };
        match read {
            Some(ResourceRead { of, attribute: None, .. }) => {
                self.links.uses.push((of, Use::Trigger))
            }
            None if self.diagnostics.len() == known && !self.module.is_partial => {
                let error = Diagnostic::error(
                    "`replace_triggered_by` takes only resources and their attributes",
                );
                self.diagnostics.push(error.at(&expr.span));
            }
            _ => {}
        }
    }

    fn wait_for(&mut self, depends_on: &[Reference]) {
        for reference in depends_on {
            if let Some((Referent::Item(id), ..)) =
                self.diagnostics.take(self.module.named(reference))
            {
                self.links.needs.push(id);
            }
        }
    }
}
