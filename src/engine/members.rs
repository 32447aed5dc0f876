//! The stack as its state and the providers alone tell it.

use std::rc::Rc;

use futures::future::join_all;
use itertools::Itertools;

use super::open_stack::{OpenStack, subject};
use crate::config::Address;
use crate::object::Json;
use crate::plan::{Diff, ResourceId};
use crate::provider::{Health, Verdict};
use crate::state::StateKey;

/// A member as `state` and `status` list it.
pub struct ListedMember {
    /// `None` if the record was lost.
    pub address: Option<Address>,
    pub id: ResourceId,
    stack: Rc<OpenStack>,
}

/// By address. Those that the record lists count too, even if they are gone.
pub fn of(stacks: &[Rc<OpenStack>]) -> Vec<ListedMember> {
    let mut members = vec![];
    for stack in stacks {
        let ids = stack.members.keys().chain(stack.record().entries().map(|entry| &entry.id));
        members.extend(ids.unique().map(|id| ListedMember {
            address: stack.address_of(id),
            id: id.clone(),
            stack: stack.clone(),
        }));
    }
    members.sort_by(|one, other| (&one.address, &one.id).cmp(&(&other.address, &other.id)));
    members
}

pub async fn healths(members: &[ListedMember]) -> Vec<Health> {
    join_all(members.iter().map(ListedMember::health)).await
}

impl ListedMember {
    pub fn subject(&self) -> String {
        subject(self.address.as_ref(), &self.id)
    }

    /// With its secrets masked. For a patch it is the target.
    pub fn object(&self) -> Option<Json> {
        let entries = self.stack.record().entries();
        let entries = entries.filter(|entry| entry.id.written_object() == self.id.written_object());
        let sensitive = entries.flat_map(|entry| entry.sensitive.clone()).collect_vec();
        let member = self.stack.members.get(&self.id)?;
        member.object().map_or_else(|| member.attributes(), |it| Diff::view(it, &sensitive))
    }

    async fn health(&self) -> Health {
        let values = &self.stack.stack.state.values;
        let mut subjects =
            self.id.as_object().map(|id| id.key()).into_iter().chain([self.subject()]);
        match self.stack.members.get(&self.id) {
            Some(member) => member.health(self.stack.stack.entry(&self.id)).await,
            None if subjects.any(|subject| values.get(&subject, StateKey::Success).is_some()) => {
                Verdict::ReadyBut("it succeeded, and has deleted itself".to_owned()).into()
            }
            None => Verdict::Failed("it is not in the cluster".to_owned()).into(),
        }
    }
}
