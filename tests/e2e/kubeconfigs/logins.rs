//! Credential plugins and OIDC.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use xtask::sandbox::{Page, Website};

use super::trial::{CLUSTER, Trial};
use crate::support::network::{CLIENT, exec_credential, secure_proxy};
use crate::support::{Fault, Invocation};

const VERSION: &str = "apiVersion: client.authentication.k8s.io/v1";

/// Makes the user's plugin, which notes what it is told.
fn plugin(trial: &Trial, cluster: &str, fields: &str, status: Value) {
    trial.write("answer", &exec_credential(status));
    trial.project.script("access/bin/login", "echo \"$KUBERNETES_EXEC_INFO\" >>calls; cat answer");
    trial.choose(cluster, &format!("token: '', exec: {{{VERSION}, command: bin/login, {fields}}}"));
}

/// What the plugin was told each time that this program ran it.
#[track_caller]
fn calls(trial: &Trial, program: Invocation) -> Vec<Value> {
    trial.write("calls", "");
    program.run().success();
    let calls = trial.project.read("calls");
    serde_json::Deserializer::from_str(&calls).into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_plugin_runs_once_for_every_provider_and_helm_and_is_told_what_kubectl_tells_it() {
    let trial = Trial::with_helm();
    trial.write(
        "providers.tf",
        "provider \"kubernetes\" {}\nprovider \"kubectl\" { lazy_load = true }",
    );
    trial.project.issue_certificate("me", "P-256", CLIENT);
    let [certificate, key] = ["me.crt", "me.key"].map(|file| trial.project.read(file));
    let soon = Timestamp::now() + SignedDuration::from_secs(59);
    let extension =
        "extensions: [{name: client.authentication.k8s.io/exec, extension: {a: 1, b: ''}}]";
    for (fields, has_terminal, status) in [
        (
            "interactiveMode: IfAvailable",
            false,
            json!({"token": "TOKEN", "expirationTimestamp": soon}),
        ),
        ("interactiveMode: IfAvailable", true, json!({"token": "TOKEN"})),
        ("interactiveMode: Always", true, json!({"token": "TOKEN", "expirationTimestamp": null})),
        (
            "interactiveMode: Never, provideClusterInfo: true, args: null, env: null",
            true,
            json!({"clientCertificateData": certificate, "clientKeyData": key}),
        ),
    ] {
        plugin(&trial, &format!("{CLUSTER}, {extension}"), fields, status);
        let [theirs, ours] = [trial.kubectl(&[]), trial.hullform(&[])]
            .map(|program| calls(&trial, if has_terminal { program.typing("") } else { program }));
        assert_eq!((ours.len(), ours), (1, theirs), "{fields}");
    }
}

#[test]
fn helm_runs_the_plugin_itself_once_the_credential_stops_working() {
    let trial = Trial::with_helm();
    let front =
        secure_proxy(|it| if it.path == "/version" { Fault::Status(401) } else { Fault::Pass });
    let cluster = CLUSTER.replace("SERVER", front.url());
    plugin(&trial, &cluster, "interactiveMode: Never", json!({"token": "any"}));
    trial.project.script("access/bin/login", "echo \"$KUBECONFIG\" >>calls; cat answer");
    trial.hullform(&[]).run().failure();
    assert!(trial.project.read("calls").contains("hullform-helm-"));
}

#[test]
fn a_plugin_is_not_run_beside_other_credentials() {
    let trial = Trial::new();
    trial.project.issue_certificate("me", "P-256", CLIENT);
    let failing = format!("exec: {{{VERSION}, command: 'false', interactiveMode: Never}}");
    for other in ["token: TOKEN", "client-certificate: ../me.crt, client-key: ../me.key"] {
        trial.choose(CLUSTER, &format!("{other}, {failing}")).both_connect(&[]);
    }
}

#[test]
fn a_plugin_that_gives_nothing_is_explained() {
    let trial = Trial::new();
    for (fields, cause) in [
        ("command: not-there, installHint: 'Ask the platform team.'", "Ask the platform team."),
        ("command: sh, args: [-c, 'echo run sso login >&2; exit 3']", "run sso login"),
        ("command: echo, args: [TOKEN]", "printed no token or certificate"),
        ("command: 'true', interactiveMode: Always", "needs a terminal"),
    ] {
        let user = format!("exec: {{{VERSION}, interactiveMode: Never, {fields}}}");
        trial.choose(CLUSTER, &user).both_refuse(&[]).mentions(cause);
    }
}

#[test]
fn an_oidc_token_is_renewed_once_and_saved_for_kubectl() {
    let (trial, issuer) = (Trial::with_helm(), Website::start().unwrap());
    // Its claims are {"exp":4102444800}.
    let fresh = "e30.eyJleHAiOjQxMDI0NDQ4MDB9.e30";
    let is_fresh = move |header: &str| header == format!("Bearer {fresh}");
    let front =
        secure_proxy(
            move |it| if is_fresh(&it.authorization) { Fault::Pass } else { Fault::Status(401) },
        );
    let metadata = json!({"token_endpoint": issuer.url("/token")});
    issuer.serve("/.well-known/openid-configuration", Page::json(&metadata));
    let tokens = json!({"access_token": "a", "id_token": fresh, "refresh_token": "rotated"});
    issuer.serve("/token", Page::json(&tokens));
    let user = format!(
        "auth-provider: {{name: oidc, config: {{client-id: me, refresh-token: spent, \
         id-token: e30.eyJleHAiOjF9.e30, idp-issuer-url: '{}', idp-certificate-authority: '{}'}}}}",
        issuer.url("/"),
        issuer.authority().display()
    );
    let cluster = CLUSTER.replace("SERVER", front.url());

    let [theirs, ours] = [trial.kubectl(&[]), trial.hullform(&[])].map(|program| {
        trial.choose(&cluster, &user);
        program.run().success();
        let view = trial.project.kubectl_command(&["config", "view", "--raw", "--output=json"]);
        (issuer.take_visits(), view.env("KUBECONFIG", "access/config").run().success().json())
    });
    assert_eq!(ours, theirs);
    assert_eq!(ours.1["users"][0]["user"]["auth-provider"]["config"]["refresh-token"], "rotated");

    issuer.serve("/token", Page::status(400));
    trial.both_connect(&[]);
    trial.choose(&cluster, &user).both_refuse(&[]).mentions("log in again").lacks("spent");
}
