//! A plan tells a change that was made outside from one in the files.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::chart::{release, set};
use crate::support::hcl::{With, config_map, deployment, resource};

/// Saves a plan, and gives the address, kind and managers of each outside change in it.
fn drift(project: &Project) -> Value {
    project.run(&["plan", "--out=saved"]).success();
    let plan = project.run(&["show", "--json", "saved"]).success().json();
    let rows = plan["resource_drift"].as_array().unwrap().iter().flat_map(|resource| {
        let all = resource["hullform"]["drift"].as_array().unwrap().iter();
        all.map(|it| json!([resource["name"], it["kind"], it["managers"], it["reverted"]]))
    });
    rows.collect()
}

#[test]
fn each_outside_change_is_named_with_its_manager_in_every_format() {
    let project = Project::with_namespace();
    project.by_hand("create configmap patched");
    let others =
        ["added", "deleted", "edited", "removed"].map(|name| config_map(name, "1")).concat()
            + &resource("config_map_v1_data", "patched", "data = { key = 1 }");
    project.converge(&[&others, &config_map("files", "1")]);
    project.by_hand("label configmap added team=a");
    project.by_hand("delete configmap deleted");
    project.by_hand(
        r#"patch configmap edited patched --field-manager=script -p {"data":{"key":"2"}}"#,
    );
    project.by_hand(r#"patch configmap removed -p {"data":{"key":null}}"#);
    project.configure(&[&others, &config_map("files", "2")]);

    assert_eq!(
        drift(&project),
        json!([
            ["added", "added", ["kubectl-label"], false],
            ["deleted", "deleted", [], true],
            ["edited", "changed", ["script"], true],
            ["removed", "removed", [], true],
            ["patched", "changed", ["script"], true],
        ])
    );
    assert_snapshot!(project.plan().success());
    assert_snapshot!(project.run(&["show", "--markdown", "--summary", "saved"]).success());
    let stream = project.run(&["plan", "--json"]).success().stdout;
    assert_eq!(stream.matches(r#""type":"resource_drift""#).count(), 5);
}

#[test]
fn an_outside_change_to_a_release_shows_beside_an_upgrade() {
    let project = Project::with_namespace().with_chart();
    project.configure(&[&release("")]);
    project.apply().success();
    project.configure(&[&release(&set("login", "new"))]);
    assert_eq!(drift(&project), json!([]));
    project.by_hand("set image deployment/web main=other");
    assert_eq!(drift(&project), json!([["web", "changed", ["kubectl-set"], true]]));
    project.apply().success();
    project.helm("upgrade web ./shop --set=login=manual");
    assert_eq!(drift(&project), json!([["web", "changed", ["helm"], true]]));
}

#[test]
fn revert_edits_removes_what_people_added_and_leaves_what_controllers_did() {
    let ignoring =
        config_map("ignoring", "1").and("lifecycle { ignore_changes = [metadata[0].labels] }");
    for (project, block) in [
        (Project::with_namespace(), deployment("web", "nginx")),
        (Project::with_namespace().with_chart(), release("")),
    ] {
        project.configure(&[&block, &ignoring]);
        project.apply().success();
        let pod = || project.existing("deployment", "web")["spec"]["template"]["spec"].take();
        let before = pod();
        let probe = json!({"name": "main", "livenessProbe": {"tcpSocket": {"port": 80}}});
        let containers = json!({"containers": [probe, {"name": "debug", "image": "busybox"}]});
        project.by_hand(&format!(
            "patch deployment web -p {}",
            json!({"spec": {"template": {"spec": containers}}})
        ));
        project.by_hand("set env deployment/web --containers=main DEBUG=1");
        project.by_hand("label deployment/web configmap/ignoring person=a");
        project.by_hand("label deployment/web controller=a --field-manager=operator");
        project.by_hand("scale deployment/web --replicas=2");

        project.run(&["plan", "--detailed-exitcode"]).success();
        let plan = project.run(&["plan", "--revert-edits", "--detailed-exitcode", "--out=saved"]);
        plan.exits_with(2)
            .mentions("drift: removes what")
            .mentions("kubectl-label")
            .mentions("name: DEBUG");
        project.run(&["apply", "saved"]).success();
        let live = project.existing("deployment", "web");
        let labels = &live["metadata"]["labels"];
        assert_eq!(
            json!([labels["person"], labels["controller"], live["spec"]["replicas"]]),
            json!([null, "a", 2])
        );
        assert_eq!(pod(), before);
        assert_eq!(project.existing("configmap", "ignoring")["metadata"]["labels"]["person"], "a");
        project.run(&["plan", "--revert-edits", "--detailed-exitcode"]).success().lacks("warning");
    }
}

#[test]
fn status_comes_as_json() {
    let project = Project::with_namespace().with_chart();
    project.configure(&[&release(""), &config_map("a", "1")]);
    project.apply().success();
    assert_eq!(project.run(&["status", "--json"]).success().json()["ready"], true);
    project.by_hand("delete secret web");
    assert_snapshot!(project.run(&["status", "--json"]).failure());
}
