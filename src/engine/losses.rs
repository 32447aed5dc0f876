//! What a step takes along. It makes no difference here whether the step is a block's or a chart's.

use foldhash::HashSet;
use itertools::Itertools;

use super::wanted::Wanted;
use crate::diagnostic::Diagnostic;
use crate::plan::{Action, Contents, Effect, ResourceId};

/// Something that is deleted along with a resource, or by its update.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub id: ResourceId,
    /// It is a part of the resource itself. Otherwise the cluster deletes it along with one.
    pub is_part: bool,
    /// Otherwise it depends on values that are not known yet.
    pub is_certain: bool,
}

/// The effects of one step, judged against what is wanted.
#[derive(Debug, Default)]
pub struct Losses {
    /// The resource's own parts that go. Those that something else wants are left out, and so stay.
    pub parts: Vec<Loss>,
    /// What the cluster deletes with the resource or those parts.
    pub contents: Vec<ResourceId>,
    /// The patches of an object that is replaced. The next write of each sets its fields again.
    pub patches: Vec<ResourceId>,
    pub unseen: Vec<String>,
}

impl Losses {
    /// Refuses a step that would take along what must stay. `owner` is the step's resource.
    pub fn of(
        owner: &ResourceId,
        action: Action,
        effects: &[Effect],
        wanted: &Wanted,
    ) -> Result<Self, Diagnostic> {
        let parts = effects.iter().filter_map(|effect| match effect {
            Effect::Deletes(id) => Some(Loss { id: id.clone(), is_part: true, is_certain: true }),
            Effect::MayDelete(id) => {
                Some(Loss { id: id.clone(), is_part: true, is_certain: false })
            }
            _ => None,
        });
        let (left, parts): (Vec<_>, _) =
            parts.partition(|it| wanted.is_wanted_beside(&it.id, owner));
        let mut losses = Self { parts, ..Self::default() };
        for effect in effects {
            let Effect::DeletesContents(contents) = effect else { continue };
            if !left.iter().any(|part| part.id.as_object() == Some(&contents.container)) {
                check(contents, owner, wanted)?;
                losses.contents.extend(contents.found.iter().filter(|it| *it != owner).cloned());
                losses.unseen.extend(contents.unseen.iter().cloned());
            }
        }
        let parts = losses.parts.iter().filter(|it| it.is_certain).map(|it| &it.id);
        for object in parts.chain(action.is_destructive().then_some(owner)) {
            for (patch, &is_protected) in wanted.patches_of(object) {
                check_patch(object, is_protected, wanted)?;
                losses.patches.push(patch.clone());
            }
        }
        Ok(losses)
    }

    /// Each once, the parts first.
    pub fn all(&self) -> impl Iterator<Item = Loss> {
        let contents = self.contents.iter().chain(&self.patches).map(|id| Loss {
            id: id.clone(),
            is_part: false,
            is_certain: true,
        });
        self.parts.iter().cloned().chain(contents).unique_by(|loss| loss.id.clone())
    }

    pub fn deletable_parts(&self) -> HashSet<ResourceId> {
        self.parts.iter().map(|part| part.id.clone()).collect()
    }
}

fn check_patch(object: &ResourceId, is_protected: bool, wanted: &Wanted) -> Result<(), Diagnostic> {
    let why = match wanted.includes(object) {
        _ if is_protected => "which has `prevent_destroy`",
        false => "which is to stay",
        true => return Ok(()),
    };
    let error = Diagnostic::error(format!("refusing to delete {object}: it holds a patch, {why}"));
    Err(error.hint("remove the patch's block first, or keep the object"))
}

fn check(contents: &Contents, owner: &ResourceId, wanted: &Wanted) -> Result<(), Diagnostic> {
    let staying = wanted.first_inside(contents, owner).map(|id| (id, "which is to stay"));
    let foreign = || contents.foreign.iter().min().map(|id| (id, "which is part of another stack"));
    let Some((held, why)) = staying.or_else(foreign) else { return Ok(()) };
    let container = &contents.container;
    let error =
        Diagnostic::error(format!("refusing to delete {container}: it holds {held}, {why}"));
    Err(match owner.as_object() {
        Some(_) => error.hint("move or remove that first, or keep the block"),
        None => error
            .note(format!("it is a part of {owner}, and would go with this change"))
            .hint(format!("move or remove that first, or give {container} a block of its own")),
    })
}
