//! Reads an object in the provider's shape, for the references to its resource.

use std::collections::BTreeMap;

use super::node::Node;
use super::{Manifest, Written, hidden, live, read_object, scalar};
use crate::object::Json;
use crate::schema::{Collection, Element, Layout, Member, Place, Scalar, ServerDefault};
use crate::value::{Type, Value};

#[derive(Clone, Copy, Debug)]
pub enum Observed<'a> {
    /// It will be created or replaced. Whatever the server decides is unknown.
    Absent,
    /// It will be updated. What a dry-run may have made up is unknown.
    Changing {
        live: &'a Json,
        planned: &'a Json,
    },
    Live(&'a Json),
}

/// One place, in what is written, in the object that is read, and in the one that it will replace.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    pub written: Option<&'a Node>,
    pub value: Option<&'a Json>,
    pub live: Option<&'a Json>,
}

impl<'a> Cursor<'a> {
    pub fn at(self, key: &str) -> Self {
        Self {
            written: self.written.and_then(|node| node.get(key)),
            value: self.value.and_then(|json| json.get(key)).filter(|json| !json.is_null()),
            live: self.live.and_then(|json| json.get(key)),
        }
    }

    /// The items of the list that is read, each beside the written item that it came from.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let values = self.value.and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
        values.iter().enumerate().map(move |(index, value)| {
            let written = self.written.and_then(|list| {
                let items = list.items();
                let is_it =
                    |item: &&Node| item.is_unknown() || live::is_same_item(list, item, value);
                // An item that has drifted may still hold what was sensitive in it.
                let drifted = items.get(index).filter(|item| item.contains(|node| node.sensitive));
                items.get(index).into_iter().chain(items).find(is_it).or(drifted)
            });
            Self { written, value: Some(value), live: self.live.and_then(|json| json.get(index)) }
        })
    }

    /// Whether a dry-run had to go without some of the written items or fields.
    pub fn is_incomplete(self) -> bool {
        let count = self.value.and_then(Json::as_array).map_or(0, Vec::len);
        self.written.is_some_and(|node| {
            node.is_unknown()
                || (self.value.is_none() || count < node.items().len())
                    && node.contains(Node::is_unknown)
        })
    }

    pub fn is_sensitive(self) -> bool {
        self.written.is_some_and(|node| node.sensitive)
    }
}

impl Manifest {
    /// What references to the resource see.
    pub fn read_back(&self, observed: Observed) -> Value {
        let Written { resource_type, object, arguments, untyped } = &*self.written;
        let (value, live) = match observed {
            Observed::Absent => (&self.body, None),
            Observed::Changing { live, planned } => (planned, Some(live)),
            Observed::Live(live) => (live, None),
        };
        let root = Cursor { written: Some(object), value: Some(value), live };
        let layout = resource_type.layout();
        let mut attributes =
            Reader::new(observed).attributes(layout, root, |m| m.place != Place::Argument);

        let settings = arguments.to_json();
        let settings = Cursor { written: Some(arguments), value: Some(&settings), live: None };
        let is_argument = |member: &Member| member.place == Place::Argument;
        attributes.extend(Reader::new(Observed::Absent).attributes(layout, settings, is_argument));

        if let Some(manifest) = untyped {
            attributes.insert("manifest", manifest.clone());
            attributes.insert("object", read_object::read(root, observed, &self.computed_fields));
        } else {
            summarize(&mut attributes);
        }
        if let Some((_, "Secret")) = resource_type.kind {
            separate_data(&mut attributes, object, arguments, observed);
        }
        Value::object(attributes)
    }
}

type Attributes = BTreeMap<&'static str, Value>;

/// Follows attribute names through lone blocks. It stops at what is unknown.
fn dig<'a>(value: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().try_fold(value, |value, &name| {
        match value.elements().map_or(Some(value), <[_]>::first)? {
            block if block.is_unknown() => Some(block),
            block => block.attributes()?.get(name),
        }
    })
}

