use serde_json::json;

use super::*;
use crate::object::{Json, Managers, Path};
use crate::plan::{Diff, Marks, keep_ignored};

/// Container `app` is ours. Another writer added `sidecar` before it, and nobody owns the strategy.
fn live() -> Json {
    let containers = |set: Json| json!({"f:spec": {"f:containers": set}});
    json!({
        "apiVersion": "v1", "kind": "Thing",
        "metadata": {"name": "x", "managedFields": [
            {"manager": "hullform", "operation": "Apply", "apiVersion": "v1",
             "fieldsV1": containers(json!({r#"k:{"name":"app"}"#: {".": {}, "f:name": {}, "f:image": {}, "f:args": {}}}))},
            {"manager": "injector", "operation": "Update", "apiVersion": "v1",
             "fieldsV1": containers(json!({r#"k:{"name":"sidecar"}"#: {".": {}, "f:name": {}}}))},
        ]},
        "spec": {
            "containers": [{"name": "sidecar"}, {"name": "app", "image": "v1", "args": ["a"], "tty": false}],
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}},
        },
    })
}

fn body(spec: Json) -> Json {
    json!({"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "x"}, "spec": spec})
}

#[test]
fn merging_drops_our_old_fields_and_keeps_all_others() {
    let body = body(json!({"containers": [{"name": "app", "image": "v2"}]}));
    let merged = merge(&live(), &body, &Managers::of(&live()));
    assert_eq!(
        merged["spec"]["containers"],
        json!([{"name": "sidecar"}, {"name": "app", "image": "v2", "tty": false}])
    );
    assert_eq!(merged["spec"]["strategy"], live()["spec"]["strategy"]);
}

#[test]
fn a_default_beside_a_refused_field_is_claimed_and_then_dropped() {
    let body = body(json!({"strategy": {"type": "Recreate"}}));
    let claim = |field| {
        let refused = [Path::parse(field)];
        claim_stale_fields(
            &live(),
            &body,
            &Managers::of(&live()),
            (Writer::Object, |_| false),
            &refused,
        )
    };
    let claimed = claim("spec.strategy.rollingUpdate").unwrap();
    assert_eq!(merge(&live(), &body, &claimed)["spec"]["strategy"], json!({"type": "Recreate"}));
    assert_eq!(claim("spec.replicas"), None);
}

#[test]
fn only_the_identity_is_settled_without_being_owned() {
    let settled = |metadata: Json, owned: Json| {
        let body = json!({"apiVersion": "v1", "kind": "Thing", "metadata": metadata});
        let mut live = body.clone();
        live["metadata"]["managedFields"] = json!([
            {"manager": "hullform", "operation": "Apply", "apiVersion": "v1", "fieldsV1": {"f:metadata": owned}},
        ]);
        is_settled(&body, &live, &Managers::of(&live))
    };
    let labelled = json!({"name": "x", "namespace": "y", "labels": {"name": "x"}});
    assert!(settled(labelled.clone(), json!({"f:labels": {"f:name": {}}})));
    assert!(!settled(labelled, json!({"f:name": {}})));
    let two_labels = json!({"name": "x", "labels": {"name": "x", "app": "y"}});
    assert!(!settled(two_labels, json!({"f:labels": {"f:app": {}}})));
}

#[test]
fn an_object_is_settled_only_when_set_and_values_both_agree() {
    let mut live = live();
    Path::parse("spec.containers[0]").remove(&mut live);
    let settled =
        |app: Json| is_settled(&body(json!({"containers": [app]})), &live, &Managers::of(&live));
    assert!(settled(json!({"name": "app", "image": "v1", "args": ["a"]})));
    assert!(!settled(json!({"name": "app", "image": "v2", "args": ["a"]})));
    assert!(!settled(json!({"name": "app", "image": "v1"})));
    assert!(!settled(json!({"name": "app", "image": "v1", "args": ["a"], "tty": false})));
}

#[test]
fn ignored_and_sensitive_fields_follow_their_list_item() {
    let image = [Path::parse("spec.containers[0].image")];
    let mut body = body(json!({"containers": [{"name": "app", "image": "v2"}]}));

    let marks = Marks { body: &body, unknown: &[], sensitive: &image, was_sensitive: &[] };
    let diff = Diff::update(&live(), &merge(&live(), &body, &Managers::of(&live())), marks);
    assert_eq!(diff.before.unwrap()["spec"]["containers"][1]["image"], "(sensitive value)");
    assert_eq!(diff.after.unwrap()["spec"]["containers"][1]["image"], "(new sensitive value)");

    keep_ignored(&mut body, &live(), &image);
    assert_eq!(body["spec"]["containers"], json!([{"name": "app", "image": "v1"}]));
}

/// The containers that are left when the block goes from `before` to `after`. We own `ours` of the
/// live ones, and a person owns `theirs`.
fn after_dropping(before: Json, after: Json, live: Json, [ours, theirs]: [Json; 2]) -> Json {
    let pod = |containers: Json| json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": containers}});
    let entry = |name: &str, operation: &str, set: Json| {
        let set = json!({"f:spec": {"f:containers": {r#"k:{"name":"a"}"#: set}}});
        json!({"manager": name, "operation": operation, "fieldsV1": set})
    };
    let named = |mut container: Json| {
        container["name"] = "a".into();
        pod(json!([container]))
    };
    let (body, mut live) = (named(after), named(live));
    live["metadata"] = json!({"managedFields": [entry("hullform", "Apply", ours), entry("kubectl-edit", "Update", theirs)]});
    let (mut managers, recorded) =
        (Managers::of(&live), &declared_fields(&named(before), &[], &[]));
    let declaration = Declaration {
        writer: Writer::Object,
        written: &body,
        body: &body,
        recorded,
        is_established: true,
    };
    claim_dropped_fields(&mut managers, declaration, &live);
    merge(&live, &body, &managers)["spec"]["containers"][0].take()
}

#[test]
fn an_added_port_stays_and_an_edited_one_goes() {
    let ports = |numbers: &[u16]| json!({"ports": Json::from_iter(numbers.iter().map(|it| json!({"containerPort": it, "protocol": "TCP"})))});
    let owning = |numbers: &[u16]| {
        let key = |it| format!(r#"k:{{"containerPort":{it},"protocol":"TCP"}}"#);
        let items = numbers.iter().map(|it| (key(it), json!({".": {}, "f:containerPort": {}})));
        json!({"f:name": {}, "f:ports": Json::from_iter(items)})
    };
    // The block had port 80, and the person has port 9.
    for (live, after, expected) in [
        (&[9][..], &[80][..], &[80][..]),
        (&[9], &[81], &[81]),
        (&[9, 80], &[80], &[9, 80]),
        (&[9, 80], &[81], &[9, 81]),
        (&[80, 9], &[80, 81], &[80, 9, 81]),
    ] {
        let ours = owning(if live.contains(&80) { &[80] } else { &[] });
        let left = after_dropping(ports(&[80]), ports(after), ports(live), [ours, owning(&[9])]);
        assert_eq!(left["ports"], ports(expected)["ports"], "{live:?} to {after:?}");
    }
}

#[test]
fn a_dropped_block_goes_whole_and_a_dropped_map_leaves_the_entries_of_others() {
    let before =
        json!({"resources": {"limits": {"cpu": "1"}}, "securityContext": {"runAsUser": 1}});
    let live = json!({
        "resources": {"limits": {"cpu": "2", "memory": "1"}},
        "securityContext": {"runAsUser": 1, "runAsGroup": 1},
        "tty": true,
    });
    let ours = json!({"f:name": {}, "f:securityContext": {"f:runAsUser": {}}});
    let theirs = json!({
        "f:resources": {"f:limits": {"f:cpu": {}, "f:memory": {}}},
        "f:securityContext": {"f:runAsGroup": {}},
        "f:tty": {},
    });
    let left = after_dropping(before, json!({"resources": {}}), live, [ours, theirs]);
    assert_eq!(left, json!({"name": "a", "resources": {"limits": {"memory": "1"}}, "tty": true}));
}

#[test]
fn the_digests_tell_nothing_of_what_is_sensitive() {
    let sensitive = ["data", "spec.env[0].name"].map(Path::parse);
    let [one, other] = ["a", "b"].map(|secret| {
        let body =
            json!({"data": {secret: "1"}, "spec": {"env": [{"name": secret}], "value": secret}});
        declared_fields(&body, &sensitive, &[Path::of(&["data", secret])])
    });
    assert!(one == other && !one.is_empty());
}
