//! A value that the stack has stored.

use async_trait::async_trait;

use super::{file, unowned};
use crate::config::Address;
use crate::diagnostic::Outcome;
use crate::manifest::duration;
use crate::object::{Json, JsonExt};
use crate::plan::{Action, Change, Effect, ResourceId};
use crate::provider::{Context, DeletePermit, Exported, Member};
use crate::state::Values;
use crate::value::Value;

/// The attributes of a value at this address, as its provider has them in a state.
pub fn export(address: &str, value: &Value) -> Exported {
    let is_untyped =
        address.parse().is_ok_and(|it: Address| it.resource_type() == "terraform_data");
    let untyped = if is_untyped { &["input", "output", "triggers_replace"][..] } else { &[] };
    let mut exported = Exported::of(value, untyped);
    // One is the old name of the other, and the provider sets both.
    if ["number", "numeric"].iter().any(|name| exported.attributes[name] == false) {
        ["number", "numeric"].iter().for_each(|name| exported.attributes[name] = false.into());
    }
    exported
}

/// A generated value or a local file, as it was last stored.
pub struct GeneratedMember {
    pub address: String,
    /// The `attributes`, and the names of those that are `sensitive`.
    pub stored: Json,
}

impl GeneratedMember {
    fn file(&self, context: &Context) -> Option<ResourceId> {
        file::id(&context.run.environment, &self.stored["attributes"])
    }

    /// Whether another resource's state names the same file, with the same content.
    fn shares_its_file(&self, context: &Context, values: &Values) -> bool {
        let others = values.resources().filter(|(address, _)| *address != self.address);
        others.map(|(_, stored)| &stored["attributes"]).any(|it| {
            it["id"] == self.stored["attributes"]["id"]
                && file::id(&context.run.environment, it) == self.file(context)
        })
    }
}

#[async_trait(?Send)]
impl Member for GeneratedMember {
    fn id(&self) -> ResourceId {
        ResourceId::addressed(&self.address)
    }

    async fn plan_delete(&self, context: &Context) -> Outcome<Change> {
        let path = context.run.environment.path(self.stored["attributes"]["filename"].text());
        let file = self.file(context).filter(|_| path.exists());
        let effects = file.map(Effect::Deletes).into_iter().collect();
        Ok(Change { effects, ..self.draft(Action::Delete) })
    }

    async fn delete(&self, context: &Context, _: &Change, permit: &DeletePermit) -> Outcome {
        let attributes = &self.stored["attributes"];
        if let Some(pause) = duration(attributes["destroy_duration"].text()) {
            tokio::time::sleep(pause).await;
        }
        let Some(file) = self.file(context) else { return Ok(()) };
        if permit.may_delete_part(&file) {
            file::remove(&context.run.environment, attributes)?;
        } else if file::is_intact(&context.run.environment, attributes) {
            // The block that wants it may never get its turn.
            let leave = |values: &mut Values| {
                !self.shares_its_file(context, values) && unowned::add(values, &self.stored)
            };
            permit.change_values(leave).await?;
        }
        Ok(())
    }

    async fn contained(&self, context: &Context) -> Outcome<Vec<ResourceId>> {
        Ok(self.file(context).into_iter().collect())
    }

    fn export(&self) -> Vec<Exported> {
        vec![export(&self.address, &self.value())]
    }

    fn is_external(&self) -> bool {
        self.stored["attributes"]["filename"].is_string()
    }

    fn value(&self) -> Value {
        let is_secret = |name: &str| self.stored["sensitive"].items().iter().any(|it| it == name);
        let attributes = self.stored["attributes"].as_object().into_iter().flatten();
        Value::object(
            attributes
                .map(|(name, json)| (name, Value::from_json(json).sensitive_if(is_secret(name)))),
        )
    }
}
