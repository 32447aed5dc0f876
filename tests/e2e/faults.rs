//! A faulty API server.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::hcl::{With, after, config_map, deployment, job, service};
use crate::support::network::secure_proxy;
use crate::support::{Fault, Project, Sandbox, proxy};

const FAULTS: [Fault; 6] = [
    Fault::RetryAfter { status: 429, seconds: 1 },
    Fault::Status(500),
    Fault::Status(503),
    Fault::CutReply,
    Fault::DropRequest,
    Fault::DropReply,
];

#[test]
fn a_fifth_of_all_requests_fail_and_nothing_is_duplicated() {
    for seed in xtask::soak::seeds(2) {
        let (project, mut random) = (Project::with_namespace(), StdRng::seed_from_u64(seed));
        let wire = proxy(move |request| match random.random_range(0..30) {
            0..3 if request.is_watch() => Fault::Expire,
            number => FAULTS.get(number).copied().unwrap_or(Fault::Pass),
        });
        let run = |verb| {
            project
                .command(&[verb, "--auto-approve", "--stack=TEST_NAME"])
                .via(&wire)
                .run()
                .success()
        };
        let generated =
            config_map("made", "1").replace("name      = \"made\"", "generate_name = \"made-\"");
        let common = [
            &*generated,
            &after("kubernetes_deployment_v1.web"),
            "resource \"random_pet\" \"a\" {}",
        ]
        .concat();
        project.configure(&[
            &common,
            &deployment("web", "slow:1"),
            &job("task:1"),
            &service("old", ""),
        ]);
        run("apply").mentions("6 added").mentions("Retrying");
        project.configure(&[&common, &deployment("web", "slow:2"), &job("task:2")]);
        run("apply").mentions("1 changed, 1 replaced, 1 destroyed");
        project.assert_settled();
        assert_eq!(
            project.contents("configmaps,services,deployments,jobs").len(),
            4,
            "seed {seed}"
        );
        run("destroy");
        assert_eq!(
            project.contents("configmaps,services,deployments,jobs").len(),
            0,
            "seed {seed}"
        );
        println!("seed {seed}: {} requests", wire.requests().len());
    }
}

#[test]
fn the_api_server_restarts_in_the_middle() {
    let mut sandbox = Sandbox::start().unwrap();
    let project = Project::on(&sandbox);
    project.kubectl(&["create", "namespace", "TEST_NAME"]);
    project.configure(&[&deployment("web", "slow:3"), &after("kubernetes_deployment_v1.web")]);
    let apply = project.start_apply();
    apply.shows("web: waiting");
    sandbox.restart_api_server().unwrap();
    apply.finish().success().mentions("2 added");
}

#[test]
fn a_permanent_error_is_not_retried_and_a_warning_is_shown_once() {
    let project = Project::with_namespace();
    let odd = |name| {
        deployment(name, "nginx")
            .with("pod", "node_selector = { \"beta.kubernetes.io/os\" = \"linux\" }")
            .and("wait_for_rollout = false")
    };
    project.configure(&[&odd("a"), &odd("b"), &config_map("refused", "1")]);
    let wire = proxy(|request| {
        if request.is_write() && request.path.ends_with("/refused") {
            Fault::Status(400)
        } else {
            Fault::Pass
        }
    });
    let output = project.command(&["apply", "--auto-approve"]).via(&wire).run().failure();
    assert_eq!(wire.writes().iter().filter(|it| it.path.ends_with("/refused")).count(), 1);
    assert_eq!(
        output.stderr.matches("the server says: spec.template.spec.nodeSelector").count(),
        1
    );
}

#[test]
fn a_long_list_comes_in_pages_and_starts_over_if_they_expire() {
    let project = Project::with_namespace();
    project.configure(&[&config_map("a", "1")
        .replace("= \"a\"", "= \"a-${count.index}\"")
        .and("count = 510")]);
    project.apply().success();
    let mut is_first = true;
    let wire = proxy(move |request| {
        if request.query.contains("continue=") && std::mem::take(&mut is_first) {
            Fault::Status(410)
        } else {
            Fault::Pass
        }
    });
    project.command(&["plan", "--detailed-exitcode"]).via(&wire).run().success();
    assert_eq!(wire.requests().iter().filter(|it| it.query.contains("continue=")).count(), 2);
    // An unchanged object costs no request of its own.
    assert!(wire.requests().len() < 12, "{:?}", wire.requests());
}

#[test]
fn a_credential_plugin_is_run_again_when_its_token_stops_working() {
    let project = Project::with_namespace();
    project.script("login", r#"echo >> log; echo "{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": \"ExecCredential\", \"status\": {\"token\": \"token-$(wc -l < log)\"}}""#);
    let mut expired = String::new();
    let wire = secure_proxy(move |request| {
        if expired.is_empty() && request.is_write() && request.path.ends_with("/after") {
            expired.clone_from(&request.authorization);
        }
        if request.authorization == expired { Fault::Status(401) } else { Fault::Pass }
    });
    let exec = json!({"api_version": "client.authentication.k8s.io/v1", "command": "./login"});
    project.configure(&[
        &format!(
            "provider \"kubernetes\" {{\n host = {:?}\n insecure = true\n exec = {exec}\n}}",
            wire.url()
        ),
        &config_map("a", "1"),
        &after("kubernetes_config_map_v1.a"),
    ]);
    project.apply().success();
    assert!(project.live("configmap", "after").is_object());
}
