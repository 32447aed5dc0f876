//! Which of a manifest's fields someone else has changed, and the object with them put back.
//!
//! As for a block, only a declared field can drift. The field managers tell an edit from what the
//! server and admission made of Helm's write, so an unchanged release needs no dry-run.

use itertools::Itertools;

use super::lists::{LiveItem, merge_items};
use crate::object::{FieldSet, Json, JsonExt, Manager, Managers, Member, Path};
use crate::plan::{Diff, Drift, DriftKind};
use crate::providers::kubernetes::release_labels::NAME_ANNOTATION;
use crate::providers::kubernetes::{
    TERRAFORM_APPLY, added_permissions, authors, is_placeholder_bundle, original_of,
    removable_additions,
};

/// Which differences from the manifest are put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Those that another writer has certainly made.
    Edits,
    /// Also a `false`, `0` or `{}` that is absent. Only the server knows whether it stores those.
    Doubts,
    /// Also those in fields that Helm itself wrote last.
    All,
}

pub fn restored(wanted: &Json, live: &Json, scope: Scope) -> Json {
    let managers = Managers::of(live);
    // With no field managers, nothing tells an edit from the server's own spelling.
    let scope = if managers.0.is_empty() && scope == Scope::Doubts { Scope::All } else { scope };
    let sets = [
        managers.fields(|_| true),
        managers.fields(|it| !is_helm(it)),
        managers.fields(Manager::is_person),
        managers.fields(is_rightful),
    ];
    let [all, others, people, rightful] = sets.each_ref().map(Some);
    let mut restored =
        Field { name: "", scope, all, others, people, rightful }.restored(wanted, live);
    for path in added_permissions(wanted, live, &managers) {
        path.remove(&mut restored);
    }
    restored
}

pub fn is_edited(wanted: &Json, live: &Json) -> bool {
    restored(wanted, live, Scope::Edits) != *live
}

/// `live` without what others have added near the `refused` fields. An edit that has switched between
/// alternatives, or changed the key of a list item, leaves something that the manifest clashes with.
pub fn without_additions(live: &Json, refused: &[Path]) -> Json {
    let managers = Managers::of(live);
    let editors =
        managers.fields(|it| !is_helm(it) && !is_rightful(it) && it.subresource.is_empty());
    // The siblings of `spec.x` are unrelated to it.
    let parents = refused.iter().filter_map(Path::parent).filter(|parent| parent.len() > 1);
    let parents: Vec<_> = parents.collect();
    let mut added = editors.beyond(&managers.fields(is_helm), live);
    added.retain(|path| parents.iter().any(|it| it.keys().eq(path.keys().take(it.keys().count()))));
    without(live, added)
}

/// What people have added with kubectl to the object that the manifest has.
pub fn manual_additions(wanted: &Json, live: &Json) -> Vec<Path> {
    let mut managers = Managers::of(live);
    let of_helm = managers.fields(is_helm);
    managers.0.retain(|it| !is_helm(it));
    managers.claim(live["apiVersion"].text(), &of_helm);
    removable_additions(live, wanted, &managers)
}

pub fn without(live: &Json, mut added: Vec<Path>) -> Json {
    added.sort();
    let mut rest = live.clone();
    for mut path in added.into_iter().rev() {
        // An empty struct would still count as one of the alternatives.
        while path.remove(&mut rest).is_some() && path.pop().is_some() {
            if !path.find(&rest).is_some_and(is_empty) {
                break;
            }
        }
    }
    rest
}

/// What it undoes to turn `live` into `planned`, which also removes the fields that were `added`.
pub fn between(live: &Json, planned: &Json, added: Vec<Path>) -> Vec<Drift> {
    let edit = edit(&without(live, added.clone()), planned);
    let edit = Some(edit).filter(|it| added.is_empty() || !it.fields.is_empty());
    edit.into_iter()
        .chain(Drift::of_fields(DriftKind::Added, authors(live, &added), added))
        .collect()
}

