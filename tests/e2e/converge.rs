//! One apply converges, and a plan writes nothing.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use insta::assert_snapshot;

use crate::support::hcl::{NAMESPACE, With, config_map, deployment, resource, service};
use crate::support::{Fault, Project, proxy};

#[test]
fn dependents_of_a_slow_module_are_created_after_its_rollout_despite_503s() {
    let project = Arc::new(Project::new());
    project.copy_example("rollout-order");
    project.write("terraform.tfvars", r#"namespace = "TEST_NAME""#);
    let available = Arc::new(Mutex::new(vec![]));
    let proxy = {
        let (project, available, mut refused) =
            (project.clone(), available.clone(), HashSet::new());
        proxy(move |request| {
            if refused.insert((
                request.method.to_string(),
                request.path.clone(),
                request.is_write(),
            )) {
                return Fault::Status(503);
            }
            if request.is_write()
                && ["/install-charts", "/helm-settings"]
                    .iter()
                    .any(|name| request.path.ends_with(name))
            {
                available.lock().unwrap().push(
                    project.live("deployment", "tiller")["status"]["availableReplicas"].as_i64(),
                );
            }
            Fault::Pass
        })
    };

    let output = project.command(&["apply", "--auto-approve"]).via(&proxy).run().success();
    output
        .mentions("Retrying PATCH")
        .mentions("Apply complete! Resources: 8 added, 0 changed, 0 destroyed.");
    assert_eq!(*available.lock().unwrap(), [Some(1), Some(1)]);
    assert_eq!(project.live("job", "install-charts")["status"]["succeeded"], 1);
    project.assert_settled();
}

#[test]
fn a_new_namespace_plans_with_its_contents_and_no_plan_writes() {
    let project = Project::new();
    let secret = resource("secret_v1", "login", r#"data = { password = "hunter2" }"#);
    let blocks = [
        &config_map("settings", "kubernetes_service_v1.web.spec.0.cluster_ip"),
        &service("web", ""),
        &secret,
        NAMESPACE,
    ];
    project.configure(&blocks);
    let proxy = proxy(|_| Fault::Pass);
    let plan = || project.command(&["plan", "--detailed-exitcode"]).via(&proxy).run();

    assert_snapshot!(plan().exits_with(2));
    project.converge(&blocks).lacks("hunter2");
    assert_eq!(
        project.live("configmap", "settings")["data"]["key"],
        project.live("service", "web")["spec"]["clusterIP"]
    );
    plan().success().mentions("No changes.");
    project.configure(&[
        &config_map("settings", "1"),
        &secret.replace("hunter2", "hunter3"),
        NAMESPACE,
    ]);
    plan()
        .exits_with(2)
        .lacks("hunter")
        .mentions("(new sensitive value)")
        .mentions("0 to add, 2 to change, 1 to destroy");
    assert!(proxy.requests().iter().any(|request| request.is_dry_run()));
    assert_eq!(proxy.writes().len(), 0);
}

#[test]
fn a_value_that_the_server_would_refuse_fails_in_the_plan() {
    let project = Project::new();
    let bad = deployment("web", "nginx").with("container", "port { container_port = 70000 }");
    project.configure(&[NAMESPACE, &bad]);
    assert_snapshot!(project.plan().failure());
    project.apply().failure();
    assert!(project.live("namespace", "TEST_NAME").is_null());

    project.converge(&[NAMESPACE, &deployment("web", "nginx")]);
    project.configure(&[NAMESPACE, &bad]);
    project
        .plan()
        .failure()
        .mentions("main.tf:")
        .mentions("container[0].port[0].container_port: Invalid value: 70000");
}

#[test]
fn without_wait_for_rollout_nothing_is_waited_for_and_timeouts_bound_the_wait() {
    let project = Project::with_namespace();
    project.converge(&[&deployment("web", "never-ready").and("wait_for_rollout = false")]);
    project.configure(&[&deployment("web", "never-ready").and(r#"timeouts { update = "1s" }"#)]);
    project
        .run(&["apply", "--auto-approve", "--timeout=1h"])
        .failure()
        .mentions("is not ready after 1s");
    project.configure(&[&deployment("web", "never-ready")]);
    project
        .run(&["apply", "--auto-approve", "--timeout=2s"])
        .failure()
        .mentions("is not ready after 2s");
}

#[test]
fn count_for_each_and_dynamic_blocks_make_their_objects() {
    let project = Project::with_namespace();
    project.converge(&[r#"
        resource "kubernetes_config_map" "shard" {
          count = 2
          metadata {
            name      = "shard-${count.index}"
            namespace = "TEST_NAME"
          }
        }
        resource "kubernetes_service" "app" {
          for_each = { web = [80, 443], db = [5432] }
          metadata {
            name        = each.key
            namespace   = "TEST_NAME"
            annotations = { shards = join(",", kubernetes_config_map.shard[*].id) }
          }
          spec {
            dynamic "port" {
              for_each = each.value
              content {
                name = "p${port.key}"
                port = port.value
              }
            }
          }
        }
    "#]);
    let ports = project.by_hand("get services --output=jsonpath={.items[*].spec.ports[*].port}");
    assert_eq!(ports.stdout, "5432 80 443");
    project.by_hand("describe service db").mentions("shards: TEST_NAME/shard-0,TEST_NAME/shard-1");
}

#[test]
fn instances_that_are_not_known_yet_expand_in_the_apply_and_are_not_pruned_meanwhile() {
    let project = Project::with_namespace();
    let copies = r#"
        resource "kubernetes_config_map_v1" "copy" {
          count = kubernetes_config_map_v1.seed.metadata[0].resource_version == "" ? 0 : tonumber(kubernetes_config_map_v1.seed.data.key)
          metadata {
            name      = "copy-${count.index}"
            namespace = "TEST_NAME"
          }
        }
    "#;
    project
        .converge(&[&config_map("seed", "2"), copies])
        .mentions("expand later")
        .mentions("3 added");
    let uid = project.live("configmap", "copy-0")["metadata"]["uid"].clone();

    project
        .converge(&[&config_map("seed", "1"), copies])
        .mentions("may delete")
        .mentions("1 changed, 1 destroyed");
    assert_eq!(project.live("configmap", "copy-0")["metadata"]["uid"], uid);
    assert!(project.live("configmap", "copy-1").is_null());
}
