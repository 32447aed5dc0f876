//! Removing what has left the configuration, although other managers own some of it.

use std::cell::LazyCell;

use super::controllers::is_left_to_controllers;
use super::declared::{Place, declared_fields};
use super::manual::{excludes, original_of};
use super::writer::Writer;
use crate::object::{
    FieldDigest, FieldDigests, FieldSet, Json, JsonExt, Manager, Managers, Member, Segment,
};

/// What a block declares now, and what it has declared before.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub writer: Writer<'a>,
    /// The object as the block has it.
    pub written: &'a Json,
    /// The same as it is applied, fitted to the live object.
    pub body: &'a Json,
    /// The record's digests. They are empty for a new member.
    pub recorded: &'a FieldDigests,
    /// Whether the writer's own fields come from this block, and not from a take-over.
    pub is_established: bool,
}

/// Makes the writer the only owner of each dropped field, so that its apply removes that. A list item
/// whose key was edited counts as dropped, since the apply would add the original beside it.
pub fn claim_dropped_fields(managers: &mut Managers, declaration: Declaration, live: &Json) {
    let writer = declaration.writer;
    if !writer.overrules_any(managers) {
        return;
    }
    let is_own = |it: &Manager| it.applies_as(writer.name());
    let yields = |it: &Manager| writer.overrules(it);
    let all = managers.fields(|_| true);
    let own = managers.fields(|it| is_own(it) && declaration.is_established);
    let others = managers.fields(|it| yields(it) && !is_own(it));
    let protected = managers.fields(|it| !yields(it) && !is_own(it));
    let declared = LazyCell::new(|| declared_fields(declaration.written, &[], &[]));
    let is_declared = |digest| declared.contains(digest);
    let mut search =
        Search { declaration, is_declared: &is_declared, route: vec![], found: vec![] };
    let owners =
        Owners { all: &all, own: Some(&own), others: &others, protected: Some(&protected) };
    search.inside(Place::root(live), owners, Some(declaration.body), live);
    for (route, fields) in search.found {
        managers.hand_over(writer.name(), live["apiVersion"].text(), &route, fields);
    }
}

/// What each group of managers owns of one field.
#[derive(Clone, Copy)]
struct Owners<'a> {
    all: &'a FieldSet,
    own: Option<&'a FieldSet>,
    /// Those whose fields may be taken.
    others: &'a FieldSet,
    protected: Option<&'a FieldSet>,
}

impl Owners<'_> {
    fn of(self, member: &Member) -> Option<Self> {
        Some(Self {
            all: self.all.get(member)?,
            own: self.own.and_then(|set| set.get(member)),
            others: self.others.get(member)?,
            protected: self.protected.and_then(|set| set.get(member)),
        })
    }
}

struct Search<'a> {
    declaration: Declaration<'a>,
    is_declared: &'a dyn Fn(FieldDigest) -> bool,
    route: Vec<Member>,
    found: Vec<(Vec<Member>, FieldSet)>,
}

impl Search<'_> {
    /// Looks at the fields or items of `live`. `body` is `None` if it lacks that whole value.
    fn inside(&mut self, place: Place, mut owners: Owners, body: Option<&Json>, live: &Json) {
        let is_unknown = |body: &Json| body.is_null() || body.items().contains(&Json::Null);
        if body.is_some_and(is_unknown) {
            return;
        }
        // Ignored fields are applied with their live values, so we own more than was declared.
        owners.own.take_if(|_| self.declaration.recorded.contains(place.ignored()));
        let keys = self.route.last().map(Member::key_names).unwrap_or_default();
        for (member, _) in owners.others.members() {
            let Some((inner, value)) = owners.of(member).zip(member.find(live)) else { continue };
            let at = match member.name() {
                Some(name) if keys.iter().any(|key| key == name) => continue,
                Some(name) => place.field(name),
                None => place.item(value).unwrap_or(place.field("")),
            };
            self.route.push(member.clone());
            let wanted = body.and_then(|body| member.find(body));
            let goes = wanted.is_none()
                && inner.protected.is_none()
                && (self.is_dropped(at, inner)
                    || self.is_edited_item(place, member, body.unwrap_or(&Json::Null), live));
            if goes && self.goes_whole(at, inner.all, value) {
                self.found.push((self.route.clone(), inner.all.clone()));
            } else {
                self.inside(at, inner, wanted, value);
            }
            self.route.pop();
        }
    }

    fn is_dropped(&self, place: Place, owners: Owners) -> bool {
        let Declaration { recorded, body, .. } = self.declaration;
        let is_own = owners.own.is_some() && !recorded.contains(place.ignored());
        (is_own || recorded.contains(place.digest))
            && !(self.is_declared)(place.digest)
            && !is_left_to_controllers(&self.route, body)
    }

    /// Whether the item is a declared or dropped one of this list, under another key.
    fn is_edited_item(&self, list: Place, member: &Member, body: &Json, live: &Json) -> bool {
        let Some(Segment::Index(index)) = member.locate(live) else { return false };
        let (item, recorded) = (&live[index], self.declaration.recorded);
        let was_declared = |it: &Json| list.item(it).is_some_and(|it| recorded.contains(it.digest));
        let had_a_port_at =
            |at| list.unnamed_port(at, item).is_some_and(|it| recorded.contains(it));
        let lacks_a_port = || {
            let present = live.items().iter().filter(|it| it["name"].is_null() && was_declared(it));
            present.count() < (0..live.items().len()).filter(|at| had_a_port_at(*at)).count()
        };
        list.alias(item).is_some_and(|it| recorded.contains(it) && !(self.is_declared)(it))
            || had_a_port_at(index) && !was_declared(item) && lacks_a_port()
            || original_of(member, body, live).is_some_and(was_declared)
            || body.items().iter().any(|wanted| list.name == "ports" && excludes(wanted, item))
    }

    /// A block or a list item goes with all that others have added to it. Of a map or a list, only
    /// the declared entries go. A patch declares no container, only fields in one.
    fn goes_whole(&self, place: Place, all: &FieldSet, value: &Json) -> bool {
        let is_item = self.route.last().is_some_and(|member| member.name().is_none());
        match self.declaration.writer {
            _ if all.is_leaf() => true,
            Writer::Object => is_item || !value.is_array() && !place.is_container(),
            Writer::Patch(_) => is_item && !["containers", "initContainers"].contains(&place.name),
        }
    }
}
