//! What each reference means, and so what each item needs.

use itertools::Itertools;

use super::blocks::{Condition, Repetition};
use super::module::{Item, ItemId, Kind, Module, status_of};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::eval::{body_references, references};
use crate::syntax::{Expr, ExprKind, Name, Reference, Step};

/// The attributes that hold a load balancer's address, which comes after the object itself.
const ADDRESS_ATTRIBUTES: &[&str] = &["status", "load_balancer_ingress"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Item(ItemId),
    CountIndex,
    EachKey,
    EachValue,
    ModulePath,
    RootPath,
    WorkingDirectory,
    Workspace,
    Applying,
    Itself,
    /// It may be in a file that could not be read.
    Unreadable,
}

const BUILT_IN: &[(&str, Target)] = &[
    ("count.index", Target::CountIndex),
    ("each.key", Target::EachKey),
    ("each.value", Target::EachValue),
    ("path.module", Target::ModulePath),
    ("path.root", Target::RootPath),
    ("path.cwd", Target::WorkingDirectory),
    ("terraform.workspace", Target::Workspace),
    ("terraform.env", Target::Workspace),
    ("terraform.applying", Target::Applying),
];

fn name_of(step: &Step) -> Option<&Name> {
    if let Step::Attribute(name) = step { Some(name) } else { None }
}

/// The attribute that `steps` read from an instance, past its key or splat.
fn attribute_read<'a>(steps: &'a [Step], repetition: &Repetition) -> Option<(&'a str, &'a Span)> {
    match (steps.first()?, repetition) {
        (Step::Attribute(name), Repetition::Single) => Some((&name.text, &name.span)),
        (Step::Index(Expr { kind: ExprKind::Literal(key), span }), Repetition::Single)
            if let Some(key) = key.as_str() =>
        {
            Some((key, span))
        }
        (Step::Index(_), Repetition::Count(_) | Repetition::ForEach(_)) => {
            attribute_read(&steps[1..], &Repetition::Single)
        }
        (Step::Splat(_, steps), _) => attribute_read(steps, &Repetition::Single),
        _ => None,
    }
}

fn lists_metadata(steps: &[Step]) -> bool {
    let is_listed = |(name, next): (&Step, &Step)| {
        name_of(name).is_some_and(|name| name.text == "metadata") && name_of(next).is_none()
    };
    steps.iter().tuple_windows().any(is_listed)
        || steps.iter().any(|step| matches!(step, Step::Splat(_, inner) if lists_metadata(inner)))
}

impl Module {
    /// What `reference` names, and how many of its steps the name takes.
    pub fn target(&self, reference: &Reference) -> Result<(Target, usize), Diagnostic> {
        let (target, length, span) = self.named(reference)?;
        let Target::Item(id) = target else { return Ok((target, length)) };
        let (Kind::Instances { of, .. } | Kind::Outputs { of, .. }) = self.items[id].kind else {
            return Ok((target, length));
        };
        let (Item { name, kind, .. }, rest) = (&self.items[of], &reference.steps[length..]);
        if let (Repetition::Count(_), Some(attribute)) =
            (kind.repetition(), rest.first().and_then(name_of))
        {
            return Err(Diagnostic::error(format!(
                "`{name}` has `count`, so it is a list of instances"
            ))
            .at(&span)
            .hint(format!(
                "name one, as in `{name}[0].{0}`, or all, as in `{name}[*].{0}`",
                attribute.text
            )));
        }
        let narrower = match (kind, attribute_read(rest, kind.repetition())) {
            (Kind::Call(call), Some((output, span))) => match self
                .names
                .get(&format!("{name}.{output}"))
            {
                None if call.module.is_partial => return Ok((Target::Unreadable, length)),
                None => {
                    let error =
                        Diagnostic::error(format!("`{name}` has no output `{output}`")).at(span);
                    return Err(error
                        .suggest(output, call.module.outputs().map(|(_, output)| &output.name)));
                }
                found => found,
            },
            (_, Some((attribute, _))) if !ADDRESS_ATTRIBUTES.contains(&attribute) => None,
            _ => self.names.get(&status_of(name)),
        };
        Ok((Target::Item(*narrower.unwrap_or(&id)), length))
    }

