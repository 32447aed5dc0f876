//! `helm` reads the provider's connection settings as hullform does.

use base64::prelude::*;
use serde_json::json;

use crate::support::chart::{config_map_template, release};
use crate::support::network::{CLIENT, ForwardProxy, secure_proxy};
use crate::support::{Fault, Project, sandbox};

#[test]
fn a_relative_credential_plugin_and_insecure_over_an_authority() {
    let project = Project::with_namespace().with_helm();
    let mut kubeconfig =
        project.by_hand("config view --raw --flatten --minify --output=json").json();
    let status = json!({"token": kubeconfig["users"][0]["user"]["token"].take()});
    let version = "client.authentication.k8s.io/v1";
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
    project.script("bin/login", &format!("echo '{credential}'"));
    let authority = &mut kubeconfig["clusters"][0]["cluster"]["certificate-authority-data"];
    let pem = BASE64_STANDARD.decode(authority.as_str().unwrap()).unwrap();
    project.write("ca.crt", &String::from_utf8(pem).unwrap());
    kubeconfig["clusters"][0]["cluster"]["certificate-authority"] = "../ca.crt".into();
    project.write("access/config", &kubeconfig.to_string());
    project.write_chart("shop", &[&config_map_template("a")]);

    for trust in ["insecure = true", "cluster_ca_certificate = file(\"ca.crt\")"] {
        let provider = format!(
            "provider \"helm\" {{\n kubernetes = {{\n config_path = \"access/config\"\n {trust}\n \
             exec = {{ api_version = {version:?}, command = \"bin/login\" }}\n }}\n}}"
        );
        project.configure(&[&provider, &release("disable_openapi_validation = true")]);
        project.plan().success().mentions("ConfigMap");
    }
}

#[test]
fn the_providers_variables_lead_helm_to_the_cluster() {
    let (project, admin) = (Project::offline().with_helm_3(), sandbox().admin());
    let user = json!({"token": admin.token});
    let kubeconfig = json!({
        "contexts": [{"name": "wrong", "context": {"cluster": "none", "user": "none"}}],
        "clusters": [{"name": "right", "cluster": {"server": admin.url}}],
        "users": [{"name": "right", "user": user}],
    });
    project.write("config", &kubeconfig.to_string());
    let asks = "(.Capabilities.APIVersions.Has \"apps/v1/Deployment\" | and .Release.IsUpgrade)";
    project.write_chart("shop", &[&config_map_template("a").replace(".Values.key", asks)]);
    project.configure(&[
        "data \"helm_template\" \"it\" {\n name = \"it\"\n chart = \"./shop\"\n validate = true\n is_upgrade = true\n}",
        "output \"it\" { value = data.helm_template.it.manifest }\nprovider \"helm\" { debug = true }",
    ]);
    let by_address = [
        ("HOST", &*admin.url),
        ("TOKEN", &admin.token),
        ("CLUSTER_CA_CERT_DATA", &admin.ca_pem),
        ("TLS_SERVER_NAME", "localhost"),
    ];
    let by_file = [
        ("CONFIG_PATHS", "config"),
        ("CTX", "wrong"),
        ("CTX_CLUSTER", "right"),
        ("CTX_AUTH_INFO", "right"),
        ("INSECURE", "true"),
    ];
    let plan = |variables: &[(&str, &str)]| {
        let plan = variables.iter().fold(project.command(&["plan"]), |plan, (name, value)| {
            plan.env(&format!("KUBE_{name}"), value)
        });
        plan.run().success().mentions("key: \"true\"");
    };
    plan(&by_address);
    plan(&by_file);

    project.issue_certificate("me", "P-256", CLIENT);
    let [certificate, key] = ["me.crt", "me.key"].map(|file| project.read(file));
    let [host, _, trust, _] = by_address;
    plan(&[host, trust, ("CLIENT_CERT_DATA", &certificate), ("CLIENT_KEY_DATA", &key)]);

    // This host refuses everyone, so only the proxy leads to the cluster.
    let (tunnel, wall) = (ForwardProxy::to(&admin.url), secure_proxy(|_| Fault::Status(403)));
    plan(&[
        ("HOST", wall.url()),
        trust,
        ("TOKEN", &admin.token),
        ("PROXY_URL", &tunnel.url("http")),
    ]);
    assert_eq!(wall.requests().len(), 0);

    // The API server has no basic authentication any more, but a gateway before it may.
    let basic = format!("Basic {}", BASE64_STANDARD.encode("me:hunter2"));
    let gateway =
        secure_proxy(
            move |it| if it.authorization == basic { Fault::Pass } else { Fault::Status(401) },
        );
    plan(&[("HOST", gateway.url()), trust, ("USER", "me"), ("PASSWORD", "hunter2")]);
}
