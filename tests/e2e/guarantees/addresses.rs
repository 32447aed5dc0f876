//! An instance changes its address, or leaves the stack, and its thing stays.

use super::case::Case;
use super::family::{Inventory, Place};
use crate::support::hcl::moved;

pub fn it_moves_with_count_and_is_forgotten_on_request(case: &Case) {
    let before = case.create(&[&case.this("")], &["a0"]);
    let (this, renamed) = (case.address("this"), case.address("renamed"));
    for (blocks, address) in [
        (case.counted(1, ""), format!("{this}[0]")),
        (case.this(""), this.clone()),
        (case.block("renamed", "a0", "") + &moved(&this, &renamed), renamed.clone()),
    ] {
        case.apply(&[&blocks]).lacks("deleting").lacks("creating");
        assert_eq!((&case.inventory(), case.members()), (&before, vec![address]));
    }

    let removed = format!("removed {{\n from = {renamed}\n lifecycle {{ destroy = false }}\n}}");
    case.apply(&[&removed]).mentions("1 forgotten");
    assert_eq!(case.members(), [""; 0]);
    let left = match case.family.place {
        Place::Outside { .. } | Place::Server => before,
        Place::State { .. } => Inventory::new(),
    };
    assert_eq!(case.inventory(), left);
}
