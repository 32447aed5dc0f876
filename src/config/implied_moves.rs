//! The moves that adding or removing `count` implies.

use std::sync::Arc;

use foldhash::HashMap;

use super::address::{Address, Key};
use super::blocks::Repetition;

/// The resource blocks and module calls of one module, by name.
#[derive(Default)]
pub struct ImpliedMoves(HashMap<String, Block>);

struct Block {
    /// The key that an instance is moved from, and the one that it gets.
    implied: Option<(Key, Key)>,
    called: Option<Arc<ImpliedMoves>>,
}

impl ImpliedMoves {
    pub fn add(&mut self, name: &str, repetition: &Repetition, called: Option<Arc<Self>>) {
        let implied = match repetition {
            Repetition::Single | Repetition::Enabled(_) => Some((Key::Index(0), Key::None)),
            Repetition::Count(_) => Some((Key::None, Key::Index(0))),
            Repetition::ForEach(_) => None,
        };
        self.0.insert(name.to_owned(), Block { implied, called });
    }

    /// Finds the outermost part of `address` whose block has gained or lost `count`. Returns its
    /// index and its new key.
    pub fn implied_move(&self, address: &Address) -> Option<(usize, Key)> {
        let mut module = self;
        for (position, (name, key)) in address.parts().iter().enumerate() {
            let block = module.0.get(name)?;
            match &block.implied {
                Some((from, to)) if from == key => return Some((position, to.clone())),
                _ => module = block.called.as_ref()?,
            }
        }
        None
    }
}
