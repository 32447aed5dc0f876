//! `rollback` returns a stack to a revision.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::chart::{release, set};
use crate::support::hcl::{
    PROTECTED, With, claim_spec, config_map, deployment, job, login, password, resource,
};
use crate::support::plugins::thing;
use crate::support::{Output, Project};

/// Runs it from a directory with no files.
fn roll_back(project: &Project, flags: &[&str]) -> Output {
    project.write("../elsewhere/notes.txt", "");
    let stack = ["--chdir=../elsewhere", "--stack=TEST_NAME", "--stack-namespace=TEST_NAME"];
    project.run(&[&["rollback"], &stack[..], flags].concat())
}

fn apply(project: &Project, blocks: &[&str]) {
    project.configure(blocks);
    project.apply().success();
}

fn image(project: &Project) -> Value {
    project.existing("deployment", "web")["spec"]["template"]["spec"]["containers"][0]["image"]
        .take()
}

#[test]
fn it_puts_back_what_was_pruned_removes_what_is_newer_and_returns_generated_values() {
    let project = Project::with_named_stack();
    project.by_hand("create configmap foreign");
    let common = |round: u8, image: &str| {
        let generated = config_map("generated", &round.to_string());
        [
            password("db", &format!("keepers = {{ round = {round} }}")),
            login("random_password.db.result"),
            deployment("web", image),
            resource("config_map_v1_data", "foreign", &format!("data = {{ round = {round} }}")),
            generated.replace("name      =", "generate_name =").and("immutable = true"),
            format!("output \"round\" {{ value = {round} }}\n"),
        ]
        .concat()
    };
    let first = common(1, "slow:1") + &config_map("old", "1");
    let state = || {
        let mut all = project.contents("configmaps");
        all.remove(&format!("hullform-{}", project.name()));
        all.insert("login".to_owned(), project.existing("secret", "login"));
        let data = Vec::from_iter(all.into_iter().map(|(name, it)| (name, it["data"].clone())));
        (data, image(&project), project.run(&["output"]).success().stdout)
    };
    apply(&project, &[&first]);
    let before = state();
    apply(&project, &[&common(2, "nginx"), &config_map("new", "1")]);
    let after = state();

    roll_back(&project, &[]).failure().mentions("Back to: revision 1").mentions("needs approval");
    assert_eq!(state(), after);
    roll_back(&project, &["--auto-approve"])
        .success()
        .mentions("replace random_password.db")
        .lacks("warning")
        .in_order(&["random_password.db: replaced", "kubernetes_secret_v1.login: updating"]);
    assert_eq!(state(), before);
    assert_eq!(project.existing("deployment", "web")["status"]["updatedReplicas"], 1);
    project.configure(&[&first]);
    project.assert_settled();

    let revision = project.run(&["history", "3", "--json"]).success().json();
    assert_eq!([&revision["operation"], &revision["returns_to"]], [&json!("rollback"), &json!(1)]);
    project.command(&["rollback", "2"]).typing("yes\n").run().success();
    assert_eq!(state(), after);
}

#[test]
fn a_release_gets_its_objects_and_passwords_back_without_its_chart() {
    let project = || Project::with_named_stack().with_chart();
    let under_helm_3 = xtask::soak::is_on().then(|| project().with_helm_3());
    for project in [project()].into_iter().chain(under_helm_3) {
        let first = release(&(set("login", "first") + &set("hook", "migrate")));
        let state = || {
            let values = project.helm("get values web --output=json").json();
            (project.existing("secret", "web")["data"].take(), image(&project), values)
        };
        apply(&project, &[&first]);
        let (before, hook) = (state(), project.uid("job", "once"));
        project.configure(&[&release(&set("image", "unpullable"))]);
        project.apply_within("1s", &[]).failure();
        assert_ne!(state().0, before.0);

        roll_back(&project, &["--auto-approve"])
            .success()
            .mentions("does not run the hook Job once");
        assert_eq!((state(), project.uid("job", "once")), (before.clone(), hook.clone()));
        assert_eq!(project.revisions(), ["superseded", "superseded", "deployed"]);
        project.configure(&[&first]);
        project.assert_settled();

        // Helm's own history goes with the release.
        apply(&project, &[&config_map("instead", "1")]);
        roll_back(&project, &["--auto-approve", "--rerun-jobs"]).success();
        assert_eq!(state(), before);
        assert_ne!(project.uid("job", "once"), hook);
        project.helm("get notes web").mentions("Welcome to web.");
        project.helm("upgrade web ./shop --set=login=manual");
    }
}

#[test]
fn a_finished_job_runs_again_only_when_that_is_asked_for() {
    let project = Project::with_named_stack();
    apply(&project, &[&job("migrate:1"), &config_map("a", "1")]);
    apply(&project, &[&job("migrate:2"), &config_map("a", "2")]);
    let newer = project.uid("job", "once");
    roll_back(&project, &["--auto-approve"]).success().mentions("unless you pass --rerun-jobs");
    assert_eq!(project.uid("job", "once"), newer);
    assert_eq!(project.existing("configmap", "a")["data"]["key"], "1");
    roll_back(&project, &["1", "--auto-approve", "--rerun-jobs"]).success().mentions("1 replaced");
    let pod = project.existing("job", "once")["spec"]["template"]["spec"].take();
    assert_eq!(pod["containers"][0]["image"], "migrate:1");
}

#[test]
fn it_says_what_it_cannot_bring_back_and_meets_the_guards() {
    let project = Project::with_named_stack();
    project.use_rest_api();
    let claim = resource("persistent_volume_claim_v1", "data", &claim_spec("1Gi"))
        .and("wait_until_bound = false");
    apply(&project, &[&claim, &thing("a", "a", "size = 1", "")]);
    let newer = [thing("a", "a", "size = 2", ""), thing("b", "b", "", "")].concat();
    apply(&project, &[&newer, &config_map("kept", "1").and(PROTECTED)]);
    assert_snapshot!(roll_back(&project, &["--auto-approve"]).failure().messages());
    assert!(project.live("persistentvolumeclaim", "data").is_null());

    apply(&project, &[&newer, &config_map("kept", "2")]);
    roll_back(&project, &["1", "--auto-approve"])
        .success()
        .mentions("1 added, 0 changed, 1 destroyed");
    project.configure(&[&claim, &newer]);
    project.run(&["plan", "--detailed-exitcode"]).success();
}
