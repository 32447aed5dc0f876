//! Someone else writes between the plan and the apply, or by hand.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::hcl::{config_map, deployment};
use crate::support::{Output, Project};

/// `meddle` runs once the plan is made, before any object is written or pruned.
fn apply_around(project: &Project, blocks: &str, meddle: impl Fn()) -> Output {
    let pause = "resource \"null_resource\" \"pause\" {\n triggers = { once = uuid() }\n provisioner \"local-exec\" { command = \"echo paused; until rm go; do sleep 0.05; done 2>&-\" }\n}";
    project.write("inner/main.tf", blocks);
    project.configure(&[
        pause,
        "module \"inner\" {\n source = \"./inner\"\n depends_on = [null_resource.pause]\n}",
    ]);
    let apply = project.command(&["apply", "--auto-approve", "--stack=TEST_NAME"]).start();
    apply.shows("(local-exec): paused");
    meddle();
    project.write("go", "");
    apply.finish()
}

#[test]
fn a_changed_object_is_planned_again_and_never_more_destructively() {
    let project = Project::with_namespace();
    project.converge(&[&config_map("a", "1")]);
    apply_around(&project, &config_map("a", "2"), || {
        drop(project.by_hand(r#"patch configmap a --patch={"data":{"theirs":"1"}}"#))
    })
    .success();
    assert_eq!(project.live("configmap", "a")["data"], json!({"key": "2", "theirs": "1"}));

    let uid = project.uid("configmap", "a");
    let frozen = apply_around(&project, &config_map("a", "3"), || {
        drop(project.by_hand(r#"patch configmap a --patch={"immutable":true}"#))
    });
    frozen.failure().mentions("turns out to need replacing").mentions("that goes beyond the plan");
    assert_eq!(project.uid("configmap", "a"), uid);
}

#[test]
fn an_object_that_someone_else_made_under_our_name_is_neither_deleted_nor_overwritten() {
    let project = Project::with_namespace();
    project.converge(&[&config_map("a", "1")]);
    let remake = || {
        ["delete configmap a", "create configmap a"]
            .into_iter()
            .for_each(|line| drop(project.by_hand(line)))
    };
    apply_around(&project, "", remake).success();
    apply_around(&project, &config_map("b", "1"), || drop(project.by_hand("create configmap b")))
        .failure()
        .mentions("turns out to exist");
    let live = project.contents("configmaps");
    assert!(live["a"]["data"].is_null() && live["b"]["data"].is_null());
}

#[test]
fn what_was_added_by_hand_is_reported_and_left() {
    let project = Project::with_namespace();
    project.converge(&[&deployment("web", "nginx")]);
    for line in [
        "set env deployment/web DEBUG=1",
        "label deployment/web team=a",
        "rollout restart deployment/web",
        "scale deployment/web --replicas=2",
        "rollout status deployment/web",
    ] {
        project.by_hand(line);
    }
    assert_snapshot!(project.run(&["plan", "--detailed-exitcode"]).success().messages());
}