    /// The whole block or value, whatever is read from it.
    fn named(
        &self,
        Reference { root, steps }: &Reference,
    ) -> Result<(Target, usize, Span), Diagnostic> {
        let length = match root.text.as_str() {
            "self" => return Ok((Target::Itself, 0, root.span.clone())),
            "data" | "ephemeral" | "resource" => 2,
            _ => 1,
        };
        let words =
            [root].into_iter().chain(steps.iter().map_while(name_of).take(length)).collect_vec();
        let span = root.span.to(&words[words.len() - 1].span);
        let name = words.iter().map(|word| &word.text).join(".");
        let name = name.strip_prefix("resource.").unwrap_or(&name);
        let is_referable = |name: &str| {
            !["output.", "provider.", "check."].iter().any(|prefix| name.starts_with(prefix))
        };
        let declared =
            self.names.get(name).filter(|_| is_referable(name)).map(|&id| Target::Item(id));
        let built_in =
            || BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, target)| *target);
        match declared.or_else(built_in) {
            Some(target) => Ok((target, length, span)),
            None if self.is_partial => Ok((Target::Unreadable, 0, span)),
            None if words.len() == 1 => {
                let meant = ["var", "local"]
                    .map(|kind| format!("{kind}.{name}"))
                    .into_iter()
                    .find(|it| self.names.contains_key(it));
                let hint = meant
                    .map_or("if it is meant as text, put it in quotes".to_owned(), |it| {
                        format!("did you mean `{it}`?")
                    });
                Err(Diagnostic::error(format!("`{name}` is not declared")).at(&span).hint(hint))
            }
            None => {
                let known = self
                    .items
                    .iter()
                    .map(|item| item.name.as_str())
                    .filter(|name| is_referable(name));
                let known = known.chain(BUILT_IN.iter().map(|(name, _)| *name));
                Err(Diagnostic::error(format!("`{name}` is not declared"))
                    .at(&span)
                    .suggest(name, known))
            }
        }
    }

    /// The items that an expression reads. Linking has reported what it cannot.
    pub fn needs_of(&self, expr: &Expr) -> impl Iterator<Item = ItemId> {
        references(expr).into_iter().filter_map(|reference| match self.target(reference) {
            Ok((Target::Item(id), _)) => Some(id),
            _ => None,
        })
    }

    /// Links the items from `first` on.
    pub fn link(&mut self, first: ItemId, diagnostics: &mut Diagnostics) {
        let mut uses = vec![];
        for id in first..self.items.len() {
            let mut linker = Linker { module: self, needs: vec![], uses: &mut uses, diagnostics };
            linker.item(id);
            let needs = linker.needs;
            self.items[id].needs.extend(needs.into_iter().sorted().dedup());
        }
        for (id, used) in uses {
            match (&mut self.items[id].kind, used) {
                (Kind::Resource(resource), Use::Value) => resource.uses.value = true,
                (Kind::Resource(resource), Use::Address) => resource.uses.address = true,
                (Kind::Resource(resource), Use::Token(span)) => {
                    _ = resource.uses.token.get_or_insert(span)
                }
                (Kind::Resource(resource), Use::ListedMetadata) => {
                    resource.uses.listed_metadata = true
                }
                (Kind::Resource(resource), Use::Trigger) => resource.uses.as_trigger = true,
                _ => {}
            }
        }
    }

    /// The resource that `reference` names, and the attribute that it reads there, if any.
    pub fn resource_read<'r>(
        &self,
        reference: &'r Reference,
    ) -> Option<(ItemId, Option<(&'r str, &'r Span)>)> {
        let Ok((Target::Item(id), length)) = self.target(reference) else { return None };
        let Kind::Instances { of, .. } = self.items[id].kind else { return None };
        Some((of, attribute_read(&reference.steps[length..], self.items[of].kind.repetition())))
    }
}

