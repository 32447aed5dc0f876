//! An evaluated block becomes an object, and an object is read back in the block's shape.

mod advice;
mod arguments;
mod complete;
mod convert;
mod hidden;
mod hygiene;
mod legacy;
mod live;
mod node;
mod patch;
mod paths;
mod quantity;
mod query;
mod read_back;
mod read_object;
mod reader;
mod request;
mod scalar;
mod target;
mod untyped;
mod wait;
mod written;

use std::sync::Arc;

pub use arguments::Arguments;
pub use legacy::as_block;
use node::Node;
pub use patch::{Patch, merge_taints};
pub use paths::{api_path, is_unknown_name, parse as parse_path};
pub use query::{Answer, Fetch, Query};
pub use read_back::{Observed, as_state};
pub use request::{Credential, Request};
pub use wait::{Timeouts, Wait};
use written::Written;

use crate::diagnostic::{Diagnostics, Span};
use crate::object::{Json, Path};
use crate::schema::ResourceType;
use crate::value::{Block, Value};

/// What one resource instance asks of the cluster.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// What to apply. An unknown value is a null here.
    pub body: Json,
    /// Where those nulls are.
    pub unknown: Vec<Path>,
    /// The fields made from sensitive values. All that lies under such a path is sensitive.
    pub sensitive: Vec<Path>,
    pub wait: Wait,
    pub timeouts: Timeouts,
    /// As written in a `kubernetes_manifest`.
    pub computed_fields: Vec<Path>,
    /// The `name` in a `kubernetes_manifest`'s `field_manager` block.
    pub field_manager: Option<String>,
    /// Input that the API has no place for, or whose meaning has shifted.
    pub warnings: Diagnostics,
    /// The first place that only Terraform 0.11 would accept.
    pub old_syntax: Option<Span>,
    written: Arc<Written>,
    /// The `manifest` of a `kubernetes_manifest`.
    untyped: Option<Value>,
}

impl Manifest {
    /// `block` must hold no meta-arguments. An unknown value is never an error.
    pub fn new(resource_type: &'static ResourceType, block: &Block) -> Result<Self, Diagnostics> {
        let resource_type = legacy::serving_type(resource_type, block);
        let (mut written, mut findings) = Written::new(resource_type.layout(), block);
        let (Written { object, arguments, .. }, found) = (&mut written, &mut findings.diagnostics);

        let mut untyped = None;
        if resource_type.kind.is_some() {
            complete::object(resource_type, object, arguments, found);
        } else if let Some((value, span)) = untyped::manifest_of(block) {
            *object = untyped::object(&value, span, found);
            untyped = Some(value);
        }
        advice::give(resource_type, object, found);
        Ok(Self {
            body: object.to_json(),
            unknown: object.paths_where(Node::is_unknown),
            sensitive: object.paths_where(|node| node.sensitive),
            wait: Wait::new(object, arguments, found),
            timeouts: Timeouts::new(arguments),
            computed_fields: wait::computed_fields(arguments, found),
            field_manager: written.text(&["field_manager", "name"]),
            warnings: findings.warnings()?,
            old_syntax: findings.old_syntax,
            written: Arc::new(written),
            untyped,
        })
    }

    /// The fields that are sent only when something else changes, and that something: a Secret's
    /// write-only keys with their revisions, or `computed_fields` with their own values.
    pub fn sent_once(&self) -> Option<(Vec<Path>, Json)> {
        let arguments = &self.written.arguments;
        let write_only = ["data_wo", "binary_data_wo"].into_iter().filter_map(|name| {
            let revision = arguments.get(&format!("{name}_revision"))?.to_json();
            let keys = arguments.get(name)?;
            let each = keys.entries().iter().map(|(key, _)| Path::of(&["data", key]));
            Some((
                if keys.is_unknown() { vec![Path::of(&["data"])] } else { each.collect() },
                revision,
            ))
        });
        let computed = self.computed_fields.iter().filter_map(|field| {
            let value = field.find(&self.body)?;
            let leaves = Path::leaves(value)
                .into_iter()
                .map(|leaf| field.iter().chain(leaf.iter()).cloned().collect());
            Some((leaves.collect(), value.clone()))
        });
        let (fields, tokens): (Vec<_>, Vec<_>) = write_only.chain(computed).unzip();
        (!fields.is_empty()).then(|| (fields.concat(), tokens.into()))
    }
}

#[cfg(test)]
pub(crate) mod tests;
