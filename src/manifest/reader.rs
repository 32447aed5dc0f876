//! Converts an object to values in the provider's shape, guided by its layout and its block.

use litemap::LiteMap;

use super::node::Node;
use super::observed::Observed;
use super::{hidden, live, scalar};
use crate::object::Json;
use crate::schema::{Collection, Element, Family, Layout, Member, Place, Scalar, ServerDefault};
use crate::value::{Selection, Type, Value};

pub type Attributes = LiteMap<&'static str, Value>;

/// One position in three trees: the configured block, the object that is read, and the live object
/// that it will replace.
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

    /// Whether a dry-run lacked some of the configured items or fields, because they were unknown.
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

/// Reads an object in the provider's shape. It needs no block, so it also reads objects that are
/// not ours.
pub struct Reader<'a> {
    observed: Observed<'a>,
    /// What is asked for of the block that is being read.
    selection: &'a Selection,
    unset_is_null: bool,
    /// How many fields that the provider lacks have been read. They change the enclosing type.
    extras: usize,
}

impl<'a> Reader<'a> {
    pub fn new(observed: Observed<'a>, root: &Layout, selection: &'a Selection) -> Self {
        Self { observed, selection, unset_is_null: root.reads_back_nulls(), extras: 0 }
    }

    pub fn attributes(
        &mut self,
        layout: &'static Layout,
        at: Cursor,
        wanted: fn(&Member) -> bool,
    ) -> Attributes {
        let (mut attributes, asked) = (Vec::with_capacity(layout.members.len()), self.selection);
        // The error for a wrong name suggests one of the others.
        let selection = asked.or_whole_unless(|name| layout.declares(name));
        for member in layout.members.iter().filter(|member| wanted(member)) {
            let Some(inside) = selection.inside(&member.name) else { continue };
            let at = member.path.iter().fold(at, |at, key| at.at(key));
            // A block that is not written is unknown if any part of it changes.
            self.selection = if at.written.is_some() { inside } else { &Selection::Whole };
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
        self.selection = asked;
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
        let is_chosen = member.declared.is_some_and(|a| a.computed || a.read_only);
        match (self.observed, &member.server_default) {
            _ if member.place == Place::Argument && !is_block_list => Value::null_of(ty()),
            _ if self.unset_is_null && !is_chosen => Value::null_of(ty()),
            (Observed::Absent, _) if layout.family == Family::Data => Value::unknown_of(ty()),
            (_, ServerDefault::Always(default)) if at.value.is_none() => {
                self.present(layout, member, Cursor { value: Some(default), ..at })
            }
            (Observed::Absent, ServerDefault::Varies) => Value::unknown_of(ty()),
            (Observed::Absent, _) if is_chosen => Value::unknown_of(ty()),
            (Observed::Changing { .. }, _) => {
                let is_volatile = member.place == Place::ReadOnly
                    && matches!(&*member.name, "generation" | "resource_version" | "status");
                let mut read = |value| {
                    self.present(layout, member, Cursor { written: None, value, live: value })
                };
                let planned = read(at.value);
                let is_server_generated =
                    at.value.is_some() && at.value != at.live && planned != read(at.live);
                if is_volatile || is_server_generated { Value::unknown_of(ty()) } else { planned }
            }
            (Observed::Absent | Observed::Live(_), _) => self.present(layout, member, at),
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
