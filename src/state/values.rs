//! The parts of a state that may be secret: stored values, and outputs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::object::Json;
use crate::value::{Type, Value};

/// What resources have stored, by subject: an address, or the key of an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values(pub(super) BTreeMap<String, BTreeMap<StateKey, Json>>);

/// The root module's outputs, by name.
pub type Outputs = BTreeMap<String, Output>;

/// What a stored value says about its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StateKey {
    /// The state of a resource that its address identifies, such as a password or a token.
    Value,
    /// A digest of what `replace_triggered_by` named.
    Triggers,
    /// A Job that deletes itself has succeeded: its uid, and a digest of its body.
    Success,
    /// The resource version that an object had before it was adopted, and a digest of its content.
    Version,
    /// A digest of what was last sent for the fields that are sent only when that changes.
    Sent,
    /// Its provisioners have not run to their end.
    Unfinished,
    /// The local files that the stack may have written, and that no resource's state names.
    Files,
    /// A plugin was asked to create it, and has not answered.
    Creating,
    /// The states of the objects that it has replaced, and that are still to be deleted.
    Deposed,
}

/// An output's value, in the shape that `terraform output -json` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub sensitive: bool,
    #[serde(rename = "type")]
    ty: Json,
    value: Json,
}

impl Output {
    pub fn new(value: &Value) -> Self {
        Self {
            sensitive: value.contains_sensitive(),
            ty: value.ty().to_json(),
            value: value.to_json(),
        }
    }

    /// Without its mark.
    pub fn value(&self) -> Value {
        let value = Value::from_json(&self.value);
        Type::from_json(&self.ty).and_then(|ty| value.convert(&ty).ok()).unwrap_or(value)
    }
}

impl Values {
    pub fn get(&self, subject: &str, key: StateKey) -> Option<&Json> {
        self.0.get(subject)?.get(&key)
    }

    /// Returns whether that changed anything.
    pub fn set(&mut self, subject: &str, key: StateKey, value: Json) -> bool {
        let is_new = self.get(subject, key) != Some(&value);
        self.0.entry(subject.to_owned()).or_default().insert(key, value);
        is_new
    }

    /// Returns whether that changed anything.
    pub fn remove(&mut self, subject: &str, key: StateKey) -> bool {
        let Some(values) = self.0.get_mut(subject) else { return false };
        let was_there = values.remove(&key).is_some();
        if values.is_empty() {
            self.0.remove(subject);
        }
        was_there
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&str) -> bool) {
        self.0.retain(|subject, _| keeps(subject));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The address and state of each resource that its address identifies.
    pub fn resources(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0
            .iter()
            .filter_map(|(address, values)| Some((&**address, values.get(&StateKey::Value)?)))
    }

    pub fn subjects_with(&self, key: StateKey) -> impl Iterator<Item = &str> {
        let having = self.0.iter().filter(move |(_, values)| values.contains_key(&key));
        having.map(|(subject, _)| &**subject)
    }

    /// Adds the subjects of `other` that this lacks.
    pub fn fill_from(&mut self, other: Self) {
        for (subject, values) in other.0 {
            self.0.entry(subject).or_insert(values);
        }
    }
}
