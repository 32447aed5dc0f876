//! JSON files give the tree of their native twins.

use indoc::indoc;

use super::*;

fn assert_twins(json: &str, native: &str) {
    assert_eq!(shape(&parse_json(&source(json)).unwrap()), shape(&parsed(native)));
}

#[test]
fn the_languages_own_blocks_are_blocks() {
    assert_twins(
        r#"[{
          "resource": {"a": {"//": "why", "b": {
            "lifecycle": {"precondition": [{"condition": true}, {"condition": "${c}"}]},
            "provisioner": [{"local-exec": {"command": "d"}}]
          }}},
          "provider": {"kubernetes": [{}, {"alias": "e"}]},
          "check": {"f": {"data": {"g": {"h": {}}}, "assert": {}}}
        }, {
          "terraform": {"backend": {"s3": {}}, "required_providers": {"i": {"version": "1"}}},
          "module": {"j": {"lifecycle": {}}},
          "moved": [{}, {}]
        }]"#,
        indoc! {r#"
            resource "a" "b" {
              lifecycle {
                precondition { condition = true }
                precondition { condition = c }
              }
              provisioner "local-exec" { command = "d" }
            }
            provider "kubernetes" {}
            provider "kubernetes" { alias = "e" }
            check "f" {
              data "g" "h" {}
              assert {}
            }
            terraform {
              backend "s3" {}
              required_providers { i = { version = "1" } }
            }
            module "j" {
              lifecycle {}
            }
            moved {}
            moved {}
        "#},
    );
}

#[test]
fn a_providers_blocks_are_attributes_unless_no_value_could_say_the_same() {
    assert_twins(
        r#"{"resource": {"a": {"b": {
          "metadata": {"//": "why", "labels": {"dynamic": "yes"}},
          "spec": [{"container": [
            {"lifecycle": {"pre_stop": {}}},
            {"dynamic": {"env": {"for_each": "${c}", "content": {"name": "${env.key}"}}}}
          ]}],
          "rule": {"path": {"d": 1}, "path": {"d": 2}}
        }}},
        "locals": {"e": {"dynamic": {"f": {"for_each": 1}}}}}"#,
        indoc! {r#"
            resource "a" "b" {
              metadata = { labels = { dynamic = "yes" } }
              spec {
                container { lifecycle = { pre_stop = {} } }
                container {
                  dynamic "env" {
                    for_each = c
                    content { name = env.key }
                  }
                }
              }
              rule {
                path { d = 1 }
                path { d = 2 }
              }
            }
            locals { e = { dynamic = { f = { for_each = 1 } } } }
        "#},
    );
}

#[test]
fn some_strings_are_not_templates() {
    assert_twins(
        r#"{"variable": {"a": {"default": {"${b}": ["${c}"]}, "nullable": "${d}"}},
            "module": {"e": {"source": "${f}", "default": "${g}"}}}"#,
        indoc! {r#"
            variable "a" {
              default  = { "$${b}" = ["$${c}"] }
              nullable = d
            }
            module "e" {
              source  = "$${f}"
              default = g
            }
        "#},
    );
    let values = source(r#"{"//": "why", "resource": {"a": "${b}"}, "c": 1.10000000000000000001}"#);
    let native = "resource = { a = \"$${b}\" }\nc = 1.10000000000000000001";
    assert_eq!(shape(&parse_json_values(&values).unwrap()), shape(&parsed(native)));
}
