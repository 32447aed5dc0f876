//! Switching between fields that exclude each other happens in place.

use crate::support::Project;
use crate::support::hcl::{With, deployment, service, stateful_set, workload};

/// Each kind with two blocks that cannot be merged.
fn switches() -> Vec<(&'static str, [String; 2])> {
    let web = deployment("web", "nginx");
    let either = |kind, block: &str, place, lines: [&str; 2]| {
        (kind, lines.map(|lines| block.with(place, lines)))
    };
    vec![
        either("deployment", &web, "spec", ["", "strategy { type = \"Recreate\" }"]),
        either(
            "statefulset",
            &stateful_set("web", "nginx"),
            "spec",
            ["", "update_strategy { type = \"OnDelete\" }"],
        ),
        either(
            "daemonset",
            &workload("daemon_set_v1", "web", "nginx"),
            "spec",
            ["", "strategy { type = \"OnDelete\" }"],
        ),
        either(
            "deployment",
            &web,
            "container",
            [
                "liveness_probe {\n http_get { port = 80 }\n}",
                "liveness_probe {\n tcp_socket { port = 80 }\n}",
            ],
        ),
        either(
            "deployment",
            &web,
            "pod",
            ["volume { name = \"a\" }", "volume {\n name = \"a\"\n host_path { path = \"/a\" }\n}"],
        ),
        either(
            "deployment",
            &web,
            "container",
            [
                "env {\n name = \"A\"\n value = \"a\"\n}",
                "env {\n name = \"A\"\n value_from {\n field_ref { field_path = \"metadata.name\" }\n}\n}",
            ],
        ),
        (
            "service",
            ["type = \"LoadBalancer\"\nexternal_traffic_policy = \"Local\"", ""]
                .map(|spec| service("web", spec)),
        ),
        (
            "service",
            ["type = \"NodePort\"", "type = \"ExternalName\"\nexternal_name = \"db.example.com\""]
                .map(|spec| service("web", spec)),
        ),
    ]
}

fn switch_there_and_back(make: impl Fn(&Project)) {
    for (kind, [one, other]) in switches() {
        let project = Project::with_namespace();
        project.configure(&[&one]);
        make(&project);
        let uid = project.uid(kind, "web");
        for block in [&other, &one] {
            project.configure(&[block]);
            project.run(&["apply", "--auto-approve", "--adopt"]).success().lacks("replace");
            project.assert_settled();
            assert_eq!(project.uid(kind, "web"), uid);
        }
    }
}

#[test]
fn in_objects_that_we_made() {
    switch_there_and_back(|project| drop(project.apply().success()));
}

#[test]
#[ignore = "slow; `cargo xtask soak` runs it"]
fn in_objects_that_we_adopt() {
    switch_there_and_back(|project| {
        project.send("create --field-manager=HashiCorp", &project.run(&["render"]).success().stdout)
    });
}
