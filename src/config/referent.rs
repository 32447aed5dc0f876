//! Resolves references to what they name.

use itertools::Itertools;

use super::blocks::Repetition;
use super::module::{Item, ItemId, Kind, Module, status_of};
use crate::diagnostic::{Diagnostic, Span};
use crate::eval::references;
use crate::syntax::{Expr, ExprKind, Name, Reference, Step};

/// The attributes that hold a load balancer's address, which comes after the object itself.
pub const ADDRESS_ATTRIBUTES: &[&str] = &["status", "load_balancer_ingress"];

/// What a reference names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Referent {
    Item(ItemId),
    CountIndex,
    EachKey,
    EachValue,
    ModulePath,
    RootPath,
    WorkingDirectory,
    Workspace,
    Applying,
    SelfObject,
    /// The name may be declared in a file that could not be read.
    Unreadable,
}

/// What one reference reads of a resource's instances.
pub struct ResourceRead<'r> {
    pub of: ItemId,
    /// The outermost attribute, with its place.
    pub attribute: Option<(&'r str, &'r Span)>,
    /// All that it reads lies under these nested attributes.
    pub path: Vec<&'r str>,
}

const BUILT_IN: &[(&str, Referent)] = &[
    ("count.index", Referent::CountIndex),
    ("each.key", Referent::EachKey),
    ("each.value", Referent::EachValue),
    ("path.module", Referent::ModulePath),
    ("path.root", Referent::RootPath),
    ("path.cwd", Referent::WorkingDirectory),
    ("terraform.workspace", Referent::Workspace),
    ("terraform.env", Referent::Workspace),
    ("terraform.applying", Referent::Applying),
    ("tofu.workspace", Referent::Workspace),
    ("tofu.applying", Referent::Applying),
];

pub fn name_of(step: &Step) -> Option<&Name> {
    if let Step::Attribute(name) = step { Some(name) } else { None }
}

/// The attribute that `steps` read from an instance, past its key or splat.
fn attribute_read<'a>(steps: &'a [Step], repetition: &Repetition) -> Option<(&'a str, &'a Span)> {
    match (steps.first()?, repetition) {
        (Step::Attribute(name), Repetition::Single | Repetition::Enabled(_)) => {
            Some((&name.text, &name.span))
        }
        (
            Step::Index(Expr { kind: ExprKind::Literal(key), span }),
            Repetition::Single | Repetition::Enabled(_),
        ) if let Some(key) = key.as_str() => Some((key, span)),
        (Step::Index(_), Repetition::Count(_) | Repetition::ForEach(_)) => {
            attribute_read(&steps[1..], &Repetition::Single)
        }
        (Step::Splat(_, steps), _) => attribute_read(steps, &Repetition::Single),
        _ => None,
    }
}

/// The attributes that `steps` lead through in an instance, as far as those are written out.
fn attribute_path<'a>(steps: &'a [Step], repetition: &Repetition) -> Vec<&'a str> {
    let steps = match (steps, repetition) {
        (_, Repetition::Single | Repetition::Enabled(_)) => steps,
        ([Step::Index(_), rest @ ..], _) => rest,
        ([Step::Splat(_, inside), ..], Repetition::Count(_)) => inside,
        _ => &[],
    };
    let is_position = |step: &&Step| match step {
        Step::Index(Expr { kind: ExprKind::Literal(key), .. }) => key.as_number().is_some(),
        _ => false,
    };
    steps.iter().filter(|it| !is_position(it)).map_while(name_of).map(|it| &*it.text).collect()
}

impl Module {
    /// Resolves `reference`. Returns what it names, and how many of its steps are part of the name.
    pub fn referent(&self, reference: &Reference) -> Result<(Referent, usize), Diagnostic> {
        let (referent, length, span) = self.named(reference)?;
        let Referent::Item(id) = referent else { return Ok((referent, length)) };
        let (Kind::Instances { of, .. } | Kind::Outputs { of, .. }) = self.items[id].kind else {
            return Ok((referent, length));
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
            (Kind::ModuleCall(call), Some((output, span))) => match self
                .names
                .get(&format!("{name}.{output}"))
            {
                None if call.module.is_partial => return Ok((Referent::Unreadable, length)),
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
        Ok((Referent::Item(*narrower.unwrap_or(&id)), length))
    }

    /// Resolves `reference` to the whole block or value, whatever attribute is read from it.
    pub(super) fn named(
        &self,
        Reference { root, steps }: &Reference,
    ) -> Result<(Referent, usize, Span), Diagnostic> {
        let length = match root.text.as_str() {
            "self" => return Ok((Referent::SelfObject, 0, root.span.clone())),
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
            self.names.get(name).filter(|_| is_referable(name)).map(|&id| Referent::Item(id));
        let built_in =
            || BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, referent)| *referent);
        match declared.or_else(built_in) {
            Some(referent) => Ok((referent, length, span)),
            None if self.is_partial => Ok((Referent::Unreadable, 0, span)),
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

    /// The items that an expression reads. Linking has already reported undeclared references.
    pub fn needs_of(&self, expr: &Expr) -> impl Iterator<Item = ItemId> {
        references(expr).into_iter().filter_map(|reference| match self.referent(reference) {
            Ok((Referent::Item(id), _)) => Some(id),
            _ => None,
        })
    }

    /// What `reference` reads of a resource. `None` if it names none.
    pub fn resource_read<'r>(&self, reference: &'r Reference) -> Option<ResourceRead<'r>> {
        let Ok((Referent::Item(id), length)) = self.referent(reference) else { return None };
        let Kind::Instances { of, .. } = self.items[id].kind else { return None };
        let (steps, repetition) = (&reference.steps[length..], self.items[of].kind.repetition());
        let (attribute, path) =
            (attribute_read(steps, repetition), attribute_path(steps, repetition));
        Some(ResourceRead { of, attribute, path })
    }
}
