//! Decoding an object once for the draft and the plan.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::graph::NodeId;
use crate::provider::Decoded;
use crate::value::Block;

/// The objects that a draft has decoded, each with the content that its block had then. Other
/// resources are not kept, since decoding them may read files or their provider's settings.
#[derive(Default)]
pub struct DecodedObjects(RefCell<HashMap<NodeId, (Block, Decoded)>>);

impl DecodedObjects {
    pub fn keep(&mut self, node: NodeId, content: Block, decoded: Decoded) {
        self.0.get_mut().insert(node, (content, decoded));
    }

    /// Gives each object out once, and only if its block still has the same content.
    pub fn take(&self, node: NodeId, content: &Block) -> Option<Decoded> {
        let (drafted, decoded) = self.0.borrow_mut().remove(&node)?;
        (drafted == *content).then_some(decoded)
    }
}