/// Adds `id`, and provider 1.x's name for a load balancer's addresses.
fn summarize(attributes: &mut Attributes) {
    let metadata = |name| dig(attributes.get("metadata")?, &[name]);
    let parts = [metadata("namespace"), metadata("name")];
    let is_set = |part: &&Value| !part.is_null() && part.as_str() != Some("");
    let parts: Vec<Value> = parts.into_iter().flatten().filter(is_set).cloned().collect();
    let id = parts.iter().map(Value::as_str).collect::<Option<Vec<_>>>();
    let id = id.map_or(Value::unknown_of(Type::String), |parts| parts.join("/").into());
    let id = id.sensitive_if(parts.iter().any(Value::is_sensitive));
    attributes.insert("id", id);

    if let Some(status) = attributes.get("status") {
        let addresses = match dig(status, &["load_balancer", "ingress"]) {
            Some(addresses) if addresses.is_unknown() => Value::unknown(),
            addresses => addresses.cloned().unwrap_or_else(|| Value::tuple([])),
        };
        attributes.insert("load_balancer_ingress", addresses);
    }
}

/// A Secret's `data` shows no key that came in by another argument.
fn separate_data(attributes: &mut Attributes, secret: &Node, arguments: &Node, observed: Observed) {
    let Some(data) = attributes.get_mut("data") else { return };
    let is_token =
        secret.get("type").and_then(Node::as_str) == Some("kubernetes.io/service-account-token");
    if is_token && matches!(observed, Observed::Absent) {
        *data = Value::unknown_of(data.ty()).sensitive_if(true);
    } else if let Some(keys) = data.attributes() {
        let sources = ["binary_data", "binary_data_wo", "data_wo"];
        let is_own =
            |key: &str| sources.iter().all(|source| arguments.find(&[source, key]).is_none());
        let own =
            keys.iter().filter(|(key, _)| is_own(key)).map(|(key, value)| (key, value.clone()));
        *data = Value::map(Type::String, own).sensitive_if(true);
    }
}

/// It needs nothing to be written, so it also reads an object that is not ours.
struct Reader<'a> {
    observed: Observed<'a>,
    /// How many fields it has read that the provider lacks. They change the type around them.
    extras: usize,
}

impl<'a> Reader<'a> {
    fn new(observed: Observed<'a>) -> Self {
        Self { observed, extras: 0 }
    }

    fn attributes(
        &mut self,
        layout: &'static Layout,
        at: Cursor,
        wanted: fn(&Member) -> bool,
    ) -> Attributes {
        let mut attributes = Vec::with_capacity(layout.members.len());
        for member in layout.members.iter().filter(|member| wanted(member)) {
            let at = member.path.iter().fold(at, |at, key| at.at(key));
            if member.declared.is_none() {
                if !at
                    .written
                    .and_then(Node::member)
                    .is_some_and(|other| std::ptr::eq(other, member))
                {
                    continue;
                }
                self.extras += 1;
            }
            let is_sensitive = at.is_sensitive() || member.declared.is_some_and(|a| a.sensitive);
            attributes
                .push((&*member.name, self.member(layout, member, at).sensitive_if(is_sensitive)));
        }
        attributes.into_iter().collect()
    }

