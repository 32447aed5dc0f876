//! What must still exist after a run.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::plan::{Contents, ResourceId};
use crate::state::Entry;

/// The resources that are to stay at one location, and their parts.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    resources: HashSet<ResourceId>,
    /// The resources that contain each part.
    holders: HashMap<ResourceId, BTreeSet<ResourceId>>,
    parts: HashMap<ResourceId, Vec<ResourceId>>,
    /// The patches that have been applied to each object, and whether each has `prevent_destroy`.
    patches: HashMap<ResourceId, BTreeMap<ResourceId, bool>>,
    /// What the record is to say of every patch, applied or not.
    pub patch_entries: Rc<[Entry]>,
}

impl Wanted {
    /// The `parts` take the place of those that the resource had before.
    pub fn add(&mut self, id: &ResourceId, parts: Vec<ResourceId>) {
        if !self.resources.contains(id) {
            self.resources.insert(id.clone());
        }
        for old in self.parts.remove(id).unwrap_or_default() {
            self.holders.entry(old).and_modify(|holders| _ = holders.remove(id));
        }
        for part in &parts {
            self.holders.entry(part.clone()).or_default().insert(id.clone());
        }
        if !parts.is_empty() {
            self.parts.insert(id.clone(), parts);
        }
    }

    /// Notes a member that stays. Only a patch is affected by what happens to another resource.
    pub fn add_member(&mut self, id: &ResourceId, is_protected: bool) {
        if let ResourceId::Patch(patch) = id {
            self.patches
                .entry(patch.target.clone().into())
                .or_default()
                .insert(id.clone(), is_protected);
        }
    }

    pub fn patches_of(&self, object: &ResourceId) -> impl Iterator<Item = (&ResourceId, &bool)> {
        self.patches.get(object).into_iter().flatten()
    }

    pub fn includes(&self, id: &ResourceId) -> bool {
        self.resources.contains(id) || self.holder_of(id, id).is_some()
    }

    /// A resource other than `except` that contains the part.
    pub fn holder_of(&self, part: &ResourceId, except: &ResourceId) -> Option<&ResourceId> {
        self.holders.get(part)?.iter().find(|holder| *holder != except)
    }

    /// Whether anything but `owner` needs `id` to stay.
    pub fn is_wanted_beside(&self, id: &ResourceId, owner: &ResourceId) -> bool {
        id != owner && (self.resources.contains(id) || self.holder_of(id, owner).is_some())
    }

    /// The first of the contents that must stay. What only `owner` needs may go, provided that the
    /// container is still wanted: then the step is a replacement, which makes both again.
    pub fn first_inside(&self, contents: &Contents, owner: &ResourceId) -> Option<&ResourceId> {
        let comes_back = self.includes(&contents.container.clone().into());
        let stays =
            |id| if comes_back { self.is_wanted_beside(id, owner) } else { self.includes(id) };
        let all = self.resources.iter().chain(self.holders.keys());
        all.filter(|id| contents.includes(id) && stays(id)).min()
    }
}
