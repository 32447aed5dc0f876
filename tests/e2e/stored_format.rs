//! What a release stored opens in every later one, and a later format is left alone.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::support::hcl::config_map;
use crate::support::{Fault, Project, proxy};

#[test]
fn the_first_format_opens_whole() {
    let project = Project::new();
    project.copy("formats/1", "");
    project.kubectl(&["create", "namespace", "format-1"]);
    let objects: Vec<Value> = serde_json::from_str(&project.read("objects.json")).unwrap();
    for object in &objects {
        let send = |arguments: &[&str]| {
            project.kubectl_command(arguments).stdin(&object.to_string()).run().success()
        };
        send(&["create", "-f-"]);
        send(&[
            "patch",
            "-f-",
            "--type=merge",
            "--patch",
            &json!({"metadata": {"managedFields": object["metadata"]["managedFields"]}})
                .to_string(),
        ]);
    }
    project.assert_settled();
    let login = objects.iter().find(|it| it["metadata"]["name"] == "login").unwrap();
    assert_eq!(
        BASE64_STANDARD.encode(project.run(&["output", "--raw", "password"]).stdout),
        login["data"]["password"]
    );
    project.run(&["show", "saved.plan"]).success().mentions("+   round: \"2\"");
    project.run(&["apply", "saved.plan"]).failure().mentions("was made for another cluster");

    project.configure(&[]);
    project
        .destroy()
        .failure()
        .mentions("kubernetes_config_map_v1.settings: it has `prevent_destroy`");
    project.configure(&["removed { from = kubernetes_config_map_v1.settings }"]);
    project.destroy().success().in_order(&[
        "settings: deleted",
        "secret_v1.login: deleted",
        "random_password.login: deleted",
    ]);
    assert!(
        project.get("configmap", "format-1", "shared").unwrap()["metadata"]["labels"].is_null()
    );
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let project = Project::with_namespace();
    project.converge(&[&config_map("a", "1")]);
    project.kubectl(&[
        "patch",
        "configmap",
        "hullform-TEST_NAME",
        "--patch",
        r#"{"data": {"format": "99"}}"#,
    ]);
    let wire = proxy(|_| Fault::Pass);
    for verb in ["apply", "destroy"] {
        project
            .command(&[verb, "--auto-approve"])
            .via(&wire)
            .run()
            .failure()
            .mentions("written by a newer hullform")
            .mentions("upgrade to");
    }
    assert!(wire.writes().is_empty());
}
