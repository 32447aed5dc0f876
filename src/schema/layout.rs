//! What may be written in one block: the provider's schema joined with the API's type.
//!
//! A [`Layout`] lists [`Member`]s, and a member that is a block has a layout of its own.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::{fmt, slice};

use foldhash::HashMap;

use super::api::{ApiType, Element, Field, Scalar};
use super::defaults::{self, ProviderDefault, ServerDefault};
use super::family::Family;
use super::naming;
use super::position::Position;
use super::provider::Attribute;
use super::quirks::{self, Condition, OLD_NAMES, look_up};
use super::text::Collection;
use crate::value::Type;

/// The attributes and nested blocks that one block may hold. It is built on first use, so a run
/// pays only for the blocks that it uses.
pub struct Layout {
    pub api: Option<&'static ApiType>,
    pub family: Family,
    /// The kind of the enclosing resource.
    pub kind: &'static str,
    pub members: Vec<Member>,
    by_name: HashMap<Cow<'static, str>, usize>,
}

impl Layout {
    pub(super) fn new(at: &Position) -> Self {
        let attributes = at.shape.into_iter().flat_map(|shape| &shape.attributes);
        let mut members: Vec<_> =
            attributes.map(|attribute| Member::declared(at, attribute)).collect();

        // Only a whole object may hold more than the provider names.
        let is_open = at.family == Family::Object;
        for field in at.api.filter(|_| is_open).into_iter().flat_map(|api| &api.fields) {
            if !members.iter().any(|member| member.path == [field.name]) {
                members.push(Member::undeclared(at, field));
            }
        }
        // Every type takes every timeout, since every type is waited for.
        let timeouts: &'static [&str] = match at {
            _ if !is_open => &[],
            _ if at.is_timeouts => &["create", "update", "delete"],
            _ if at.is_root() => &["timeouts"],
            _ => &[],
        };
        for name in timeouts {
            if !members.iter().any(|member| member.name == *name) {
                members.push(Member::timeout(at, name));
            }
        }

        let mut by_name = HashMap::default();
        for (index, member) in members.iter().enumerate() {
            let old_name = look_up(OLD_NAMES, at.owner(), &member.name);
            by_name.extend(old_name.map(|&name| (name.into(), index)));
            by_name.entry(member.name.clone()).or_insert(index);
        }
        Self { api: at.api, family: at.family, kind: at.kind, members, by_name }
    }

    /// The name of the block's API type, or an empty string.
    pub fn owner(&self) -> &'static str {
        self.api.map_or("", |api| api.name)
    }

    /// Finds an attribute or block: by the provider's name if it has one, else by the naming rule.
    pub fn member(&self, name: &str) -> Option<&Member> {
        match self.by_name.get(name) {
            Some(&index) => self.members.get(index),
            None => self.member_by_rule(name).filter(|member| member.declared.is_none()),
        }
    }

    /// Whether the provider has an attribute or block of this very name.
    pub fn declares(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.name == name && member.declared.is_some())
    }

    /// Finds the attribute or block for the API field that `name` spells, ignoring case.
    pub fn member_like(&self, name: &str) -> Option<&Member> {
        self.member_by_rule(&name.to_lowercase())
    }

    fn member_by_rule(&self, name: &str) -> Option<&Member> {
        let field = naming::field_named(self.api?, name)?;
        self.members.iter().find(|member| member.path == [field.name])
    }

    /// Whether an unset attribute reads back as null, and not as a zero or the server's value. This
    /// holds for the provider's newer types, whose `metadata` is an object.
    pub fn reads_back_nulls(&self) -> bool {
        self.member("metadata").is_some_and(|member| member.read_as() == Collection::One)
    }

    pub fn writable_names(&self) -> impl Iterator<Item = &str> {
        let writable = self.members.iter().filter(|member| member.place != Place::ReadOnly);
        writable.map(|member| &*member.name)
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.members.fmt(f)
    }
}

/// Where the value of an attribute or block goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A field of the object.
    Object,
    /// A setting such as `wait_for_rollout`, which is read and not sent.
    Argument,
    /// The provider accepts it, but the API has no such field.
    Nowhere,
    /// An attribute that can be read but not set.
    ReadOnly,
}

/// An attribute or nested block: its name in HCL, its field in the object, and its quirks.
pub struct Member {
    pub name: Cow<'static, str>,
    pub place: Place,
    /// The path from the enclosing struct to the field. Empty for a block whose children move up.
    pub path: &'static [&'static str],
    /// The field's collection type in the API.
    pub collection: Collection,
    pub element: Element,
    /// The API's field, if it has one.
    pub field: Option<&'static Field>,
    /// The provider's attribute or block, if it has one.
    pub declared: Option<&'static Attribute>,
    /// The type of a reference to the member, or to one of its items.
    pub element_type: Type,
    pub required: bool,
    pub zero_is_unset: bool,
    pub condition: Option<Condition>,
    pub provider_default: Option<ProviderDefault>,
    pub server_default: ServerDefault,
    /// The enclosing block, if that has no field of its own in the object.
    pub wrapper: Option<&'static str>,
    inside: Position,
    layout: OnceLock<Layout>,
}

