//! An object's `managedFields`: who wrote which fields.

use serde::{Deserialize, Serialize};

use super::{FieldSet, Json, JsonExt, Member, Path, Segment};

pub const FIELD_MANAGER: &str = "hullform";

/// One entry of `managedFields`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manager {
    #[serde(rename = "manager")]
    pub name: String,
    pub operation: String,
    pub api_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subresource: String,
    #[serde(rename = "fieldsV1", skip_deserializing)]
    pub fields: FieldSet,
    fields_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
}

impl Manager {
    /// In a packed list, the field set is still text.
    fn read(entry: &Json) -> Option<Self> {
        let fields = match entry.get("fieldsV1") {
            Some(Json::String(text)) => serde_json::from_str(text).ok()?,
            Some(set) => FieldSet::deserialize(set).ok()?,
            None => FieldSet::default(),
        };
        Some(Self { fields, ..Self::deserialize(entry).ok()? })
    }

    /// Whether this is hullform's Apply entry. Controllers copy labels to other objects, but never
    /// this.
    pub fn is_ours(&self) -> bool {
        self.applies_as(FIELD_MANAGER)
    }

    /// Whether it is one of hullform's resources that patch an object.
    pub fn is_patch(&self) -> bool {
        self.name.strip_prefix(FIELD_MANAGER).is_some_and(|rest| rest.starts_with('-'))
    }

    /// Whether it is someone with kubectl, which names each of its verbs as a manager.
    pub fn is_person(&self) -> bool {
        self.name.starts_with("kubectl")
    }

    pub fn applies_as(&self, name: &str) -> bool {
        self.name == name && self.operation == "Apply" && self.subresource.is_empty()
    }
}

/// All entries of an object's `managedFields`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Managers(pub Vec<Manager>);

impl Managers {
    pub fn of(object: &Json) -> Self {
        let entries = object["metadata"]["managedFields"].items();
        Self(entries.iter().filter_map(Manager::read).collect())
    }

    /// The names of the Apply entries, without the cost of reading their fields.
    pub fn appliers(object: &Json) -> impl Iterator<Item = &str> {
        let entries = object["metadata"]["managedFields"].items().iter();
        entries
            .filter(|entry| entry["operation"] == "Apply" && entry["subresource"].text().is_empty())
            .map(|entry| entry["manager"].text())
    }

    pub fn ours(&self) -> Option<&Manager> {
        self.0.iter().find(|manager| manager.is_ours())
    }

    /// The union of the fields of the managers that pass `test`.
    pub fn fields(&self, test: impl Fn(&Manager) -> bool) -> FieldSet {
        self.0.iter().filter(|manager| test(manager)).map(|manager| &manager.fields).collect()
    }

    /// Adds `fields` to our entry, which is created if there is none.
    pub fn claim(&mut self, api_version: &str, fields: &FieldSet) {
        self.claim_as(FIELD_MANAGER, api_version, fields);
    }

    pub fn claim_as(&mut self, name: &str, api_version: &str, fields: &FieldSet) {
        match self.0.iter_mut().find(|manager| manager.applies_as(name)) {
            Some(ours) => ours.fields.absorb(fields),
            None => self.0.push(Manager {
                name: name.to_owned(),
                operation: "Apply".to_owned(),
                api_version: api_version.to_owned(),
                fields: fields.clone(),
                fields_type: "FieldsV1".to_owned(),
                ..Manager::default()
            }),
        }
    }

    /// Takes what is at `route` from all who own it, and gives `fields` there to the manager `name`.
    pub fn hand_over(&mut self, name: &str, api_version: &str, route: &[Member], fields: FieldSet) {
        self.0.iter_mut().for_each(|manager| manager.fields.remove(route));
        self.claim_as(name, api_version, &fields.under(route));
        self.0.retain(|manager| !manager.fields.is_leaf());
    }

    /// Gives all that the manager `from` has applied to the manager `to`.
    pub fn transfer(&mut self, from: &str, to: &str) {
        let entries: Vec<_> = self.0.extract_if(.., |it| it.applies_as(from)).collect();
        entries.iter().for_each(|entry| self.claim_as(to, &entry.api_version, &entry.fields));
    }

    /// The value of `managedFields` in a patch.
    pub fn to_patch(&self) -> Json {
        // The server ignores an empty list here. A list of one empty entry clears it.
        if self.0.is_empty() { serde_json::json!([{}]) } else { serde_json::json!(self) }
    }

    /// Removes a field from our entry, unless the field is inside a list.
    pub fn disown(&mut self, field: &Path) {
        let keys = field
            .iter()
            .map(|step| if let Segment::Key(key) = step { Some(Member::field(key)) } else { None });
        let Some(route) = keys.collect::<Option<Vec<_>>>() else { return };
        self.0
            .iter_mut()
            .filter(|manager| manager.is_ours())
            .for_each(|ours| ours.fields.remove(&route));
    }

    /// The same ownership, but with the managers in `names` counting as hullform, and hullform as
    /// another.
    pub fn seen_by(&self, names: &[String]) -> Self {
        let renamed = |manager: &Manager| {
            let name = if names.contains(&manager.name) { FIELD_MANAGER } else { "" };
            Manager { name: name.to_owned(), ..manager.clone() }
        };
        Self(self.0.iter().map(renamed).collect())
    }
}
