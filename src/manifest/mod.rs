//! An evaluated block becomes an object, and an object is read back in the block's shape.

mod advice;
mod complete;
mod convert;
mod hidden;
mod hygiene;
mod legacy;
mod live;
mod node;
mod paths;
mod quantity;
mod read_back;
mod read_object;
mod scalar;
mod untyped;
mod wait;

use std::sync::Arc;

use convert::Converter;
use node::Node;
pub use paths::api_path;
pub use read_back::Observed;
pub use wait::{Timeouts, Wait};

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
    /// Input that the API has no place for, or whose meaning has shifted.
    pub warnings: Diagnostics,
    /// The first place that only Terraform 0.11 would accept.
    pub old_syntax: Option<Span>,
    written: Arc<Written>,
}

#[derive(Debug)]
struct Written {
    resource_type: &'static ResourceType,
    object: Node,
    /// What is not part of the object, such as `timeouts`.
    arguments: Node,
    /// The `manifest` of a `kubernetes_manifest`.
    untyped: Option<Value>,
}

impl Manifest {
    /// `block` must hold no meta-arguments. An unknown value is never an error.
    pub fn new(resource_type: &'static ResourceType, block: &Block) -> Result<Self, Diagnostics> {
        let resource_type = legacy::serving_type(resource_type, block);
        let mut converter = Converter::default();
        let mut object = converter.block(resource_type.layout(), block);
        let arguments = object.take_arguments();
        let Converter { mut diagnostics, old_syntax } = converter;

        let mut untyped = None;
        if resource_type.kind.is_some() {
            complete::object(resource_type, &mut object, &arguments, &mut diagnostics);
        } else if let Some((value, span)) = untyped::manifest_of(block) {
            object = untyped::object(&value, span, &mut diagnostics);
            untyped = Some(value);
        }
        advice::give(resource_type, &object, &mut diagnostics);
        let wait = Wait::new(&object, &arguments, &mut diagnostics);
        let computed_fields = wait::computed_fields(&arguments, &mut diagnostics);

        let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
        diagnostics.sort_by_key(|found| found.labels.first().map(|label| label.span.clone()));
        // The blocks that one `dynamic` block makes all have the same faults.
        diagnostics.dedup();
        let warnings = Diagnostics::from_iter(diagnostics);
        if warnings.has_errors() {
            return Err(warnings);
        }
        Ok(Self {
            body: object.to_json(),
            unknown: object.paths_where(Node::is_unknown),
            sensitive: object.paths_where(|node| node.sensitive),
            wait,
            timeouts: Timeouts::new(&arguments),
            computed_fields,
            warnings,
            old_syntax,
            written: Arc::new(Written { resource_type, object, arguments, untyped }),
        })
    }
}
