//! Which cluster a run goes to. A proxy stands for a second address.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;

use crate::support::hcl::config_map;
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

    let credential = serde_json::json!({
        "apiVersion": "client.authentication.k8s.io/v1",
        "kind": "ExecCredential",
        "status": {"token": admin.token},
    });
    project.write("credential.json", &credential.to_string());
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

#[test]
fn a_proxy_url_is_asked_for_a_tunnel() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, server) =
        (listener.local_addr().unwrap(), &sandbox().admin().url["https://".len()..]);
    let (note, asked) = mpsc::channel();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head = BufReader::new(&client)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            note.send(head.collect::<Vec<_>>().remove(0)).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let upstream = TcpStream::connect(server).unwrap();
            for ends in [[&client, &upstream], [&upstream, &client]] {
                let [mut from, mut to] = ends.map(|end| end.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    let project = Project::with_namespace();
    let provider = format!("provider \"kubernetes\" {{ proxy_url = \"http://{address}\" }}");
    project.configure(&[&provider, &config_map("settings", "1")]);
    project.plan().success().mentions("1 to add");
    assert_eq!(asked.try_recv().unwrap(), format!("CONNECT {server} HTTP/1.1"));
}
