//! How kubeconfigs are read and merged.

use base64::prelude::*;
use itertools::Itertools;

use super::trial::{CLUSTER, Trial, USER, kubeconfig, port_of};
use crate::support::network::secure_proxy;
use crate::support::{Fault, proxy, sandbox};

#[test]
fn the_forms_of_a_field() {
    let trial = Trial::with_helm();
    trial.write("access/token", " TOKEN\r\n");
    let data = BASE64_STANDARD.encode(&sandbox().admin().ca_pem);
    let wrapped = data.as_bytes().chunks(76).map(String::from_utf8_lossy).join("\\r\\n");
    let blanks =
        "certificate-authority-data: '', proxy-url: '', tls-server-name: '', extensions: null";
    for (cluster, user) in [
        (&*format!("{CLUSTER}, {blanks}"), "token: 'TOKEN ', client-key: '', as: '', exec: null"),
        (&format!("server: 'SERVER/', certificate-authority-data: \"{wrapped}\\n\""), USER),
        (CLUSTER, "tokenFile: token, token: stale"),
        (CLUSTER, "tokenFile: missing, token: TOKEN"),
        ("server: 'HTTPS://localhost:PORT', insecure-skip-tls-verify: yes", "tokenFile: token"),
        (CLUSTER, "token: stale, token: TOKEN, as: other, as-groups: [system:masters]"),
    ] {
        trial.choose(cluster, user).both_connect(&[]);
    }
}

#[test]
fn what_is_wrong_is_named() {
    let trial = Trial::new();
    for (cluster, user, cause) in [
        (CLUSTER, "tokenFile: missing", "access/missing"),
        (CLUSTER, "token: TOKEN, as: nobody", "\"nobody\" cannot"),
        (CLUSTER, "token: [TOKEN]", "a field of the kubeconfig's user is not a string"),
        (CLUSTER, "auth-provider: {name: azure}", "the auth provider `azure` is not supported"),
        ("server: 'SERVER', certificate-authority-data: '!'", USER, "not in base64"),
        ("server: 'https://127.0.0.1:port'", USER, "must be a URL"),
    ] {
        trial.choose(cluster, user).both_refuse(&[]).mentions(cause);
    }
}

#[test]
fn over_plain_http_no_credential_is_read_or_sent() {
    let (trial, wire) = (Trial::with_helm(), proxy(|_| Fault::Pass));
    let bare =
        format!("server: '127.0.0.1:{}', certificate-authority: ../ca.crt", port_of(wire.url()));
    let failing = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: 'false'}";
    trial.choose(&bare, USER).both_connect(&[]);
    trial.choose(&format!("server: '{}'", wire.url()), failing).both_connect(&[]);
    trial.write("access/config", &kubeconfig(&bare, USER).replace("user: it", "user: gone"));
    trial.both_connect(&[]);
    assert!(wire.requests().iter().all(|request| request.authorization.is_empty()));
}

#[test]
fn the_first_file_that_has_a_setting_wins() {
    let trial = Trial::new();
    trial.choose(CLUSTER, USER);
    trial.write("empty", "");
    trial.write(
        "blank",
        "apiVersion: v1\nkind: Config\ncurrent-context: ''\nclusters: null\nusers: []",
    );
    trial.write("stale", &kubeconfig(CLUSTER, "token: stale"));
    trial.write("other/users", "users: [{name: it, user: {tokenFile: token}}]");
    trial.write("other/token", "TOKEN");
    trial.write("access/stale", &kubeconfig(CLUSTER, "token: stale"));
    for list in ["missing::empty:blank:access/config:stale:", "other/users:access/stale"] {
        trial.both_connect(&[("KUBECONFIG", list)]);
    }
    let refusal = trial.both_refuse(&[("KUBECONFIG", "access/stale:access/config")]);
    refusal.mentions("does not accept the credentials");
}

#[test]
fn a_file_as_windows_saves_it() {
    let trial = Trial::new();
    let text = trial.choose(CLUSTER, USER).project.read("access/config").replace('\n', "\r\n");
    let text = format!("\u{feff}{text}");
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        std::fs::write(trial.project.directory().join("access/config"), bytes).unwrap();
        trial.both_connect(&[]);
    }
}

#[test]
fn a_redirect_is_followed_with_the_credentials_and_the_body() {
    let (trial, port) = (Trial::new(), port_of(&sandbox().admin().url).parse().unwrap());
    for status in [301, 307] {
        let front = secure_proxy(move |_| Fault::Redirect { status, port });
        trial.choose(&CLUSTER.replace("SERVER", front.url()), USER).both_connect(&[]);
        let project = &trial.project;
        project.configure(&[&format!("resource \"terraform_data\" \"it\" {{ input = {status} }}")]);
        let apply = project.command(&["apply", "--auto-approve"]);
        apply.env("KUBECONFIG", "access/config").run().success();
        project.run(&["plan", "--detailed-exitcode"]).success();
    }
}
