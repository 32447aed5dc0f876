//! Checks a block against its layout, and builds the object.

mod attribute;

use std::ptr;

use super::node::{Form, Node, Origin, Step};
use super::{legacy, normalize, paths};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::schema::{Collection, Condition, Element, Layout, Member, Place};
use crate::value::{Block, Content, Entry, Value};

/// Converts blocks to objects. An invalid value is reported and becomes unknown, so that it causes
/// only one error.
#[derive(Default)]
pub struct Converter {
    pub diagnostics: Diagnostics,
    pub old_syntax: Option<Span>,
}

type Entries<'a> = [(&'static Member, &'a Entry)];

impl Converter {
    pub fn block(&mut self, layout: &'static Layout, block: &Block) -> Node {
        let modern = legacy::modernize(layout, block);
        let block = modern.as_ref().unwrap_or(block);
        let mut entries: Vec<_> = (block.entries.iter())
            .filter_map(|entry| Some((self.member_for(layout, entry)?, entry)))
            .collect();
        entries.sort_by_key(|&(member, _)| ptr::from_ref(member));

        let mut node = Node::written(Form::Map(Vec::new()), &block.span, Step::Index(0));
        for entries in entries.chunk_by(|(a, _), (b, _)| ptr::eq(*a, *b)) {
            let (member, first) = entries[0];
            let converted = match (member.layout(), member.element) {
                (Some(inside), _) => self.blocks(member, inside, entries),
                (None, Element::Scalar(scalar)) => self.attribute(member, scalar, entries),
                (None, Element::Struct(_)) => None,
            };
            match converted {
                Some(_) if member.place == Place::Nowhere => self.diagnostics.push(
                    Diagnostic::warning(format!(
                        "Kubernetes has no field for `{}` here",
                        first.name
                    ))
                    .label(&first.name_span, "it is left out"),
                ),
                Some(converted) => node.insert_at(member.path, converted),
                None => {}
            }
        }
        self.fill(layout, &mut node, &block.span);
        if let Some(api) = layout.api {
            normalize::for_apply(api, &mut node);
        }
        node
    }

