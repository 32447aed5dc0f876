//! Giving the addresses in a state the spelling that the configuration now has for them.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::State;
use crate::plan::ResourceId;

/// A move that was not made, because the state already has something at its destination.
#[derive(Debug, PartialEq, Eq)]
pub struct BlockedMove {
    pub from: String,
    pub to: String,
}

impl State {
    /// `moved` gives the destination of an address, or the address itself.
    pub fn move_addresses(&mut self, moved: impl Fn(&str) -> String) -> Vec<BlockedMove> {
        let recorded = self.record.entries().map(|entry| &entry.address);
        let stored: BTreeSet<_> = recorded.chain(self.values.0.keys()).collect();
        let (staying, moving): (Vec<_>, Vec<_>) = stored
            .into_iter()
            .map(|from| (from.clone(), moved(from)))
            .partition(|(from, to)| from == to);
        if moving.is_empty() {
            return vec![];
        }
        let mut taken: BTreeSet<_> = staying.into_iter().map(|(address, _)| address).collect();
        let (made, blocked): (Vec<_>, Vec<_>) =
            moving.into_iter().partition(|(_, to)| taken.insert(to.clone()));

        let made: HashMap<_, _> = made.into_iter().collect();
        let present = |address: String| made.get(&address).cloned().unwrap_or(address);
        for entry in self.record.entries_mut() {
            entry.address = present(std::mem::take(&mut entry.address));
            if let ResourceId::Addressed(address) = &mut entry.id {
                *address = present(std::mem::take(address));
            }
        }
        let (values, lost) = (&mut self.values.0, &mut self.record.lost_values);
        *values = std::mem::take(values).into_iter().map(|(it, all)| (present(it), all)).collect();
        *lost = std::mem::take(lost).into_iter().map(present).collect();
        blocked.into_iter().map(|(from, to)| BlockedMove { from, to }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{Entry, StateKey};

    fn state(addresses: &[&str]) -> State {
        let mut state = State::default();
        for address in addresses {
            state.record.append(Entry::new(address.to_string(), ResourceId::addressed(address)));
            state.values.set(address, StateKey::Value, format!("made for {address}").into());
        }
        state
    }

    #[test]
    fn a_value_and_its_entry_move_together() {
        let mut state = state(&["a.old"]);
        assert_eq!(state.move_addresses(|it| it.replace("old", "new")), []);
        assert_eq!(Vec::from_iter(state.values.resources()), [("a.new", &"made for a.old".into())]);
        let entry = Entry::new("a.new".to_owned(), ResourceId::addressed(&"a.new"));
        assert_eq!(Vec::from_iter(state.record.entries()), [&entry]);
    }

    #[test]
    fn the_destination_wins() {
        let mut moved = state(&["a.old", "a.new"]);
        let blocked = moved.move_addresses(|it| it.replace("old", "new"));
        assert_eq!(blocked, [BlockedMove { from: "a.old".into(), to: "a.new".into() }]);
        assert_eq!(moved, state(&["a.old", "a.new"]));
    }
}
