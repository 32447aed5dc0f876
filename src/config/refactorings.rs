//! What becomes of a stored address: `moved` and `removed` blocks, and implied moves.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::address::{Address, Key};
use super::blocks::{Move, RefactoringBlocks};
use super::implied_moves::ImpliedMoves;
use crate::diagnostic::Span;

/// The `moved` and `removed` blocks of every module instance, with full addresses, and
/// the moves that adding or removing `count` implies.
#[derive(Clone, Default)]
pub struct Refactorings {
    moves: Vec<Move>,
    /// Positions in `moves`, by the source without its last key.
    moves_by_source: HashMap<Address, Vec<usize>>,
    /// The destinations of `moved` blocks, which no implied move may take.
    destinations: HashSet<Address>,
    /// The address and `destroy` setting of each `removed` block.
    removals: Vec<(Address, bool)>,
    implied_moves: Arc<ImpliedMoves>,
}

impl Refactorings {
    pub(super) fn new(implied_moves: Arc<ImpliedMoves>) -> Self {
        Self { implied_moves, ..Self::default() }
    }

    /// Adds the blocks of the module instance at `place`.
    pub(super) fn include(&mut self, blocks: &RefactoringBlocks, place: &Address) {
        for Move { from, to, span } in &blocks.moves {
            let moved = Move { from: place.join(from), to: place.join(to), span: span.clone() };
            let source = moved.from.up_to(moved.from.parts().len() - 1, Key::None);
            self.moves_by_source.entry(source).or_default().push(self.moves.len());
            self.destinations.extend((!moved.is_of_whole_block()).then(|| moved.to.clone()));
            self.moves.push(moved);
        }
        self.removals
            .extend(blocks.removals.iter().map(|(from, destroy)| (place.join(from), *destroy)));
    }

    /// The current address of the instance that was stored under `address`.
    pub fn after_moves(&self, address: Address) -> Address {
        self.follow(address).0
    }

    /// `after_moves` for an address as text. Text that is not an address is returned unchanged.
    pub fn moved_address(&self, text: &str) -> String {
        Address::from_stored(text)
            .map_or_else(|| text.to_owned(), |address| self.after_moves(address).to_string())
    }

    /// The last `moved` block on the way from a stored address to its present one.
    pub fn span_of_move(&self, address: &Address) -> Option<&Span> {
        let (_, used) = self.follow(address.clone());
        used.last().map(|&position| &self.moves[position].span)
    }

    /// The final address, and the positions of the `moved` blocks that led there.
    fn follow(&self, mut address: Address) -> (Address, Vec<usize>) {
        let mut used = vec![];
        loop {
            if let Some((position, moved)) = self.explicit_move(&address, &used) {
                used.push(position);
                address = moved;
            } else if let Some(moved) = self.implied_move(&address) {
                address = moved;
            } else {
                return (address, used);
            }
        }
    }

    /// Applies the first `moved` block that matches. Each is used at most once, so a cycle of them
    /// ends.
    fn explicit_move(&self, address: &Address, used: &[usize]) -> Option<(usize, Address)> {
        if self.moves.is_empty() {
            return None;
        }
        (0..address.parts().len())
            .filter_map(|last| self.moves_by_source.get(&address.up_to(last, Key::None)))
            .flatten()
            .filter(|position| !used.contains(position))
            .filter_map(|&position| {
                let Move { from, to, .. } = &self.moves[position];
                Some((position, address.moved(from, to)?))
            })
            .min_by_key(|(position, _)| *position)
    }

    fn implied_move(&self, address: &Address) -> Option<Address> {
        let (position, key) = self.implied_moves.implied_move(address)?;
        let is_taken = self.destinations.contains(&address.up_to(position, key.clone()));
        (!is_taken).then(|| address.with_key(position, key))
    }

    /// The `destroy` setting of the `removed` block that names the address, if one does.
    pub fn destroys(&self, address: &Address) -> Option<bool> {
        self.removals
            .iter()
            .filter(|(from, _)| from.covers(address))
            .map(|(_, destroy)| *destroy)
            .min()
    }
}
