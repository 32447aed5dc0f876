//! Terraform's JSON syntax, lowered to the same tree as the native one.

mod grammar;
mod read;

use std::sync::Arc;

use foldhash::HashSet;

use grammar::Scope;
use read::{Content, Member, Node};

use super::errors::{in_source_order, repeated_names};
use super::excerpt::Excerpt;
use super::parse::{File, template};
use super::tree::{Attribute, Block, Body, Expr, ExprKind, Name};
use crate::diagnostic::{Diagnostic, Diagnostics, Source, Span};

/// Parses a `.tf.json` file. A provider's nested blocks mostly come out as attributes.
pub fn parse_json(source: &Arc<Source>) -> Result<File, Diagnostics> {
    parse(source, Scope::File)
}

/// Parses a `.tfvars.json` file, whose strings are not templates.
pub fn parse_json_values(source: &Arc<Source>) -> Result<File, Diagnostics> {
    parse(source, Scope::Literal)
}

fn parse(source: &Arc<Source>, scope: Scope) -> Result<File, Diagnostics> {
    let excerpt = Excerpt::whole(source);
    let root = read::read(&excerpt)?;
    let mut lowering = Lowering { excerpt: &excerpt, errors: Diagnostics::default() };
    let body = lowering.body(&root, scope);
    in_source_order(lowering.errors).into_result(File { body, old_syntax: None, repairs: vec![] })
}

#[derive(Clone, Copy)]
struct Reading {
    is_literal: bool,
    skips_comments: bool,
}

struct Lowering<'a> {
    excerpt: &'a Excerpt<'a>,
    errors: Diagnostics,
}

impl Lowering<'_> {
    fn body(&mut self, node: &Node, scope: Scope) -> Body {
        let mut body = Body::default();
        let repeated: HashSet<_> = node.repeated_blocks().collect();
        for member in self.members(node) {
            let name = self.name(member);
            let is_provided_block = scope.is_provided()
                && (repeated.contains(&*name.text) || member.value.needs_to_be_block());
            match scope.block(&name.text).or(is_provided_block.then_some((0, Scope::Provided))) {
                Some((labels, inner)) => {
                    let header = Block {
                        braces: name.span.clone(),
                        kind: name,
                        labels: Vec::new(),
                        body: Body::default(),
                    };
                    self.blocks(header, labels, &member.value, inner, &mut body.blocks);
                }
                None if scope == Scope::File => self.errors.push(
                    Diagnostic::error(format!("unknown kind of block `{}`", name.text))
                        .at(&name.span)
                        .suggest(&name.text, Scope::top_level_kinds()),
                ),
                None => {
                    let is_literal = scope.takes_literally(&name.text);
                    let reading = Reading { is_literal, skips_comments: scope.is_provided() };
                    let value = self.expression(&member.value, reading);
                    body.attributes.push(Attribute { name, value });
                }
            }
        }
        self.errors.extend(repeated_names(body.attributes.iter().map(|attribute| &attribute.name)));
        body
    }

    /// Each label that `header` lacks is one more level of keys, and the last level holds bodies.
    fn blocks(
        &mut self,
        header: Block,
        lacks: usize,
        node: &Node,
        scope: Scope,
        all: &mut Vec<Block>,
    ) {
        match &node.content {
            Content::Scalar(value) if value.is_null() => {}
            _ if lacks == 0 => all.extend(
                node.each()
                    .iter()
                    .map(|body| Block { body: self.body(body, scope), ..header.clone() }),
            ),
            _ => {
                for member in self.members(node) {
                    let mut header = header.clone();
                    header.labels.push(self.name(member));
                    self.blocks(header, lacks - 1, &member.value, scope, all);
                }
            }
        }
    }

    /// The members of an object or of an array of objects, less the comments.
    fn members<'n, 'e>(&mut self, node: &'n Node<'e>) -> Vec<&'n Member<'e>> {
        let mut all = Vec::new();
        for node in node.each() {
            match &node.content {
                Content::Object(members) => {
                    all.extend(members.iter().filter(|one| !one.is_comment()))
                }
                _ => self.errors.push(
                    Diagnostic::error("expected an object")
                        .at(&self.span(node))
                        .note("a file, each label of a block and its body are written `{ ... }`"),
                ),
            }
        }
        all
    }

    fn expression(&mut self, node: &Node, reading: Reading) -> Expr {
        let kind = match &node.content {
            Content::Scalar(value) => ExprKind::Literal(value.clone()),
            Content::String(text) => self.string(text, reading),
            Content::Array(nodes) => {
                ExprKind::Tuple(nodes.iter().map(|node| self.expression(node, reading)).collect())
            }
            Content::Object(members) => self.object(members, reading),
        };
        Expr { kind, span: self.span(node) }
    }

    fn object(&mut self, members: &[Member], reading: Reading) -> ExprKind {
        let members = members.iter().filter(|one| !(reading.skips_comments && one.is_comment()));
        let names: Vec<_> = members.clone().map(|member| self.name(member)).collect();
        self.errors.extend(repeated_names(&names));
        let entries = members.zip(names).map(|(member, Name { span, .. })| {
            let key = Expr { kind: self.string(&member.key, reading), span };
            (key, self.expression(&member.value, reading))
        });
        ExprKind::Object(entries.collect())
    }

    fn string(&mut self, text: &Excerpt, reading: Reading) -> ExprKind {
        let parsed = if reading.is_literal { None } else { self.errors.take(template(text)) };
        parsed.unwrap_or_else(|| ExprKind::Literal(text.text().into()))
    }

    fn name(&self, member: &Member) -> Name {
        Name { text: member.key.text().into(), span: self.excerpt.span(member.key_range.clone()) }
    }

    fn span(&self, node: &Node) -> Span {
        self.excerpt.span(node.range.clone())
    }
}
