//! What an instance is missing, and nothing in the run could provide.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::cures::{installs_a_controller, is_unrendered, may_define};
use crate::diagnostic::Diagnostic;
use crate::object::{GroupKind, JsonExt, ObjectId, Path};
use crate::plan::{Family, Prerequisite, Unchecked};
use crate::provider::{Instance, Review};

pub fn unmet(plan: &Review) -> Vec<Diagnostic> {
    let named = plan.instances.iter().filter_map(|it| Some((it.location, it.change.object_id()?)));
    let search = Search { plan, named: named.collect(), on_its_way: RefCell::default() };
    (0..plan.instances.len()).filter_map(|position| search.unmet(position)).collect()
}

struct Search<'a> {
    plan: &'a Review<'a>,
    named: HashSet<(&'a str, &'a ObjectId)>,
    /// Many instances miss the same thing, and each answer takes a search of the plan.
    on_its_way: RefCell<HashMap<(&'a str, &'a Prerequisite), bool>>,
}

impl<'a> Search<'a> {
    fn unmet(&self, position: usize) -> Option<Diagnostic> {
        let declared = &self.plan.instances[position];
        let Some(Unchecked::Awaits(missing)) = &declared.change.unchecked else { return None };
        let place = declared.location;
        let is_coming = *self.on_its_way.borrow_mut().entry((place, missing)).or_insert_with(
            || match missing {
                Prerequisite::Object(id) => self.may_create(place, id),
                Prerequisite::Kind { kind, .. } => {
                    self.plan.instances.iter().any(|it| may_define(it.change, kind))
                }
                _ => true,
            },
        );
        // An operator makes objects for a custom resource, and a chart's hooks can make any.
        let may_create_anything = |it: &Instance| {
            let is_workload = it.change.body.pod_template().is_some();
            it.block.has_provisioners()
                || is_unrendered(it.change)
                || it.change.alters_content() && installs_a_controller(it.change) && !is_workload
        };
        let (field, hint) = match missing {
            _ if is_coming => return None,
            Prerequisite::Object(_)
                if declared.change.family == Family::Patch
                    && self.follows_a_controller(position)
                    || self.follows(position, may_create_anything) =>
            {
                return None;
            }
            Prerequisite::Object(id) => {
                let field =
                    if id.kind.is(GroupKind::NAMESPACE) { "metadata.namespace" } else { "" };
                (field, "add it to the configuration, or create it first")
            }
            _ if self.follows_a_controller(position) => return None,
            _ => (
                "apiVersion",
                "check its spelling; else add its CustomResourceDefinition, or `depends_on` the \
                 controller that installs it",
            ),
        };
        let error = Diagnostic::error(format!("{} cannot be applied: {missing}", declared.address))
            .hint(hint);
        Some(match declared.resource.and_then(|it| it.enforces(&Path::parse(field))) {
            Some((span, attribute)) => error.label(&span, attribute),
            None => error.at(&declared.block.header),
        })
    }

    fn may_create(&self, place: &str, wanted: &ObjectId) -> bool {
        let could_be = |it: &Instance| {
            it.change.family == Family::Object
                && it.change.id.is_none()
                && it.change.body["kind"].as_str().is_none_or(|kind| kind == wanted.kind.kind)
        };
        let comes_with_its_namespace = wanted.kind.is("ServiceAccount") && wanted.name == "default";
        self.named.contains(&(place, wanted))
            || comes_with_its_namespace
            || self.plan.instances.iter().any(|it| {
                could_be(it) || it.change.contained().any(|it| it.as_object() == Some(wanted))
            })
    }

    fn follows_a_controller(&self, position: usize) -> bool {
        self.follows(position, |it| it.block.has_provisioners() || installs_a_controller(it.change))
    }

    fn follows(&self, position: usize, test: impl Fn(&Instance) -> bool) -> bool {
        (self.plan.upstream)(position).into_iter().any(|it| test(&self.plan.instances[it]))
    }
}