    fn member(&mut self, layout: &Layout, member: &'static Member, at: Cursor) -> Value {
        let ty = || member.read_as().of(member.element_type.clone());
        let is_live = matches!(self.observed, Observed::Live(_));
        let is_block_list = member.layout().is_some() && member.read_as().is_sequence();
        if member.declared.is_some_and(|attribute| attribute.write_only) {
            return Value::null_of(ty());
        }
        if let Some(written) = at.written {
            let can_show_keys = member.collection == Collection::Map && !written.is_unknown();
            if !is_live && !can_show_keys && at.is_incomplete() {
                return Value::unknown_of(ty());
            }
            return self.present(layout, member, at);
        }
        match (self.observed, &member.server_default) {
            _ if member.place == Place::Argument && !is_block_list => Value::null_of(ty()),
            (Observed::Absent, ServerDefault::Always(default)) => {
                self.present(layout, member, Cursor { value: Some(default), ..at })
            }
            (Observed::Absent, default) => {
                let is_chosen = member.declared.is_some_and(|a| a.computed || a.read_only);
                match is_chosen || *default == ServerDefault::Varies {
                    true => Value::unknown_of(ty()),
                    false => self.present(layout, member, at),
                }
            }
            (Observed::Changing { .. }, _) => {
                let is_volatile = member.place == Place::ReadOnly
                    && matches!(&*member.name, "generation" | "resource_version" | "status");
                let mut read = |value| {
                    self.present(layout, member, Cursor { written: None, value, live: value })
                };
                let planned = read(at.value);
                let is_made_up =
                    at.value.is_some() && at.value != at.live && planned != read(at.live);
                if is_volatile || is_made_up { Value::unknown_of(ty()) } else { planned }
            }
            (Observed::Live(_), _) => self.present(layout, member, at),
        }
    }

    fn present(&mut self, layout: &Layout, member: &'static Member, at: Cursor) -> Value {
        let (ty, extras) = (member.element_type.clone(), self.extras);
        let items: Vec<Value> = match (member.layout(), member.element, member.collection) {
            (Some(inside), _, collection) => {
                let lone = (collection == Collection::One && at.value.is_some()).then_some(at);
                let is_shown = |item: &Cursor| {
                    item.written.is_some()
                        || !item
                            .value
                            .is_some_and(|json| hidden::is_hidden_block(layout, member, json))
                };
                let items = lone.into_iter().chain(at.items()).filter(is_shown);
                items.map(|item| self.block(inside, item, &ty)).collect()
            }
            (None, Element::Scalar(scalar), Collection::One) => {
                return self.scalar(scalar, at, &ty);
            }
            (None, Element::Scalar(scalar), Collection::Map) => {
                let keys =
                    at.value.and_then(Json::as_object).into_iter().flat_map(|map| map.keys());
                let keys = keys
                    .map(String::as_str)
                    .filter(|key| !hidden::is_hidden_key(layout, member, key));
                let written = at.written.into_iter().flat_map(Node::entries).map(|(key, _)| &**key);
                let entries = (keys.chain(written).map(|key| (key, at.at(key))))
                    .filter(|(_, at)| at.value.is_some() || self.is_unknown(*at));
                return Value::map(
                    ty.clone(),
                    entries.map(|(key, at)| (key, self.scalar(scalar, at, &ty))),
                );
            }
            (None, Element::Scalar(scalar), _) => {
                at.items().map(|item| self.scalar(scalar, item, &ty)).collect()
            }
            (None, Element::Struct(_), _) => Vec::new(),
        };
        match member.read_as() {
            Collection::One => items.into_iter().next().unwrap_or(Value::null_of(ty)),
            _ if self.extras > extras => Value::tuple(items),
            Collection::Set => Value::set(ty, items),
            Collection::List | Collection::Map => Value::list(ty, items),
        }
    }

    fn is_unknown(&self, at: Cursor) -> bool {
        !matches!(self.observed, Observed::Live(_)) && at.written.is_some_and(Node::is_unknown)
    }

    fn block(&mut self, layout: &'static Layout, at: Cursor, ty: &Type) -> Value {
        if self.is_unknown(at) {
            return Value::unknown_of(ty.clone());
        }
        Value::object(self.attributes(layout, at, |_| true)).sensitive_if(at.is_sensitive())
    }

    fn scalar(&self, scalar: Scalar, at: Cursor, ty: &Type) -> Value {
        let value = match self.is_unknown(at) {
            true => Value::unknown_of(ty.clone()),
            false => scalar::read(scalar, at.value, ty),
        };
        value.sensitive_if(at.is_sensitive())
    }
}
