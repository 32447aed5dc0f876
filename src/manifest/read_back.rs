//! Reads an object in the provider's shape, for the references to its resource.

use super::node::Node;
use super::observed::Observed;
use super::reader::{Attributes, Cursor, Reader};
use super::written::Written;
use super::{Manifest, read_object};
use crate::diagnostic::Span;
use crate::object::{Json, Path};
use crate::schema::{Layout, Member, Place, ResourceType};
use crate::value::{Block, Selection, Type, Value};

/// The attributes that [`add_derived_attributes`] makes from others.
const DERIVED: [&str; 2] = ["id", "load_balancer_ingress"];

/// An object in the shape of the provider's state, if that type has one of its own.
pub fn as_state(type_name: &str, object: &Json) -> Option<Json> {
    let layout = ResourceType::named(type_name).filter(|ty| ty.kind.is_some())?.layout();
    let nothing = Block { span: Span::nowhere(), entries: vec![] };
    let mut attributes = Written::new(layout, &nothing).0.read(Observed::Live(object));
    add_derived_attributes(&mut attributes, layout);
    let mut state = Value::object(attributes).to_json();
    if layout.kind == "Secret" {
        // The data is masked, and a mask is not base64.
        state["data"] = object["data"].clone();
    }
    Some(state)
}

impl Manifest {
    /// The value of references to the resource.
    pub fn read_back(&self, observed: Observed) -> Value {
        self.read_selected(observed, &Selection::Whole)
    }

    /// The same, and it may lack the attributes that `selection` leaves out.
    pub fn read_selected(&self, observed: Observed, selection: &Selection) -> Value {
        let is_plain = |name: &str| self.written.layout.declares(name) && !DERIVED.contains(&name);
        let selection = selection.or_whole_unless(is_plain);
        let mut attributes = self.written.read_selected(observed, selection);
        if let Some(manifest) = &self.untyped {
            let root = observed.cursor(&self.written.object, &self.body);
            attributes.insert("manifest", manifest.clone());
            attributes.insert("object", read_object::read(root, observed, &self.pending(root)));
        } else if *selection == Selection::Whole {
            add_derived_attributes(&mut attributes, self.written.layout);
        }
        if self.written.layout.kind == "Secret" {
            separate_data(&mut attributes, &self.written, observed);
        }
        Value::object(attributes)
    }

    /// The fields of `object` that are known only after the wait: the computed ones, those that are
    /// waited for, and those that are read but not there yet.
    fn pending(&self, root: Cursor) -> Vec<Path> {
        let awaited = self.wait.fields.iter().map(|(path, _)| path);
        let awaited = awaited.filter(|path| path.find(&self.body).is_none());
        let is_missing = |path: &&Path| root.value.and_then(|it| path.find(it)).is_none();
        let read = self.read_fields.iter().filter(is_missing);
        self.computed_fields.iter().chain(awaited).chain(read).cloned().collect()
    }
}

impl<'a> Observed<'a> {
    /// A cursor at the root. `body` is read in place of an absent object.
    fn cursor(self, written: &'a Node, body: &'a Json) -> Cursor<'a> {
        let (value, live) = match self {
            Self::Absent => (body, None),
            Self::Changing { live, planned } => (planned, Some(live)),
            Self::Live(live) => (live, None),
        };
        Cursor { written: Some(written), value: Some(value), live }
    }
}

impl Written {
    /// Reads the fields from the observed object, and the arguments from the block.
    pub fn read(&self, observed: Observed) -> Attributes {
        self.read_selected(observed, &Selection::Whole)
    }

    fn read_selected(&self, observed: Observed, selection: &Selection) -> Attributes {
        let read = |observed: Observed, node: &Node, wanted: fn(&Member) -> bool| {
            let body = if let Observed::Absent = observed { node.to_json() } else { Json::Null };
            Reader::new(observed, self.layout, selection).attributes(
                self.layout,
                observed.cursor(node, &body),
                wanted,
            )
        };
        let mut attributes = read(observed, &self.object, |member| member.place != Place::Argument);
        attributes.extend(read(Observed::Absent, &self.arguments, |m| m.place == Place::Argument));
        attributes
    }
}

/// Follows attribute names through single blocks. It stops at an unknown value.
fn get_nested<'a>(value: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().try_fold(value, |value, &name| {
        match value.elements().map_or(Some(value), <[_]>::first)? {
            block if block.is_unknown() => Some(block),
            block => block.attributes()?.get(name),
        }
    })
}

/// Adds `id`, and provider 1.x's name for a load balancer's addresses.
pub fn add_derived_attributes(attributes: &mut Attributes, layout: &Layout) {
    let metadata = |name| get_nested(attributes.get("metadata")?, &[name]);
    let parts = [metadata("namespace"), metadata("name")];
    let is_set = |part: &&Value| !part.is_null() && part.as_str() != Some("");
    let parts: Vec<Value> = parts.into_iter().flatten().filter(is_set).cloned().collect();
    let id = parts.iter().map(Value::as_str).collect::<Option<Vec<_>>>();
    let id = id.map_or(Value::unknown_of(Type::String), |parts| parts.join("/").into());
    let id = id.sensitive_if(parts.iter().any(Value::is_sensitive));
    attributes.insert("id", id);

    if let Some(status) =
        attributes.get("status").filter(|_| matches!(layout.kind, "Ingress" | "Service"))
    {
        let addresses = match get_nested(status, &["load_balancer", "ingress"]) {
            Some(addresses) if addresses.is_unknown() => Value::unknown(),
            addresses => addresses.cloned().unwrap_or_else(|| Value::tuple([])),
        };
        attributes.insert("load_balancer_ingress", addresses);
    }
}

/// Removes from a Secret's `data` the keys that another argument set.
fn separate_data(attributes: &mut Attributes, secret: &Written, observed: Observed) {
    const TOKEN: &str = "kubernetes.io/service-account-token";
    let is_token = secret.object.get("type").and_then(Node::as_str) == Some(TOKEN);
    if is_token && matches!(observed, Observed::Absent) {
        attributes.insert("data", Value::unknown_of(Type::map(Type::String)).sensitive_if(true));
    }
    let sources = ["binary_data", "binary_data_wo", "data_wo"];
    retain_data(attributes, |key| {
        sources.iter().all(|source| secret.arguments.find(&[source, key]).is_none())
    });
}

pub fn retain_data(secret: &mut Attributes, is_kept: impl Fn(&str) -> bool) {
    if let Some(data) = secret.get_mut("data")
        && let Some(keys) = data.attributes()
    {
        let kept = keys.iter().filter(|(key, _)| is_kept(key));
        let kept = kept.map(|(key, value)| (key, value.clone()));
        *data = Value::map(Type::String, kept).sensitive_if(true);
    }
}
