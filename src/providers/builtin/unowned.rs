//! The files that the stack has written, while no resource's state names them.
//!
//! A file carries no label, so only the state can lead to it. It is listed here before it is
//! written, and when its block leaves it to another. It comes off the list in the write that stores
//! its new owner. Whatever a crash or a failure leaves on the list is a member of its own.

use async_trait::async_trait;
use serde_json::json;

use super::file;
use crate::diagnostic::Outcome;
use crate::environment::Environment;
use crate::object::{Json, JsonExt};
use crate::plan::{Action, Change, Effect, ResourceId, SENSITIVE};
use crate::provider::{Context, DeletePermit, Member, WritePermit};
use crate::state::{StateKey, Values};
use crate::value::Value;

const SUBJECT: &str = "unowned files";

fn listed(values: &Values) -> &[Json] {
    values.get(SUBJECT, StateKey::Files).map_or(&[], JsonExt::items)
}

/// Lists the file of a resource's `stored` state. Returns whether that changed anything.
pub fn add(values: &mut Values, stored: &Json) -> bool {
    let entry = json!({
        "filename": stored["attributes"]["filename"],
        "id": stored["attributes"]["id"],
        "is_sensitive": stored["sensitive"].items().iter().any(|name| name == "filename"),
    });
    let others = listed(values).iter().filter(|it| **it != entry).cloned();
    let all = others.chain([entry.clone()]).collect();
    values.set(SUBJECT, StateKey::Files, all)
}

/// Takes a file off the list, whatever its content. Returns whether that changed anything.
pub fn remove(values: &mut Values, environment: &Environment, attributes: &Json) -> bool {
    let file = file::id(environment, attributes);
    let others = listed(values).iter().filter(|it| file::id(environment, it) != file);
    match Vec::from_iter(others.cloned()) {
        others if others.is_empty() => values.remove(SUBJECT, StateKey::Files),
        others => values.set(SUBJECT, StateKey::Files, others.into()),
    }
}

/// A listed file that is there, with the content that the stack wrote.
pub struct UnownedFile {
    id: ResourceId,
    entry: Json,
}

impl UnownedFile {
    pub fn all(values: &Values, environment: &Environment) -> Vec<Self> {
        let intact = listed(values).iter().filter(|it| file::is_intact(environment, it));
        let member = |(position, entry): (usize, &Json)| {
            // A member's id is shown unmasked.
            let id = match entry["is_sensitive"] == true {
                true => ResourceId::File(format!("{} {SENSITIVE}", position + 1)),
                false => file::id(environment, entry)?,
            };
            Some(Self { id, entry: entry.clone() })
        };
        intact.enumerate().filter_map(member).collect()
    }
}

#[async_trait(?Send)]
impl Member for UnownedFile {
    fn id(&self) -> ResourceId {
        self.id.clone()
    }

    async fn plan_delete(&self, context: &Context) -> Outcome<Change> {
        let file = file::id(&context.run.environment, &self.entry);
        Ok(Change {
            effects: file.map(Effect::Deletes).into_iter().collect(),
            notes: vec!["an apply that did not finish has left it".to_owned()],
            ..self.draft(Action::Delete)
        })
    }

    async fn delete(&self, context: &Context, _: &Change, permit: &DeletePermit) -> Outcome {
        let environment = &context.run.environment;
        if file::id(environment, &self.entry).is_some_and(|file| permit.may_delete_part(&file)) {
            file::remove(environment, &self.entry)?;
        }
        self.forget(context, permit).await
    }

    async fn forget(&self, context: &Context, permit: &WritePermit) -> Outcome {
        let environment = &context.run.environment;
        Ok(permit.change_values(|values| remove(values, environment, &self.entry)).await?)
    }

    /// The adopting stack may own the file by now.
    async fn is_still_held(&self, _: &Context) -> Outcome<bool> {
        Ok(false)
    }

    fn is_external(&self) -> bool {
        true
    }

    fn value(&self) -> Value {
        let filename = Value::from_json(&self.entry["filename"]);
        Value::object([("filename", filename.sensitive_if(self.entry["is_sensitive"] == true))])
    }
}