impl Member {
    /// One of the provider's attributes or blocks.
    fn declared(at: &Position, attribute: &'static Attribute) -> Self {
        let renamed = look_up(quirks::RENAMES, at.owner(), attribute.name).copied();
        let field = match renamed {
            Some(path) => at.field_at(path),
            None => at.api.and_then(|api| naming::field_named(api, attribute.name)),
        };
        let key = field.map_or(&attribute.name, |field| &field.name);
        let path = renamed.unwrap_or(slice::from_ref(key));
        Self::new(at, attribute.name.into(), path, field, Some(attribute))
    }

    /// A field that the provider lacks.
    fn undeclared(at: &Position, field: &'static Field) -> Self {
        let name = naming::snake_case(field.name).into();
        Self::new(at, name, slice::from_ref(&field.name), Some(field), None)
    }

    /// `timeouts`, or one of its members, where the provider lacks it.
    fn timeout(at: &Position, name: &'static &'static str) -> Self {
        Self::new(at, Cow::Borrowed(name), slice::from_ref(name), None, None)
    }

    fn new(
        at: &Position,
        name: Cow<'static, str>,
        path: &'static [&'static str],
        field: Option<&'static Field>,
        declared: Option<&'static Attribute>,
    ) -> Self {
        let (owner, key) = (at.owner(), path.last().copied().unwrap_or_default());
        let is_read_only = declared.is_some_and(|attribute| attribute.read_only)
            || at.api.is_some_and(|api| api.is_read_only(key))
            || (at.is_root() && matches!(&*name, "id" | "object" | "objects"));
        let place = match field {
            _ if is_read_only => Place::ReadOnly,
            None if at.is_root() || at.api.is_none() => Place::Argument,
            None if !path.is_empty() => Place::Nowhere,
            _ => Place::Object,
        };
        let (collection, mut element) = form(field, declared);
        if at.is_timeouts {
            element = Element::Scalar(Scalar::Duration);
        } else if let Some(&scalar) = look_up(quirks::CONVERSIONS, owner, &name) {
            element = Element::Scalar(scalar);
        }
        let provider_default =
            defaults::provider_default(owner, key, at.surroundings()).filter(|_| {
                matches!(place, Place::Object | Place::Argument) && at.family != Family::Data
            });
        // The API's schema calls no `metadata` or `spec` required, but its validation does.
        let api_requires = at.is_root() || field.is_none_or(|field| field.required);
        let provider_requires = declared.is_some_and(|attribute| attribute.required);
        Self {
            place,
            path,
            collection,
            element,
            field,
            declared,
            element_type: declared.map_or_else(|| type_of(element), Attribute::element_type),
            required: provider_requires
                && api_requires
                && !path.is_empty()
                && provider_default.is_none(),
            zero_is_unset: look_up(quirks::ZERO_IS_UNSET, owner, key).is_some(),
            condition: look_up(quirks::CONDITIONS, owner, key).copied(),
            provider_default,
            server_default: defaults::server_default(owner, key),
            wrapper: at.wrapper,
            inside: at.enter(&name, element, declared, path.is_empty()),
            layout: OnceLock::new(),
            name,
        }
    }

    /// The layout of the member's body, if it is a block.
    pub fn layout(&self) -> Option<&Layout> {
        let is_struct = matches!(self.element, Element::Struct(_));
        is_struct.then(|| self.layout.get_or_init(|| Layout::new(&self.inside)))
    }

    /// The collection type that a reference sees: a block is a list even where the API holds one
    /// struct.
    pub fn read_as(&self) -> Collection {
        match (self.declared, self.collection, self.element) {
            (Some(attribute), ..) => attribute.collection,
            (None, Collection::One, Element::Struct(_)) if self.name != "timeouts" => {
                Collection::List
            }
            (None, collection, _) => collection,
        }
    }

    /// Whether the order of the items is irrelevant.
    pub fn is_set(&self) -> bool {
        self.collection == Collection::Set || self.read_as() == Collection::Set
    }

    /// The list map keys, which identify the items.
    pub fn keys(&self) -> &'static [&'static str] {
        self.field.map_or(&[], |field| &field.keys)
    }
}

/// The API decides between a struct and a list; the provider does where the API has no field.
fn form(field: Option<&Field>, declared: Option<&Attribute>) -> (Collection, Element) {
    match (field, declared) {
        (Some(field), _) => (field.collection, field.element),
        (None, Some(attribute)) => {
            let collection = if attribute.once { Collection::One } else { attribute.collection };
            (collection, Element::named(attribute.element))
        }
        (None, None) => (Collection::One, Element::Struct("")),
    }
}

fn type_of(element: Element) -> Type {
    match element {
        Element::Scalar(Scalar::Bool) => Type::Bool,
        Element::Scalar(Scalar::Int32 | Scalar::Int64) => Type::Number,
        Element::Scalar(Scalar::Any) | Element::Struct(_) => Type::Any,
        Element::Scalar(_) => Type::String,
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}
