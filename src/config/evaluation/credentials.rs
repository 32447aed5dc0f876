//! Finds the variables that a provider's credentials are made from.

use foldhash::HashSet;

use super::module_instance::ModuleInstance;
use super::tree::{Node, ROOT, Tree};
use crate::config::blocks::Repetition;
use crate::config::module::Kind;
use crate::eval::references;
use crate::graph::Graph;
use crate::syntax::{Body, Expr, ExprKind};

const CREDENTIALS: &[&str] = &[
    "client_certificate",
    "client_key",
    "exec",
    "password",
    "registries",
    "registry",
    "token",
    "username",
];

/// The root module's variables that a provider's credentials are made from.
pub fn variables<'c>(tree: &Tree<'c>, graph: &Graph<Node>) -> HashSet<&'c str> {
    let mut pending = vec![];
    for ModuleInstance { module, nodes, .. } in tree.active_modules() {
        let providers = module.items.iter().filter_map(|item| {
            if let Kind::Provider(provider) = &item.kind { Some(provider) } else { None }
        });
        for provider in providers {
            let mut exprs = credentials_in(&provider.body, false);
            let reads_each =
                exprs.iter().flat_map(|expr| references(expr)).any(|it| it.root.text == "each");
            if let (Repetition::ForEach(for_each), true) = (&provider.repetition, reads_each) {
                exprs.push(for_each);
            }
            pending.extend(
                exprs.into_iter().flat_map(|expr| module.needs_of(expr)).map(|item| nodes[item]),
            );
        }
    }
    let (mut seen, mut found) = (HashSet::default(), HashSet::default());
    while let Some(node) = pending.pop() {
        let Node::Item(module_instance, item) = graph[node] else { continue };
        match &tree.modules[module_instance].module.items[item].kind {
            Kind::Variable(variable) if module_instance == ROOT => {
                _ = found.insert(variable.name.as_str())
            }
            // A resource's attributes do not count as made from its arguments.
            Kind::Instances { .. } | Kind::ModuleCall(_) => {}
            _ => pending.extend(graph.needs(node).filter(|need| seen.insert(*need))),
        }
    }
    found
}

fn credentials_in(body: &Body, is_inside: bool) -> Vec<&Expr> {
    let attributes =
        body.attributes.iter().flat_map(|it| credentials_of(&it.name.text, &it.value, is_inside));
    let blocks = body.blocks.iter().flat_map(|it| {
        credentials_in(&it.body, is_inside || CREDENTIALS.contains(&it.kind.text.as_str()))
    });
    attributes.chain(blocks).collect()
}

fn credentials_of<'a>(name: &str, value: &'a Expr, is_inside: bool) -> Vec<&'a Expr> {
    match &value.kind {
        _ if is_inside || CREDENTIALS.contains(&name) => vec![value],
        ExprKind::Object(pairs) => pairs
            .iter()
            .flat_map(|(key, value)| {
                credentials_of(key.span.text().trim_matches('"'), value, false)
            })
            .collect(),
        // The Helm provider's whole connection, given as one value.
        _ if name == "kubernetes" => vec![value],
        _ => vec![],
    }
}
