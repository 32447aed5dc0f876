//! A provider whose resources live in a map.
//!
//! A `memory_box` has a `name`, a `color` that only a new box can change, and `parts`, which are
//! boxes too. Its `serial` is known after apply. A box that is called `claim` holds data.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;
use serde_json::json;

use crate::config::{Findings, Mode};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{GroupKind, Json, JsonExt, ObjectId};
use crate::plan::{Action, Adoption, Change, Effect, ResourceId};
use crate::provider::{
    AttemptError, Context, DecodeRequest, Decoded, DeletePermit, Found, Member, Provider, Resource,
    Search, WritePermit,
};
use crate::value::Value;

/// What exists, and what has been done to it.
#[derive(Default)]
pub struct World {
    /// By name. A member has `"owned": true`.
    pub boxes: BTreeMap<String, Json>,
    pub log: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Memory(pub Rc<RefCell<World>>);

fn id(name: &str) -> ResourceId {
    ObjectId::new(if name == "claim" { GroupKind::CLAIM } else { "Box" }, None, name).into()
}

fn parts(of: &Json) -> impl Iterator<Item = &str> {
    of["parts"].items().iter().map(JsonExt::text)
}

impl Memory {
    fn get(&self, name: &str) -> Option<Json> {
        self.0.borrow().boxes.get(name).cloned()
    }

    fn remove(&self, name: &str) {
        let mut world = self.0.borrow_mut();
        world.boxes.remove(name);
        world.log.push(format!("delete {name}"));
    }

    fn remove_parts(&self, change: &Change, permit: &WritePermit) {
        for effect in &change.effects {
            if let Effect::Deletes(part @ ResourceId::Object(object)) = effect
                && permit.may_delete_part(part)
            {
                self.remove(&object.name);
            }
        }
    }
}

#[async_trait(?Send)]
impl Provider for Memory {
    fn type_names(&self, mode: Mode) -> Vec<&'static str> {
        if mode == Mode::Managed { vec!["memory_box"] } else { vec![] }
    }

    fn decode(&self, request: &DecodeRequest, _: &mut Findings) -> Option<Decoded> {
        let body = request.content.to_value().to_json();
        Some(Decoded::Resource(Box::new(Declared { memory: self.clone(), body, live: None })))
    }

    async fn find_members(&self, _: &Search<'_>) -> Outcome<Found> {
        let world = self.0.borrow();
        let owned = world.boxes.iter().filter(|(_, it)| it["owned"] == true);
        Ok(owned.map(|(name, _)| Existing::member(self, name)).collect())
    }
}

struct Declared {
    memory: Memory,
    /// What is not known yet is null.
    body: Json,
    live: Option<Json>,
}

#[async_trait(?Send)]
impl Resource for Declared {
    fn value(&self) -> Value {
        let serial = self.live.as_ref().map(|live| Value::from_json(&live["serial"]));
        Value::object([("serial", serial.unwrap_or_else(Value::unknown))])
    }

    fn draft(&self) -> Change {
        let (id, body) = (self.body["name"].as_str().map(id), self.body.clone());
        Change { action: Action::Create, id, body: body.into(), ..Change::default() }
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        let (mut change, body) = (self.draft(), &self.body);
        change.effects.extend(parts(body).map(|part| Effect::Contains(id(part))));
        let Some(live) = self.memory.get(body["name"].text()) else { return Ok(change) };
        let dropped = parts(&live).filter(|old| parts(body).all(|new| new != *old));
        change.effects.extend(dropped.map(|part| Effect::Deletes(id(part))));
        change.adoption = match live["part_of"].as_str() {
            _ if live["owned"] == true => None,
            Some(holder) => Some(Adoption::FromMember(id(holder))),
            None => Some(Adoption::Unowned),
        };
        change.uncertain = body.get("color").is_some_and(Json::is_null);
        change.action = match &change.adoption {
            _ if context.replace.is_some() => Action::Replace,
            _ if change.uncertain => Action::Update,
            _ if live["color"] != body["color"] => Action::Replace,
            Some(_) => Action::Adopt,
            None if live["parts"] != body["parts"] => Action::Update,
            None => Action::Keep,
        };
        self.live = Some(live).filter(|_| !change.may_delete());
        Ok(change)
    }

    fn replaced(&self) -> Option<Rc<dyn Member>> {
        Some(Existing::member(&self.memory, self.body["name"].as_str()?))
    }

    async fn apply(
        &mut self,
        _: &Context,
        change: &Change,
        permit: &WritePermit,
    ) -> Result<(), AttemptError> {
        if change.action == Action::Keep {
            return Ok(());
        }
        let name = self.body["name"].text();
        if self.body["color"] == "broken" {
            return Err(Diagnostic::error(format!("{name} is broken")).into());
        }
        self.memory.remove_parts(change, permit);
        let (mut world, mut written) = (self.memory.0.borrow_mut(), self.body.clone());
        world.log.push(format!("write {name}"));
        (written["owned"], written["serial"]) = (true.into(), world.log.len().into());
        for part in parts(&self.body) {
            world.boxes.entry(part.to_owned()).or_insert(json!({}))["part_of"] = name.into();
        }
        world.boxes.insert(name.to_owned(), self.live.insert(written).clone());
        Ok(())
    }

    fn succeed(&self, _: &Context, change: &Change, _: &Change) -> Option<Change> {
        let is_new = change.action == Action::Create && change.id.is_some();
        is_new.then(|| Change { action: Action::Replace, ..change.clone() })
    }

    fn is_named_by(&self, _: &Change, import_id: &Value) -> Option<bool> {
        Some(import_id.to_json() == self.body["name"])
    }
}

struct Existing {
    memory: Memory,
    name: String,
}

impl Existing {
    fn member(memory: &Memory, name: &str) -> Rc<dyn Member> {
        Rc::new(Self { memory: memory.clone(), name: name.to_owned() })
    }
}

#[async_trait(?Send)]
impl Member for Existing {
    fn id(&self) -> ResourceId {
        id(&self.name)
    }

    async fn plan_delete(&self, context: &Context) -> Outcome<Change> {
        let effects = self.contained(context).await?.into_iter().map(Effect::Deletes).collect();
        Ok(Change { effects, ..self.draft(Action::Delete) })
    }

    async fn delete(&self, _: &Context, change: &Change, permit: &DeletePermit) -> Outcome {
        self.memory.remove_parts(change, permit);
        self.memory.remove(&self.name);
        Ok(())
    }

    async fn forget(&self, _: &Context, _: &WritePermit) -> Outcome {
        let mut world = self.memory.0.borrow_mut();
        world.boxes.entry(self.name.clone()).and_modify(|it| it["owned"] = false.into());
        world.log.push(format!("forget {}", self.name));
        Ok(())
    }

    async fn contained(&self, _: &Context) -> Outcome<Vec<ResourceId>> {
        Ok(parts(&self.memory.get(&self.name).unwrap_or_default()).map(id).collect())
    }

    fn value(&self) -> Value {
        Value::object([("name", Value::from(self.name.as_str()))])
    }
}
