//! A refusal that the run itself cures is no error, and any other still fails in the plan.

use std::sync::{Arc, Mutex};

use insta::assert_snapshot;
use serde_json::{Value, json};
use xtask::sandbox::Admission;

use super::{each, memory, memory_limit, pod, webhook, yaml};
use crate::support::chart::{config_map_template, release, release_of, set};
use crate::support::hcl::{
    WIDGETS, With, claim_spec, config_map, resource, service, storage_class, widget,
    widget_definition,
};
use crate::support::{Project, eventually};

fn quota(secrets: usize) -> String {
    resource("resource_quota_v1", "quota", &format!("spec {{ hard = {{ secrets = {secrets} }} }}"))
}

fn secret(name: &str) -> String {
    resource("secret_v1", name, "")
}

#[test]
fn a_limit_a_quota_and_a_class_change_before_what_they_refuse() {
    let project = Project::with_namespace();
    let class =
        |grows| storage_class("Immediate").and(&format!("allow_volume_expansion = {grows}"));
    let claim = |size| resource("persistent_volume_claim_v1", "data", &claim_spec(size));
    let rules = [memory_limit("1Gi"), quota(1), class(false)].concat();
    project.by_hand("create secret generic a");
    project.configure(&[&rules, &claim("1Gi")]);
    project.apply().success();
    eventually("the quota counts", || {
        project.live("quota", "quota")["status"]["used"]["secrets"] == "1"
    });
    let larger = [pod("", &memory("2Gi")), secret("b"), claim("2Gi")].concat();

    project.configure(&[&rules, &larger, &config_map("unrelated", "1")]);
    assert_snapshot!(project.plan().failure().messages());
    let output = project.converge(&[&memory_limit("2Gi"), &quota(2), &class(true), &larger]);
    output
        .mentions("not checked yet, since kubernetes_limit_range_v1.limits comes first")
        .mentions("maximum memory usage per Container is 1Gi")
        .mentions("not checked yet, since kubernetes_resource_quota_v1.quota comes first")
        .mentions("not checked yet, since kubernetes_storage_class_v1.this comes first");
    assert_eq!(project.existing("pvc", "data")["spec"]["resources"]["requests"]["storage"], "2Gi");
}

#[test]
fn a_policy_is_asked_again_after_the_step_that_it_depends_on() {
    let project = Project::with_namespace();
    project.by_hand("create configmap theirs");
    let is_open = Arc::new(Mutex::new(false));
    let open = is_open.clone();
    let _webhook = webhook(&project, "Validating", &["configmaps"], move |request| {
        let is_denied = request["name"] != "policy" && !*open.lock().unwrap();
        if is_denied { Admission::Deny("not on the list") } else { Admission::Allow }
    });
    let after = "depends_on = [kubernetes_config_map_v1.policy]";
    let guarded = config_map("ours", "1").and(after)
        + &resource("config_map_v1_data", "theirs", "data = { a = 1 }").and(after);

    project.configure(&[&config_map("policy", "1"), &service("web", "type = \"Any\"").and(after)]);
    project.plan().failure().mentions("spec[0].type: Unsupported value");
    project.configure(&[&config_map("policy", "1"), &guarded]);
    let uncured = project.run(&["apply", "--auto-approve", "--timeout=1s"]).failure();
    assert_eq!(uncured.stdout.matches("not checked yet").count(), 2, "{uncured:?}");
    uncured.mentions("error: the server refuses ConfigMap TEST_NAME/ours");
    project.plan().failure().mentions("not on the list");

    project.configure(&[&config_map("policy", "2"), &guarded]);
    let apply = project.start_apply();
    apply.shows("ours: waiting: the server refuses");
    *is_open.lock().unwrap() = true;
    apply.finish().success();
    assert!(["ours", "theirs"].iter().all(|it| project.live("configmap", it)["data"].is_object()));
}

