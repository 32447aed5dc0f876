//! The rows of the table. A new family is one function here, and its name in `table!`.

use std::fs;

use indoc::indoc;
use serde_json::{Value, json};

use super::family::{Family, Inventory, NAMES, Place, schema_of};
use crate::support::Project;
use crate::support::chart::{config_map_template, only_if};
use crate::support::plugins::{postgres, postgres_provider};

/// The value at which the chart has a second object, `release-NAME-extra`.
pub const EXTRA: &str = "extra";

/// The ConfigMaps whose names begin with `prefix`, by the rest of the name.
fn config_maps(project: &Project, prefix: &str, mark: fn(&Value) -> Option<String>) -> Inventory {
    let all = project.contents("configmaps");
    all.iter()
        .filter_map(|(name, it)| Some((name.strip_prefix(prefix)?.into(), mark(it)?)))
        .collect()
}

fn uid(object: &Value) -> Option<String> {
    Some(object["metadata"]["uid"].to_string())
}

pub fn object() -> Family {
    Family {
        resource_type: "kubernetes_config_map_v1",
        prepare: |_| {},
        arguments: indoc! {r#"
            metadata {
              name      = "object-NAME"
              namespace = "TEST_NAME"
            }
            data = { key = VALUE }
        "#},
        updates_in_place: true,
        place: Place::Outside {
            inventory: |project| config_maps(project, "object-", uid),
            remove_by_hand: |project, name| {
                project.by_hand(&format!("delete configmap object-{name}"));
            },
            subject: "ConfigMap TEST_NAME/object-NAME",
            is_taken_along: false,
        },
    }
}

pub fn patch() -> Family {
    Family {
        resource_type: "kubernetes_config_map_v1_data",
        prepare: |project| {
            let targets = NAMES.map(|name| {
                let metadata = json!({"name": format!("target-{name}")});
                json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}).to_string()
            });
            project.send("create", &targets.concat());
        },
        arguments: indoc! {r#"
            metadata {
              name      = "target-NAME"
              namespace = "TEST_NAME"
            }
            data = { key = VALUE }
        "#},
        updates_in_place: true,
        place: Place::Outside {
            inventory: |project| {
                config_maps(project, "target-", |it| it["data"].get("key").and(uid(it)))
            },
            remove_by_hand: |project, name| {
                let patch = r#"--type=merge --patch={"data":null}"#;
                project.by_hand(&format!("patch configmap target-{name} {patch}"));
            },
            subject: "ConfigMap TEST_NAME/target-NAME",
            is_taken_along: false,
        },
    }
}

pub fn release() -> Family {
    Family {
        resource_type: "helm_release",
        prepare: |project| {
            let [usual, extra] = ["", "-extra"]
                .map(|end| config_map_template(&format!("release-{{{{ .Release.Name }}}}{end}")));
            let extra = only_if(&format!("eq (toString .Values.key) {EXTRA:?}"), &extra);
            project.write_chart("chart", &[&usual, &extra]);
        },
        arguments: indoc! {r#"
            name      = "NAME"
            namespace = "TEST_NAME"
            chart     = "./chart"
            set       = [{ name = "key", value = VALUE }]
        "#},
        updates_in_place: true,
        place: Place::Outside {
            inventory: |project| config_maps(project, "release-", uid),
            remove_by_hand: |project, name| {
                project.helm(&format!("uninstall {name}"));
            },
            subject: "ConfigMap TEST_NAME/release-NAME",
            is_taken_along: true,
        },
    }
}

pub fn generated_value() -> Family {
    Family {
        resource_type: "random_password",
        prepare: |_| {},
        arguments: indoc! {r#"
            length  = 20
            special = false
            keepers = { name = "NAME", key = VALUE }
        "#},
        updates_in_place: false,
        place: Place::State { name: "keepers.name", secret: "result" },
    }
}

pub fn token() -> Family {
    Family {
        resource_type: "kubernetes_token_request_v1",
        prepare: |project| {
            project.by_hand("create serviceaccount robot");
        },
        arguments: indoc! {r#"
            metadata {
              name      = "robot"
              namespace = "TEST_NAME"
            }
            spec { audiences = ["NAME", VALUE] }
        "#},
        updates_in_place: false,
        place: Place::State { name: "spec[0].audiences[0]", secret: "token" },
    }
}

pub fn file() -> Family {
    Family {
        resource_type: "local_file",
        prepare: |_| {},
        arguments: indoc! {r#"
            filename = "NAME.txt"
            content  = VALUE
        "#},
        updates_in_place: false,
        place: Place::Outside {
            inventory: |project| {
                let present = NAMES.iter().filter(|name| project.has_file(&format!("{name}.txt")));
                present.map(|name| (name.to_string(), String::new())).collect()
            },
            remove_by_hand: |project, name| {
                fs::remove_file(project.directory().join(format!("{name}.txt"))).unwrap();
            },
            subject: "file NAME.txt",
            is_taken_along: true,
        },
    }
}

pub fn plugin() -> Family {
    Family {
        resource_type: "postgresql_function",
        prepare: |project| {
            project.use_mirrors(&["postgres"]);
            project.write("providers.tf", &postgres_provider());
            postgres().query(&format!("create schema {}", schema_of(project))).unwrap();
        },
        arguments: indoc! {r#"
            schema   = replace("TEST_NAME", "-", "_")
            name     = "NAME"
            returns  = "text"
            language = "sql"
            body     = format("select '%s'", VALUE)
        "#},
        updates_in_place: true,
        place: Place::Server,
    }
}
