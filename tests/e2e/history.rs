//! Each run that changes a stack is a revision.

use std::path::Path;

use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::hcl::{config_map, deployment, login};
use crate::support::store::{NAMED_STACK, stored_text};

fn column(project: &Project, name: &str) -> Value {
    let all = project.run(&["history", "--json"]).success().json();
    all.as_array().unwrap().iter().map(|revision| revision[name].clone()).collect()
}

#[test]
fn a_revision_says_when_who_from_which_commit_what_and_how_it_ended() {
    let project = Project::with_named_stack();
    let git = |line: &str| {
        let author = "-c user.name=test -c user.email=test@example.com";
        let words = author.split(' ').chain(line.split(' ')).collect_vec();
        project.invocation(Path::new("git"), &words).run().success().stdout
    };
    git("init");
    git("commit --allow-empty --message=first");
    let commit = git("rev-parse HEAD").trim().to_owned();
    let apply = |blocks: &[&str]| {
        project.configure(blocks);
        let apply = project.command(&["apply", "--auto-approve"]).env("GITHUB_ACTOR", "robot");
        apply.env("HULLFORM_PATIENCE", "1s").run()
    };
    let began = jiff::Timestamp::now();
    apply(&[&config_map("a", "1")]).success();
    apply(&[&config_map("a", "1")]).success().mentions("No changes.");
    apply(&[&config_map("a", "2"), &deployment("web", "unpullable")])
        .failure()
        .mentions("To return to revision 1, run `hullform rollback`.");

    assert_eq!(column(&project, "result"), json!(["succeeded", "failed"]));
    assert_eq!(column(&project, "commit"), json!([commit, commit]));
    let time: jiff::Timestamp = column(&project, "time")[0].as_str().unwrap().parse().unwrap();
    assert!((began..jiff::Timestamp::now()).contains(&time));
    let [all, one] =
        [&["history"][..], &["history", "2"]].map(|it| project.run(it).success().stdout);
    let text =
        format!("{all}\n{one}").replace(&commit, "[COMMIT]").replace(&commit[..8], "[COMMIT]");
    let times = regex::Regex::new(r"\d{4}-\S+ \S+").unwrap();
    assert_snapshot!(times.replace_all(&text, "YYYY-MM-DD hh:mm:ss"));
    project.run(&["history", "3"]).failure().mentions("has no revision 3");
    project.run(&["rollback", "2"]).failure().mentions("a rollback can return to: 1");
}

#[test]
fn only_the_last_revisions_are_kept_and_only_secrets_hold_their_content() {
    let project = Project::with_named_stack();
    let apply = |limit: u8, round: u8| {
        project.write("hullform.hcl", &format!("{NAMED_STACK}history_limit = {limit}"));
        project.configure(&[&login(&format!("\"marker-{round}\""))]);
        project.apply().success();
    };
    let stored =
        || project.contents("secrets").into_iter().filter(|(name, _)| name.contains(".revision"));
    (1..=3).for_each(|round| apply(2, round));
    assert_eq!(column(&project, "number"), json!([2, 3]));
    let contents = stored().map(|(_, secret)| stored_text(&secret["data"])).collect_vec();
    assert!(
        matches!(&contents[..], [two, three] if two.contains("marker-2") && three.contains("marker-3"))
    );
    let record = project.existing("configmap", "hullform-TEST_NAME");
    assert!(!(stored_text(&record["binaryData"]) + &record.to_string()).contains("marker"));
    for line in ["history --json", "history 3", "rollback --dry-run -v"] {
        project.run(&line.split(' ').collect_vec()).success().lacks("marker").lacks("bWFya2Vy");
    }

    apply(0, 4);
    assert_eq!((column(&project, "number"), stored().count()), (json!([]), 0));
    apply(2, 5);
    project.destroy().success();
    assert_eq!(project.contents("secrets,configmaps").len(), 0);
}
