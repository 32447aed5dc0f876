//! What may be written in one block: the provider's shape joined with the API's type.

use std::borrow::Cow;
use std::collections::HashMap;

use super::api::{ApiType, Element, Field};
use super::member::{Member, Place};
use super::naming;
use super::provider::{Attribute, Shape};
use super::quirks::{OLD_NAMES, look_up};

/// Built when first needed, so a run pays only for the blocks that it uses.
pub struct Layout {
    pub api: Option<&'static ApiType>,
    /// The kind of the resource that it is in.
    pub kind: &'static str,
    pub members: Vec<Member>,
    by_name: HashMap<Cow<'static, str>, usize>,
}

/// Where a block stands in its resource.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub api: Option<&'static ApiType>,
    pub shape: Option<&'static Shape>,
    pub kind: &'static str,
    /// The name of the type that holds it. `None` for the resource itself.
    pub parent: Option<&'static str>,
    pub wrapper: Option<&'static str>,
    pub is_timeouts: bool,
}

impl Position {
    pub fn owner(&self) -> &'static str {
        self.api.map_or("", |api| api.name)
    }

    pub fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    pub fn surroundings(&self) -> [&str; 2] {
        [self.kind, self.parent.unwrap_or_default()]
    }

    pub fn field_at(&self, path: &[&str]) -> Option<&'static Field> {
        let (last, way) = path.split_last()?;
        way.iter().try_fold(self.api?, |api, key| api.field(key)?.element.api_type())?.field(last)
    }

    pub fn enter(
        &self,
        name: &str,
        element: Element,
        declared: Option<&'static Attribute>,
        is_wrapper: bool,
    ) -> Self {
        Self {
            api: if is_wrapper { self.api } else { element.api_type() },
            shape: declared.and_then(Attribute::shape),
            kind: self.kind,
            parent: Some(self.owner()),
            wrapper: declared.filter(|_| is_wrapper).map(|attribute| attribute.name),
            is_timeouts: self.is_root() && name == "timeouts",
        }
    }
}

impl Layout {
    pub(super) fn new(at: &Position) -> Self {
        let attributes = at.shape.into_iter().flat_map(|shape| &shape.attributes);
        let mut members: Vec<_> =
            attributes.map(|attribute| Member::declared(at, attribute)).collect();

        for field in at.api.into_iter().flat_map(|api| &api.fields) {
            if !members.iter().any(|member| member.path == [field.name]) {
                members.push(Member::undeclared(at, field));
            }
        }
        // Every type takes every timeout, since every type is waited for.
        let timeouts: &'static [&str] = match at {
            _ if at.is_timeouts => &["create", "update", "delete"],
            _ if at.is_root() => &["timeouts"],
            _ => &[],
        };
        for name in timeouts {
            if !members.iter().any(|member| member.name == *name) {
                members.push(Member::timeout(at, name));
            }
        }

        let mut by_name = HashMap::with_capacity(members.len());
        for (index, member) in members.iter().enumerate() {
            let old_name = look_up(OLD_NAMES, at.owner(), &member.name);
            by_name.extend(old_name.map(|&name| (name.into(), index)));
            by_name.entry(member.name.clone()).or_insert(index);
        }
        Self { api: at.api, kind: at.kind, members, by_name }
    }

    /// The name of its API type, or nothing.
    pub fn owner(&self) -> &'static str {
        self.api.map_or("", |api| api.name)
    }

    /// A field that the provider names has that name alone; any other goes by the rule.
    pub fn member(&self, name: &str) -> Option<&Member> {
        match self.by_name.get(name) {
            Some(&index) => self.members.get(index),
            None => self.member_by_rule(name).filter(|member| member.declared.is_none()),
        }
    }

    /// The member that stands for the field which `name` spells, in whatever case.
    pub fn member_like(&self, name: &str) -> Option<&Member> {
        self.member_by_rule(&name.to_lowercase())
    }

    fn member_by_rule(&self, name: &str) -> Option<&Member> {
        let field = naming::field_named(self.api?, name)?;
        self.members.iter().find(|member| member.path == [field.name])
    }

    pub fn writable_names(&self) -> impl Iterator<Item = &str> {
        let writable = self.members.iter().filter(|member| member.place != Place::ReadOnly);
        writable.map(|member| &*member.name)
    }
}
