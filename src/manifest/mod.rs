//! Converts an evaluated block to a Kubernetes object, and an object back to the block's shape.
//!
//! A [`Manifest`] is a whole object, a [`Patch`] some fields of one, a [`Query`] a data source, and
//! a [`Request`] asks for a credential. [`Arguments`] serves the blocks of other providers. This
//! module must not know about stacks or plans, and never contacts a cluster.

mod arguments;
mod complete;
mod convert;
mod hidden;
mod legacy;
mod live;
mod locate;
mod node;
mod normalize;
mod observed;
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
mod warnings;
mod written;

use std::sync::Arc;

pub use arguments::Arguments;
pub use legacy::as_block;
use node::Node;
use normalize::Repeats;
pub use observed::Observed;
pub use patch::{Patch, merge_taints};
pub use paths::{api_path, parse as parse_path};
pub use quantity::magnitude;
pub use query::{Answer, Fetch, Query};
pub use read_back::as_state;
pub use request::{Credential, Request};
pub use scalar::duration;
pub use wait::{Timeouts, Wait};
use written::Written;

use crate::diagnostic::{Diagnostics, Span};
use crate::object::{Json, Path};
use crate::schema::ResourceType;
use crate::value::{Block, Value};

/// The Kubernetes object that one resource instance declares, and how to wait for it.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// The object to apply, with a null for each unknown value.
    pub body: Arc<Json>,
    /// The paths of the unknown values.
    pub unknown: Vec<Path>,
    /// The paths of sensitive values. Everything under such a path is sensitive.
    pub sensitive: Vec<Path>,
    pub wait: Wait,
    pub timeouts: Timeouts,
    /// The `computed_fields` of a `kubernetes_manifest`.
    pub computed_fields: Vec<Path>,
    /// The fields of its `object` that the configuration reads.
    pub read_fields: Vec<Path>,
    /// The `name` in a `kubernetes_manifest`'s `field_manager` block.
    pub field_manager: Option<String>,
    /// Warnings about input that has no field in the API, or whose meaning has changed.
    pub warnings: Diagnostics,
    /// The first use of Terraform 0.11 syntax.
    pub old_syntax: Option<Span>,
    written: Arc<Written>,
    /// The `manifest` of a `kubernetes_manifest`.
    untyped: Option<Value>,
}

impl Manifest {
    /// `block` must hold no meta-arguments. An unknown value is never an error.
    pub fn new(resource_type: &'static ResourceType, block: &Block) -> Result<Self, Diagnostics> {
        Self::read(resource_type, block, Repeats::Refused)
    }

    /// The same, and the items of a list may have the same keys, as under client-side apply.
    pub fn with_repeats(ty: &'static ResourceType, block: &Block) -> Result<Self, Diagnostics> {
        Self::read(ty, block, Repeats::Kept)
    }

    fn read(
        resource_type: &'static ResourceType,
        block: &Block,
        repeats: Repeats,
    ) -> Result<Self, Diagnostics> {
        let resource_type = legacy::effective_type(resource_type, block);
        let (mut written, mut findings) = Written::new(resource_type.layout(), block);
        let (Written { object, arguments, .. }, diagnostics) =
            (&mut written, &mut findings.diagnostics);

        let mut untyped = None;
        if resource_type.kind.is_some() {
            complete::object(resource_type, object, arguments, diagnostics);
        } else if let Some((value, span)) = untyped::manifest_of(block) {
            *object = untyped::object(&value, span, repeats, diagnostics);
            untyped = Some(value);
        }
        warnings::add(resource_type, object, diagnostics);
        Ok(Self {
            body: object.to_json().into(),
            unknown: object.paths_where(Node::is_unknown),
            sensitive: object.paths_where(|node| node.sensitive),
            wait: Wait::new(object, arguments, diagnostics),
            timeouts: Timeouts::new(arguments),
            computed_fields: wait::computed_fields(arguments, diagnostics),
            read_fields: vec![],
            field_manager: written.text(&["field_manager", "name"]),
            warnings: findings.warnings()?,
            old_syntax: findings.old_syntax,
            written: Arc::new(written),
            untyped,
        })
    }

    /// Copies the body first, if a change shares it.
    pub fn body_mut(&mut self) -> &mut Json {
        Arc::make_mut(&mut self.body)
    }

    /// The fields that are sent only when a trigger changes, and that trigger: a Secret's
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