    fn member_for(&mut self, layout: &'static Layout, entry: &Entry) -> Option<&'static Member> {
        let name = &entry.name;
        let error = match (layout.member(name), &entry.content) {
            (Some(member), _) if member.place != Place::ReadOnly => return Some(member),
            (Some(_), Content::Value(value, _)) if value.is_null() => return None,
            (Some(_), _) => Diagnostic::error(format!("`{name}` is set by the server"))
                .hint("remove it; it can be referred to, but not written"),
            // The name is a key of the sensitive value, so it is not quoted.
            (None, Content::Value(value, span))
                if value.is_sensitive() && *span == entry.name_span =>
            {
                Diagnostic::error("this sensitive object has an unknown attribute")
            }
            (None, content) => {
                let what = if let Content::Value(..) = content { "attribute" } else { "block" };
                paths::unknown_name(layout, what, name)
            }
        };
        self.diagnostics.push(error.at(&entry.name_span));
        None
    }

    /// Adds the provider's defaults, reports missing required fields, and drops those that do not
    /// apply.
    fn fill(&mut self, layout: &'static Layout, node: &mut Node, span: &Span) {
        let sets_nothing = node.is_empty_collection();
        for member in &layout.members {
            if let Some(provider_default) = &member.provider_default
                && !(provider_default.only_if_non_empty && sets_nothing)
            {
                let origin = Origin::ProviderDefault(member);
                node.insert_if_missing(
                    member.path,
                    Node { origin, ..Node::of(provider_default.value.clone()) },
                );
            } else if member.required && !node.is_unknown() && node.find(member.path).is_none() {
                let what = if member.layout().is_some() { "block" } else { "attribute" };
                let message = format!("missing required {what} `{}`", member.name);
                self.diagnostics.push(Diagnostic::error(message).at(span));
            }
        }
        for member in &layout.members {
            if let (Some(condition), [key]) = (member.condition, member.path)
                && !may_hold(condition, node)
            {
                node.remove(key);
            }
        }
    }

    fn blocks(
        &mut self,
        member: &'static Member,
        inside: &'static Layout,
        entries: &Entries,
    ) -> Option<Node> {
        let (mut items, mut unknown) = (Vec::new(), None);
        for (_, entry) in entries {
            match &entry.content {
                Content::Block(block) => items.push(self.block(inside, block)),
                Content::UnknownBlocks(block) => {
                    self.block(inside, block);
                    unknown = Some(&block.span);
                }
                Content::Value(value, _) if value.is_null() => {}
                Content::Value(value, span) => {
                    if member.declared.is_some_and(|attribute| attribute.is_block) {
                        self.note_old_syntax(&entry.name_span);
                    }
                    for object in legacy::flatten(value).iter().filter(|item| !item.is_null()) {
                        if let Some(block) = legacy::as_block(object, span) {
                            items.push(self.block(inside, &block));
                            continue;
                        }
                        if !object.is_unknown() {
                            self.mismatch(member, "a block", object, span);
                        }
                        unknown = Some(span);
                    }
                }
            }
        }
        for (index, item) in items.iter_mut().enumerate() {
            if let Origin::Written(_, step) = &mut item.origin {
                *step = Step::Index(index);
            }
        }

        let span = items.first().and_then(Node::span).or(unknown)?.clone();
        let is_list = member.collection.is_sequence() || normalize::is_projection(member);
        let form = match (is_list, unknown) {
            (true, None) => Form::List(normalize::split_projections(inside, items)),
            (true, Some(_)) => Form::Unknown,
            (false, _) => self.only(member, items),
        };
        Some(self.finish(member, Node::written(form, &span, Step::Member(member))))
    }

    /// The first of the blocks, for a field that holds a single struct.
    fn only(&mut self, member: &Member, items: Vec<Node>) -> Form {
        if let Some(second) = items.get(1).and_then(Node::span) {
            let name = &member.name;
            let may_repeat = member.declared.is_some_and(|attribute| {
                !attribute.once && attribute.collection != Collection::One
            });
            self.diagnostics.push(if may_repeat {
                Diagnostic::warning(format!("only the first `{name}` block is used"))
                    .label(second, "Kubernetes accepts only one")
            } else {
                Diagnostic::error(format!("only one `{name}` block is allowed"))
                    .label(second, "this is the second")
            });
        }
        items.into_iter().next().map_or(Form::Unknown, |item| item.form)
    }

    fn finish(&mut self, member: &Member, mut node: Node) -> Node {
        if member.is_set() {
            // A set may be reordered, so a mark cannot stay with one index.
            node.sensitive |= node.contains(|node| node.sensitive);
        }
        let (keys, is_set) = (member.keys(), member.is_set());
        let list_key = normalize::ListKey { keys, is_set, repeats: normalize::Repeats::Refused };
        normalize::deduplicate(&mut node, &member.name, list_key, &mut self.diagnostics);
        node
    }

    fn mismatch(&mut self, member: &Member, expected: &str, value: &Value, span: &Span) -> Form {
        let error = Diagnostic::error(format!("`{}` must be {expected}", member.name));
        self.diagnostics.push(error.label(span, format!("this is {}", value.described())));
        Form::Unknown
    }

    /// Records Terraform 0.11 syntax, except in JSON, which can only write a block as an attribute.
    fn note_old_syntax(&mut self, span: &Span) {
        let is_first = self.old_syntax.as_ref().is_none_or(|first| span < first);
        if is_first && !span.source().name.ends_with(".json") {
            self.old_syntax = Some(span.clone());
        }
    }
}

fn may_hold(condition: Condition, node: &Node) -> bool {
    let (Condition::If(key, wanted) | Condition::Unless(key, wanted)) = condition;
    let is_wanted = match node.get(key).map(Node::scalar) {
        Some(None) => return true,
        Some(Some(json)) => json == wanted || (json == true && wanted == "true"),
        None => false,
    };
    is_wanted == matches!(condition, Condition::If(..))
}
