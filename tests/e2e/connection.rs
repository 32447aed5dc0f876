//! Which cluster a run goes to. A proxy stands for a second address.

use std::net::TcpListener;

use serde_json::json;

use crate::support::hcl::config_map;
use crate::support::network::{CLIENT, ForwardProxy, exec_credential};
use crate::support::{Fault, Project, proxy, sandbox};

#[test]
fn flags_beat_the_block_then_its_variables_then_kubeconfig_then_home() {
    let project = Project::offline();
    let proxies = [(); 5].map(|()| proxy(|_| Fault::Pass));
    let [flag, block, variable, list, home] =
        proxies.each_ref().map(|proxy| proxy.kubeconfig().display().to_string());
    std::fs::create_dir(project.home().join(".kube")).unwrap();
    std::fs::copy(home, project.home().join(".kube/config")).unwrap();
    let provider = format!("provider \"kubernetes\" {{ config_path = {block:?} }}");

    for (given, winner) in proxies.iter().enumerate() {
        project.configure(&[if given <= 1 { &provider } else { "" }]);
        let arguments = ["plan", "--kubeconfig", &flag];
        let command = project.command(&arguments[..if given == 0 { 3 } else { 1 }]);
        let command = if given <= 2 { command.env("KUBE_CONFIG_PATH", &variable) } else { command };
        let command = if given <= 3 { command.env("KUBECONFIG", &list) } else { command };
        command.run().success().mentions(&format!("Cluster: {}", winner.url()));
        assert!(
            !winner.requests().is_empty()
                && proxies[given + 1..].iter().all(|later| later.requests().is_empty())
        );
    }
}

#[test]
fn load_config_file_turns_the_kubeconfig_off_but_not_a_flag() {
    let (project, cluster) = (Project::offline(), proxy(|_| Fault::Pass));
    let kubeconfig = cluster.kubeconfig().display().to_string();
    let plan = |arguments| project.command(arguments).env("KUBECONFIG", &kubeconfig);
    let without_file = |arguments| plan(arguments).env("KUBE_LOAD_CONFIG_FILE", "false").run();

    project.configure(&["provider \"kubernetes\" { load_config_file = false }"]);
    plan(&["plan"]).run().failure().mentions("`load_config_file`");
    project.configure(&[""]);
    without_file(&["plan"]).failure().mentions("KUBE_LOAD_CONFIG_FILE is false");
    assert!(cluster.requests().is_empty());
    without_file(&["plan", "--kubeconfig", &kubeconfig]).success().mentions(cluster.url());
}

#[test]
fn a_block_can_hold_the_address_and_the_credentials() {
    let project = Project::offline();
    let admin = sandbox().admin();
    project.write("ca.pem", &admin.ca_pem);
    let provider = |token: &str| {
        format!(
            "provider \"kubernetes\" {{\n host = {:?}\n cluster_ca_certificate = file(\"ca.pem\")\n{token}\n}}",
            admin.url
        )
    };

    project.configure(&[&provider(&format!("token = {:?}", admin.token))]);
    project.plan().success().mentions(&admin.url);
    project.configure(&[&provider("")]);
    project.command(&["plan"]).env("KUBE_TOKEN", &admin.token).run().success();
    project
        .command(&["plan"])
        .env("KUBE_TOKEN", "wrong")
        .run()
        .failure()
        .mentions("does not accept the credentials");

    project.write("credential.json", &exec_credential(json!({"token": admin.token})));
    let exec = r#"exec {
      api_version = "client.authentication.k8s.io/v1"
      command     = "sh"
      args        = ["-c", "cat $FILE"]
      env         = { FILE = "credential.json" }
    }"#;
    project.configure(&[&provider(exec)]);
    project.plan().success();
}

