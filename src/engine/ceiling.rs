//! What the user approved is a ceiling, which nothing that the apply learns can raise.

use foldhash::{HashMap, HashSet};

use super::plan::{Plan, Removal};
use crate::diagnostic::Diagnostic;
use crate::plan::{Command, ResourceId};

/// A resource at a location.
type Key<'a> = (&'a str, &'a ResourceId);

/// All that an approved plan showed as lost, or as possibly lost.
pub struct Ceiling<'a> {
    /// The resources that may be deleted, with the destroy provisioners that were shown for them.
    deletions: HashMap<Key<'a>, &'a [Command]>,
    taken_along: HashSet<Key<'a>>,
    removals: HashMap<Key<'a>, &'a Removal>,
}

impl<'a> Ceiling<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let declared = plan.declared.iter().filter_map(|it| {
            let key = (it.stack.as_ref()?.key(), it.change.id.as_ref()?);
            Some((key, it.change.may_delete(), &it.side_effects))
        });
        let removals = plan.removals.iter().filter(|it| it.may_delete());
        let removals: HashMap<_, _> = removals.map(|it| ((it.stack.key(), &it.id), it)).collect();
        let (mut deletions, mut taken_along) = (HashMap::default(), HashSet::default());
        for (key, may_delete, side_effects) in
            declared.chain(removals.iter().map(|(key, it)| (*key, true, &it.side_effects)))
        {
            deletions.extend(may_delete.then_some((key, &side_effects.destroy_commands[..])));
            taken_along.extend(side_effects.losses.iter().map(|loss| (key.0, &loss.id)));
        }
        Self { deletions, taken_along, removals }
    }

    /// The commands to run first. `None` if the plan did not show that the resource may be deleted.
    pub fn deletion(&self, location: &str, id: &ResourceId) -> Option<&'a [Command]> {
        let deletions: &HashMap<Key, _> = &self.deletions;
        deletions.get(&(location, id)).copied()
    }

    /// The step that may delete a member that no block is known to declare.
    pub fn removal(&self, location: &str, id: &ResourceId) -> Option<&'a Removal> {
        let removals: &HashMap<Key, _> = &self.removals;
        removals.get(&(location, id)).copied()
    }

    pub fn shows_loss_of(&self, location: &str, id: &ResourceId) -> bool {
        self.taken_along.contains(&(location, id)) || self.deletion(location, id).is_some()
    }
}

pub fn beyond_the_plan(finding: String) -> Diagnostic {
    Diagnostic::error(finding)
        .note("that goes beyond the plan, so it was left as it is")
        .hint("run again to see the new plan")
}