enum Use {
    Value,
    Address,
    ListedMetadata,
    Token(Span),
    Trigger,
}

struct Linker<'a> {
    module: &'a Module,
    needs: Vec<ItemId>,
    uses: &'a mut Vec<(ItemId, Use)>,
    diagnostics: &'a mut Diagnostics,
}

impl Linker<'_> {
    fn item(&mut self, id: ItemId) {
        let kind = &self.module.items[id].kind;
        let mut in_instance = match kind.repetition() {
            Repetition::Single => vec![],
            Repetition::Count(_) => vec![Target::CountIndex],
            Repetition::ForEach(_) => vec![Target::EachKey, Target::EachValue],
        };
        match kind {
            Kind::Variable(variable) => {
                self.read(Condition::references(&variable.validations), &[]);
                self.needs.retain(|need| *need != id);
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
            Kind::Provider(body) => self.read(body_references(body), &[]),
            Kind::Check(asserts) => self.read(Condition::references(asserts), &[]),
            Kind::Resource(resource) => {
                self.read(body_references(&resource.body), &in_instance);
                self.read(Condition::references(&resource.lifecycle.preconditions), &in_instance);
                resource
                    .lifecycle
                    .replace_triggered_by
                    .iter()
                    .for_each(|trigger| self.trigger(trigger, &in_instance));
                in_instance.push(Target::Itself);
                self.read(Condition::references(&resource.lifecycle.postconditions), &in_instance);
                self.read(
                    resource.provisioners.iter().flat_map(|it| body_references(&it.body)),
                    &in_instance,
                );
                self.wait_for(&resource.depends_on);
            }
            Kind::Call(call) => {
                self.read(
                    call.arguments.values().flat_map(|argument| references(&argument.value)),
                    &in_instance,
                );
                // Only the variable waits for its argument, so two modules can feed each other.
                self.needs.clear();
                self.wait_for(&call.depends_on);
            }
            Kind::Instances { .. } | Kind::Outputs { .. } => {}
        }
        self.read(kind.repetition().references(), &[]);
    }

    fn read<'r>(
        &mut self,
        references: impl IntoIterator<Item = &'r Reference>,
        at_hand: &[Target],
    ) {
        for reference in references {
            let Some((target, _)) = self.diagnostics.take(self.module.target(reference)) else {
                continue;
            };
            let only_in = match target {
                Target::Item(id) => {
                    self.needs.push(id);
                    let read = self.module.resource_read(reference);
                    self.uses.extend(read.map(|(of, _)| (of, Use::Value)));
                    self.uses.extend(match read {
                        Some((of, Some((attribute, _))))
                            if ADDRESS_ATTRIBUTES.contains(&attribute) =>
                        {
                            Some((of, Use::Address))
                        }
                        Some((of, Some(("metadata", _)))) if lists_metadata(&reference.steps) => {
                            Some((of, Use::ListedMetadata))
                        }
                        Some((of, Some(("default_secret_name", span)))) => {
                            Some((of, Use::Token(span.clone())))
                        }
                        _ => None,
                    });
                    continue;
                }
                _ if at_hand.contains(&target) => continue,
                Target::CountIndex => "a block that has `count`",
                Target::EachKey | Target::EachValue => "a block that has `for_each`",
                Target::Itself => "a `postcondition` or a `provisioner`",
                _ => continue,
            };
            let Name { text, span } = &reference.root;
            self.diagnostics.push(
                Diagnostic::error(format!("`{text}` can be used only inside {only_in}")).at(span),
            );
        }
    }

    fn trigger(&mut self, expr: &Expr, at_hand: &[Target]) {
        let known = self.diagnostics.len();
        self.read(references(expr), at_hand);
        let read = if let ExprKind::Reference(reference) = &expr.kind {
            self.module.resource_read(reference)
        } else {
            None
        };
        match read {
            Some((of, None)) => self.uses.push((of, Use::Trigger)),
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
            if let Some((Target::Item(id), ..)) =
                self.diagnostics.take(self.module.named(reference))
            {
                self.needs.push(id);
            }
        }
    }
}
