//! Who applies a body, and whose fields may be taken for it.

use std::borrow::Cow;

use crate::object::{FIELD_MANAGER, Manager, Managers};

/// The field manager of a block.
#[derive(Clone, Copy)]
pub enum Writer<'a> {
    /// The block stands for the whole object.
    Object,
    /// The block sets some fields of another's object, under this manager's name.
    Patch(&'a str),
}

impl Writer<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Object => FIELD_MANAGER,
            Self::Patch(name) => name,
        }
    }

    /// Whether a field of `manager` may be removed for this writer. Another block's never is, nor
    /// what is written through a subresource, such as a status or a scale.
    pub fn may_take_from(&self, manager: &Manager) -> bool {
        let is_of_a_block = manager.is_patch() || manager.is_ours();
        manager.name == self.name() || manager.subresource.is_empty() && !is_of_a_block
    }

    /// Whether `manager` loses a field that has left the block. A chart or a controller that sets the
    /// same field as a patch still wants it.
    pub fn overrules(&self, manager: &Manager) -> bool {
        self.may_take_from(manager) && (matches!(self, Self::Object) || manager.is_person())
    }

    /// Whether that holds for any entry but this writer's own.
    pub fn overrules_any(&self, managers: &Managers) -> bool {
        managers.0.iter().any(|it| self.overrules(it) && !it.applies_as(self.name()))
    }

    /// The managers with this writer's entry counting as ours.
    pub fn view<'m>(&self, managers: &'m Managers) -> Cow<'m, Managers> {
        match self {
            Self::Object => Cow::Borrowed(managers),
            Self::Patch(name) => Cow::Owned(managers.seen_by(&[(*name).to_owned()])),
        }
    }
}