#[test]
fn a_broken_setting_is_never_a_fall_back() {
    let project = Project::new();
    let proxy = proxy(|_| Fault::Pass);
    project.write("garbage", "users: [token: hunter2");
    for (setting, flag, message) in [
        (r#"config_path = "missing""#, "-no-color", "cannot read the kubeconfig missing"),
        (r#"config_path = "garbage""#, "-no-color", "cannot read the kubeconfig garbage"),
        (r#"config_context = "sandbx""#, "-no-color", "did you mean `sandbox`?"),
        (r#"host = """#, "-no-color", "the provider block names no cluster"),
        (r#"confg_path = "a""#, "-no-color", "did you mean `config_path`?"),
        ("", "--context=other", "the kubeconfig has no context `other`"),
        ("", "--kubeconfig=missing", "cannot read the kubeconfig"),
    ] {
        project.configure(&[&format!("provider \"kubernetes\" {{ {setting} }}")]);
        project
            .command(&["plan", flag])
            .via(&proxy)
            .run()
            .failure()
            .mentions(message)
            .lacks("hunter2");
    }
    project.configure(&[]);
    project.command(&["plan"]).via(&proxy).env("KUBE_CONFIG_PATH", "missing").run().failure();
    assert_eq!(proxy.requests().len(), 0);
}

#[test]
fn in_cluster_credentials_come_last() {
    let project = Project::offline();
    project.configure(&[]);
    project.plan().failure().mentions("no cluster is configured");
    let in_a_pod = || {
        project
            .command(&["plan"])
            .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
            .env("KUBERNETES_SERVICE_PORT", "1")
    };
    in_a_pod()
        .env("KUBECONFIG", sandbox().kubeconfig())
        .run()
        .success()
        .mentions(&sandbox().admin().url);
    in_a_pod().env("KUBECONFIG", "missing").run().failure().mentions("cannot read the kubeconfig");
}

#[test]
fn a_cluster_that_refuses_or_stays_silent_is_named() {
    let project = Project::offline();
    let [closed, silent] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts =
        [&closed, &silent].map(|listener| format!("https://{}", listener.local_addr().unwrap()));
    drop(closed);
    for host in hosts {
        project.configure(&[
            &format!("provider \"kubernetes\" {{\n host = {host:?}\n insecure = true\n}}"),
            &config_map("a", "1"),
        ]);
        project.plan().failure().mentions(&format!("cannot reach the cluster at {host}"));
    }
}

#[test]
fn someone_confined_to_a_namespace_is_told_the_flag_and_can_use_it() {
    let project = Project::with_namespace();
    let user = sandbox().spare_user().unwrap();
    project.by_hand(&format!(
        "create rolebinding all --clusterrole=cluster-admin --user={}",
        user.name
    ));
    project.configure(&[&config_map("settings", "1")]);
    let run = |arguments| project.command(arguments).env("KUBE_TOKEN", &user.token).run();
    run(&["plan"]).failure().mentions("--stack-namespace");
    run(&["apply", "--auto-approve", "--stack-namespace=TEST_NAME"]).success();
    run(&["destroy", "--auto-approve", "--stack-namespace=TEST_NAME"])
        .success()
        .mentions("1 destroyed");
}

/// Terraform's provider accepts all but the tokens with white space, which files tend to have.
#[test]
fn the_forms_of_a_block() {
    let (project, admin) = (Project::offline(), sandbox().admin());
    let (wire, tunnel) = (proxy(|_| Fault::Pass), ForwardProxy::to(&admin.url));
    project.write("ca.pem", &admin.ca_pem);
    project.write("token", &format!("{}\r\n", admin.token));
    project.write("config", &admin.kubeconfig_text());
    project.write("blank", "current-context: \"\"\nclusters: null\n");
    project.script("login", &format!("echo '{}'", exec_credential(json!({"token": admin.token}))));
    let bare = |url: &str| format!("host = {:?}", url.split_once("//").unwrap().1);
    let secure = format!("{}\ncluster_ca_certificate = file(\"ca.pem\")", bare(&admin.url));
    let exec =
        "exec {\n api_version = \"client.authentication.k8s.io/v1\"\n command = \"./login\"\n}";
    for arguments in [
        format!("{secure}\ntoken = file(\"token\")"),
        format!("{secure}\ntoken = \"\"\nclient_key = \"\"\n{exec}"),
        format!("{}\ntoken = \"never sent\"", bare(wire.url())),
        format!("config_path = \"config\"\nproxy_url = {:?}", tunnel.url("http")),
        r#"config_paths = ["missing", "blank", "config"]"#.to_owned(),
    ] {
        project.configure(&[&format!("provider \"kubernetes\" {{\n{arguments}\n}}")]);
        project.plan().success();
    }
    assert!(wire.requests().iter().all(|request| request.authorization.is_empty()));
    assert!(tunnel.was_used());
}

#[test]
fn unusable_credentials_are_named_and_not_shown() {
    let (project, admin) = (Project::offline(), sandbox().admin());
    project.issue_certificate("one", "P-256", CLIENT);
    project.issue_certificate("other", "P-256", CLIENT);
    for (arguments, cause) in [
        (r#"token = "hunter2\nmore""#, "the token has a line break"),
        (r#"cluster_ca_certificate = "hunter2""#, "it holds no certificate in PEM"),
        (r#"proxy_url = "ftp://me:hunter2@127.0.0.1""#, "`http`, `https` or `socks5`"),
        ("client_certificate = file(\"one.crt\")\nclient_key = \"hunter2\"", "not a private key"),
        (
            "client_certificate = file(\"one.crt\")\nclient_key = file(\"other.key\")",
            "the client key is not the certificate's",
        ),
    ] {
        let block =
            format!("provider \"kubernetes\" {{\nhost = {:?}\n\n\n{arguments}\n}}", admin.url);
        project.configure(&[&block]);
        project.plan().failure().mentions(cause).mentions("main.tf:1").lacks("hunter2");
    }
}