#[test]
fn charts_and_data_sources_follow_what_the_run_makes() {
    let project = Project::with_namespace().with_helm();
    let spec = json!({"type": "object", "properties": {"FIELD": {"type": "integer"}}});
    let definition = widget_definition(spec, false).to_string();
    let definition = definition.replace("FIELD", "{{ .Values.key }}");
    project.write_chart("base", &[&definition, &config_map_template("base")]);
    let lookup = "(required \"no base yet\" (lookup \"v1\" \"ConfigMap\" .Release.Namespace \"base\").data).key";
    project.write_chart("shop", &[&config_map_template("shop").replace(".Values.key", lookup)]);
    let plain = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plain"}, "data": {"key": "1"}});
    let read = |name| resource("config_map_v1", name, "").replace("resource ", "data ");
    let readers = [
        yaml(&plain, ""),
        read("plain"),
        read("base"),
        config_map("copy", "join(\",\", [for it in [data.kubernetes_config_map_v1.plain, data.kubernetes_config_map_v1.base] : it.data.key])"),
        "data \"kubernetes_resources\" \"all\" {\n api_version = \"TEST_NAME.example.com/v1\"\n kind = \"Widget\"\n}".to_owned(),
    ];
    let after = "depends_on = [helm_release.base]";
    let apply = |field: &str| {
        let blue = widget("blue", &format!("{{ {field} = \"1\" }}")).and(after);
        project.configure(&[
            &release_of("base", &set("key", field)),
            &release(after),
            &blue,
            &readers.join("\n"),
        ]);
        let output = project.apply().success();
        assert_eq!(project.existing(WIDGETS, "blue")["spec"], json!({field: 1}));
        assert_eq!(project.existing("configmap", "copy")["data"]["key"], format!("1,{field}"));
        output
    };

    project.configure(&[&release("")]);
    project.plan().failure().mentions("no base yet");
    apply("size").mentions("since helm_release.base comes first; as of now, helm refuses");
    assert_eq!(project.existing("configmap", "shop")["data"]["key"], "size");
    apply("weight").mentions("since helm_release.base comes first; as of now, the server refuses");
    project.run(&["plan", "--detailed-exitcode"]).success();
}

#[test]
fn a_node_port_an_address_and_a_quota_move_to_another_object() {
    let project = Project::with_namespace();
    let exposed = |name, port: &Value| {
        service(name, "type = \"NodePort\"")
            .replace("{ port = 80 }", &format!("{{\n port = 80\n node_port = {port}\n}}"))
    };
    let spec = |name| project.existing("service", name)["spec"].take();
    project.write("hullform.hcl", "stack = \"TEST_NAME\"");
    let first = [exposed("a", &Value::Null), service("old", ""), secret("old")].concat();
    // A new quota can miss what is made at the same time.
    for quota in [String::new(), quota(1)] {
        project.configure(&[&first, &quota]);
        project.apply().success();
    }
    let (port, address) =
        (&spec("a")["ports"][0]["nodePort"].take(), spec("old")["clusterIP"].take());
    eventually("the quota counts", || {
        project.live("quota", "quota")["status"]["used"]["secrets"] == "1"
    });
    let others =
        [service("new", &format!("cluster_ip = {address}")), quota(1), secret("new")].concat();

    project.configure(&[&exposed("a", port), &exposed("b", port), &others]);
    project.plan().failure().mentions("provided port is already allocated");
    project.configure(&[&exposed("b", port), &others]);
    project
        .apply()
        .success()
        .mentions("not checked yet, since deleting Service TEST_NAME/a comes first")
        .mentions("it goes before kubernetes_service_v1.b")
        .mentions("3 added, 0 changed, 3 destroyed");
    assert_eq!(spec("new")["clusterIP"], address);

    project.converge(&[&exposed("a", port), &service("b", "type = \"ClusterIP\""), &others]);
    assert_eq!(spec("a")["ports"][0]["nodePort"], *port);
}

#[test]
fn what_a_webhook_guards_moves_and_any_other_denial_deletes_nothing() {
    let project = Arc::new(Project::with_namespace());
    let reader = Arc::downgrade(&project);
    let _webhook = webhook(&project, "Validating", &["ingresses"], move |request| {
        let host = |ingress: &Value| each(&ingress["spec"]["rules"], "host");
        let live = reader.upgrade().unwrap().contents("ingresses");
        let mut others = live.iter().filter(|(name, _)| request["name"] != **name);
        match host(&request["object"]) {
            wanted if wanted[0] == "banned" => Admission::Deny("the host is banned"),
            wanted if others.any(|(_, it)| host(it) == wanted) => Admission::Deny("it is taken"),
            _ => Admission::Allow,
        }
    });
    let ingress = |address: &str, name, host| {
        let block =
            resource("ingress_v1", name, &format!("spec {{\n rule {{ host = {host} }}\n}}"));
        block.replacen(name, address, 1)
    };
    let apply = |blocks: &[&str]| {
        project.configure(blocks);
        project.run(&["apply", "--auto-approve", "--stack=TEST_NAME", "--timeout=1s"])
    };
    let names = || Vec::from_iter(project.contents("ingresses").into_keys());
    apply(&[&ingress("x", "first", "\"shop\"")]).success();

    apply(&[&ingress("x", "second", "\"banned\"")]).failure().mentions("the host is banned");
    let late = "resource \"terraform_data\" \"host\" { input = \"banned\" }";
    let unknown = "terraform_data.host.id == \"\" ? \"\" : terraform_data.host.input";
    apply(&[&ingress("x", "second", unknown), late]).failure().mentions("the host is banned");
    assert_eq!(names(), ["first"]);

    apply(&[&ingress("x", "second", "\"shop\"")]).success().mentions("it is taken");
    apply(&[&ingress("y", "third", "\"shop\"")]).success().mentions("it is taken");
    assert_eq!(names(), ["third"]);
}