fn edit(live: &Json, planned: &Json) -> Drift {
    let others = Managers::of(live).0.into_iter().filter(|it| !is_helm(it));
    let others = others.filter(|it| it.subresource != "status");
    let editors = others.filter(|it| it.fields.tells_apart(live, planned));
    let editors = editors.map(|it| it.name).unique().collect_vec();
    let [live, planned] = [live, planned].map(|it| Diff::content(it).unwrap_or_default());
    let fields = Path::differences(&live, &planned);
    let kind = match () {
        () if editors.is_empty() => DriftKind::Removed,
        () if fields.iter().all(|it| it.find(&planned).is_none()) => DriftKind::Added,
        () => DriftKind::Changed,
    };
    Drift::new(kind, editors, fields)
}

pub fn has_other_writers(live: &Json) -> bool {
    Managers::of(live).0.iter().any(|it| !is_helm(it) && it.subresource != "status")
}

/// Helm writes under the name of its program, so the one that set its annotation counts too.
fn is_helm(manager: &Manager) -> bool {
    let annotation = ["metadata", "annotations", NAME_ANNOTATION].map(Member::field);
    manager.name == "helm"
        || manager.name.starts_with("terraform-provider-helm")
        || !manager.is_person() && manager.fields.at(&annotation).is_some()
}

/// An autoscaler, an injector of CA bundles, or a block that patches the object on purpose.
fn is_rightful(manager: &Manager) -> bool {
    let is_controller = manager.subresource == "scale" || has_ca_bundle(&manager.fields);
    !is_helm(manager) && !manager.is_person() && is_controller
        || manager.is_patch()
        || manager.applies_as(TERRAFORM_APPLY)
}

fn has_ca_bundle(fields: &FieldSet) -> bool {
    fields.members().any(|(member, set)| *member == Member::field("caBundle") || has_ca_bundle(set))
}

/// One field of the live object, with what each group of managers owns in it.
#[derive(Clone, Copy)]
struct Field<'a> {
    name: &'a str,
    scope: Scope,
    all: Option<&'a FieldSet>,
    /// All but Helm.
    others: Option<&'a FieldSet>,
    people: Option<&'a FieldSet>,
    rightful: Option<&'a FieldSet>,
}

impl<'a> Field<'a> {
    fn inner(self, name: &'a str, member: Option<&Member>) -> Self {
        let [all, others, people, rightful] = [self.all, self.others, self.people, self.rightful]
            .map(|set| set.zip(member).and_then(|(set, member)| set.get(member)));
        Self { name, scope: self.scope, all, others, people, rightful }
    }

    fn restored(self, wanted: &Json, live: &Json) -> Json {
        let is_atomic = self.all.is_some_and(FieldSet::is_leaf) && !self.name.is_empty();
        match (wanted, live, self.all) {
            _ if wanted == live || wanted.is_null() => live.clone(),
            (Json::Object(wanted), Json::Object(live), _) if !is_atomic || live.is_empty() => {
                let mut fields = live.clone();
                for (key, wanted) in wanted {
                    let field = self.inner(key, Some(&Member::field(key)));
                    let value = match live.get(key) {
                        Some(live) => Some(field.restored(wanted, live)),
                        None => field.is_missed(wanted).then(|| wanted.clone()),
                    };
                    fields.extend(value.map(|value| (key.clone(), value)));
                }
                fields.into()
            }
            (Json::Array(_), Json::Array(_), Some(all)) if !is_atomic => {
                let restore = |wanted: &Json, item: &LiveItem| {
                    self.inner(self.name, item.member.as_ref()).restored(wanted, item.value)
                };
                let is_edited_key = |member: &Member| {
                    self.people.is_some_and(|it| it.get(member).is_some())
                        && original_of(member, wanted, live).is_some()
                };
                let stays = |item: &LiveItem| !item.member.as_ref().is_some_and(is_edited_key);
                merge_items(wanted, live, all, restore, stays)
            }
            _ => if self.is_edited(wanted, live) { wanted } else { live }.clone(),
        }
    }

    fn is_edited(self, wanted: &Json, live: &Json) -> bool {
        match () {
            () if self.rightful.is_some() => false,
            () if self.name == "caBundle" && is_placeholder_bundle(wanted) => false,
            // A chart leaves a value empty for a controller to fill in.
            () if is_empty(wanted) => self.people.is_some(),
            // Nobody owns a list from which every item has been removed.
            () => self.others.is_some() || self.scope == Scope::All || is_empty(live),
        }
    }

