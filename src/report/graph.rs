//! The dependency graph in DOT or Mermaid.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::config::Address;

/// The language that `graph` prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    Dot,
    Mermaid,
}

/// Renders the graph. Each arrow leads from an instance to one of its dependencies.
pub fn graph(dependencies: &[(&Address, BTreeSet<&Address>)], format: GraphFormat) -> String {
    let nodes = dependencies.iter().map(|(address, _)| *address);
    let edges = dependencies
        .iter()
        .flat_map(|(address, needs)| needs.iter().map(move |need| (*address, *need)));
    match format {
        GraphFormat::Dot => {
            let name = |address: &Address| {
                format!("\"{}\"", address.to_string().replace('\\', "\\\\").replace('"', "\\\""))
            };
            let nodes: String = nodes.map(|node| format!("  {};\n", name(node))).collect();
            let edges: String =
                edges.map(|(from, to)| format!("  {} -> {};\n", name(from), name(to))).collect();
            format!("digraph G {{\n  rankdir = \"RL\";\n  node [shape = rect];\n{nodes}{edges}}}\n")
        }
        GraphFormat::Mermaid => {
            let ids: HashMap<_, _> = nodes.clone().zip(0..).collect();
            let escape = |letter: char| {
                if "\"#<>&`".contains(letter) {
                    format!("#{};", u32::from(letter))
                } else {
                    letter.to_string()
                }
            };
            let label =
                |address: &Address| address.to_string().chars().map(escape).collect::<String>();
            let nodes: String = nodes
                .zip(0..)
                .map(|(node, id)| format!("  n{id}[\"{}\"]\n", label(node)))
                .collect();
            let edges: String = edges
                .filter_map(|(from, to)| {
                    Some(format!("  n{} --> n{}\n", ids.get(from)?, ids.get(to)?))
                })
                .collect();
            format!("flowchart RL\n{nodes}{edges}")
        }
    }
}
