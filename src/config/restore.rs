//! The module that a rollback applies: one block for each instance of a revision, in its order.

use itertools::Itertools;

use super::blocks::{Output, ResourceBlock, RestoredResource};
use super::module::{ItemId, Kind, Module};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::environment::Environment;
use crate::graph::Graph;
use crate::value::Value;

/// Each node of `order` needs only earlier ones. One with no resource only passes the order on.
/// Messages quote the addresses, as the lines of a file called `title`.
pub fn module(
    title: &str,
    order: &Graph<Option<RestoredResource>>,
    outputs: Vec<(String, Value)>,
    environment: &Environment,
) -> Result<Module, Diagnostic> {
    let name = |node| match &order[node] {
        Some(RestoredResource { address, .. }) => address.to_string(),
        None => format!("step {node:?}"),
    };
    let names = order.ids().map(name).collect_vec();
    let source = Source::new(title, names.join("\n") + "\n");
    let (mut module, mut start) = (Module::default(), 0);
    // For each node, the item that its dependents wait for.
    let mut awaited: Vec<ItemId> = vec![];
    for (node, name) in order.ids().zip(names) {
        let header = Span::new(&source, start..start + name.len());
        start += name.len() + 1;
        let kind = order[node].clone().map_or(Kind::Check(vec![]), |resource| {
            Kind::Resource(ResourceBlock::restoring(resource, header.clone(), environment).into())
        });
        let item = module.items.len();
        module.declare(name.clone(), &header, kind)?;
        module.items[item].needs.extend(order.needs(node).map(|need| awaited[need.index()]));
        awaited.push(module.names[&name]);
    }
    for (name, value) in outputs {
        let output = Output::constant(&name, value, &Span::nowhere());
        module.declare(format!("output.{name}"), &Span::nowhere(), Kind::Output(output.into()))?;
    }
    Ok(module)
}