    /// Whether it is drift that the live object lacks the field.
    fn is_missed(self, wanted: &Json) -> bool {
        match wanted {
            Json::Object(fields) if fields.is_empty() => {
                self.scope > Scope::Edits && !["annotations", "labels"].contains(&self.name)
            }
            Json::Object(fields) => fields.values().any(|it| self.is_missed(it)),
            Json::Null => false,
            Json::Array(items) => !items.is_empty(),
            _ if *wanted == false || *wanted == 0 || *wanted == "" => self.scope > Scope::Edits,
            _ => true,
        }
    }
}

fn is_empty(json: &Json) -> bool {
    *json == ""
        || json.as_array().is_some_and(Vec::is_empty)
        || json.as_object().is_some_and(|fields| fields.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The `spec` that is put back, when `manager` owns these fields of it.
    fn spec(wanted: Json, live: Json, manager: &str, fields: Json, scope: Scope) -> Json {
        let (manager, subresource) = manager.split_once('/').unwrap_or((manager, ""));
        let entry =
            json!({"manager": manager, "subresource": subresource, "fieldsV1": {"f:spec": fields}});
        let live = json!({"metadata": {"managedFields": [entry]}, "spec": live});
        restored(&json!({"spec": wanted}), &live, scope)["spec"].take()
    }

    #[test]
    fn a_changed_value_is_drift_by_who_wrote_it() {
        let pem = "LS0tLS1CRUdJTg==";
        for (field, wanted, live, manager, is_drift) in [
            ("cpu", json!("0.5"), json!("500m"), "helm", false),
            ("cpu", json!("0.5"), json!("500m"), "terraform-provider-helm_v3.1.2_x5", false),
            ("image", json!("a"), json!("b"), "kubectl-set", true),
            ("image", json!("a"), json!("b"), "some-script", true),
            ("image", json!("a"), json!("b"), "hullform-0123", false),
            ("replicas", json!(1), json!(5), "kube-controller-manager/scale", false),
            ("replicas", json!(1), json!(5), "kubectl/scale", true),
            ("caBundle", json!("Cg=="), json!(pem), "kubectl-patch", false),
            ("caBundle", json!(pem), json!("other"), "cainjector", false),
            ("caBundle", json!(pem), json!("other"), "kubectl-patch", true),
            ("rules", json!([]), json!(["filled"]), "clusterrole-aggregation-controller", false),
            ("rules", json!([]), json!(["opened"]), "kubectl-edit", true),
            ("selector", json!({"a": "1"}), json!({"a": "1", "b": "2"}), "kubectl-edit", true),
        ] {
            let owned = json!({format!("f:{field}"): {}});
            let (one, other) = (json!({field: wanted}), json!({field: live}));
            let found = spec(one, other, manager, owned, Scope::Doubts);
            assert_eq!(found[field], if is_drift { wanted } else { live }, "{field} by {manager}");
        }
    }

    #[test]
    fn what_is_absent_is_put_back_unless_the_server_may_have_dropped_it() {
        let wanted = json!({"a": "1", "off": false, "none": [], "nothing": null, "b": "2"});
        let found = |scope| {
            spec(wanted.clone(), json!({"b": "2", "added": 1}), "helm", json!({"f:b": {}}), scope)
        };
        assert_eq!(found(Scope::Edits), json!({"a": "1", "b": "2", "added": 1}));
        assert_eq!(found(Scope::Doubts), json!({"a": "1", "b": "2", "added": 1, "off": false}));
    }

    #[test]
    fn list_items_are_put_back_in_order_beside_injected_ones() {
        let list = |names: &[&str]| json!({"env": Json::from_iter(names.iter().map(|it| json!({"name": it, "value": "1"})))});
        let owned = json!({"f:env": {r#"k:{"name":"A"}"#: {}, r#"k:{"name":"C"}"#: {}}});
        let found =
            |wanted, live| spec(list(wanted), list(live), "helm", owned.clone(), Scope::Edits);
        assert_eq!(found(&["A", "B", "C"], &["X", "C", "A"]), list(&["X", "A", "B", "C"]));
        assert_eq!(found(&["A", "C", "A"], &["A", "C", "A"]), list(&["A", "C", "A"]));
        assert_eq!(found(&["A", "C", "A"], &["A", "C"]), list(&["A", "C"]));
    }
}
