//! Addresses across changes of a configuration. Terraform gave the expected answers.

use std::fs;

use itertools::Itertools;

use super::*;
use crate::diagnostic::{Diagnostics, Span};
use crate::environment::Environment;
use crate::value::{Selection, Value};

const MODULE: &str = r#"
resource "a" "x" {}
resource "a" "counted" { count = 1 }
moved {
  from = a.old
  to   = a.x
}"#;

fn resource(name: &str, content: &str) -> String {
    format!("resource \"a\" \"{name}\" {{\n{content}\n}}\n")
}

fn call(name: &str, content: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"./m\"\n{content}\n}}\n")
}

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\nfrom = {from}\nto = {to}\n}}\n")
}

fn address(text: &str) -> Address {
    text.parse().unwrap()
}

/// Walks the blocks. Every resource that is read has the `name` "read".
fn walked<T>(blocks: &[String], ask: impl FnOnce(&Evaluation, Diagnostics) -> T) -> T {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    fs::create_dir(directory.join("m")).unwrap();
    fs::write(directory.join("m/main.tf"), MODULE).unwrap();
    fs::write(directory.join("main.tf"), blocks.concat()).unwrap();
    let mut findings = Findings::default();
    let environment = Environment::new(directory.to_owned(), []);
    let inputs = Inputs::new(environment.clone(), "default", directory);
    let config = Config::load(&inputs, &[], &mut Fetcher::new(&environment, false), &mut findings);
    let mut evaluation = Evaluation::new(&config, &inputs);
    while let Some(task) = evaluation.next_task() {
        let value = task.value(|_| Value::object([("name", Value::from("read"))]));
        evaluation.complete(task.node, Ok(value.into()));
    }
    findings.diagnostics.extend(evaluation.take_diagnostics());
    ask(&evaluation, findings.diagnostics)
}

#[track_caller]
fn assert_moves(blocks: &[String], expected: &[(&str, &str)]) {
    let refactorings = walked(blocks, |evaluation, errors| {
        assert_eq!(errors, Diagnostics::default());
        evaluation.tree().refactorings()
    });
    for (stored, now) in expected {
        assert_eq!(refactorings.moved_address(stored), *now, "{stored}");
    }
}

#[test]
fn a_reference_reads_what_is_under_the_attributes_that_it_writes_out() {
    let cases: [(&str, &str, &[&str]); 9] = [
        ("", "a.b.metadata[0].name", &["metadata", "name"]),
        ("", "a.b.metadata.0.name", &["metadata", "name"]),
        ("", "a.b.metadata[0][lower(\"NAME\")].x", &["metadata"]),
        ("", "a.b.metadata[*].name", &["metadata"]),
        ("", "a.b", &[]),
        ("count = 1", "a.b[0 + 0].spec[0].port", &["spec", "port"]),
        ("count = 1", "a.b[*].spec[0].port", &["spec", "port"]),
        ("for_each = {}", "a.b[\"k\"].spec", &["spec"]),
        ("for_each = {}", "a.b.k.spec", &[]),
    ];
    for (repetition, reference, path) in cases {
        let blocks = [resource("b", repetition), resource("c", &format!("x = {reference}"))];
        walked(&blocks, |evaluation, _| {
            let read = |at| &evaluation.tree().block_at(&address(at)).unwrap().uses.attributes;
            assert_eq!(*read("a.b"), Selection::of(path), "{reference}");
            assert!(read("a.c").is_empty());
        });
    }
}

#[test]
fn a_block_is_found_without_instances() {
    walked(&[resource("b", "count = 0"), call("m", "count = 0")], |evaluation, _| {
        let header = |text| evaluation.tree().block_at(&address(text)).map(|it| it.header.text());
        assert_eq!(header("a.b[3]"), Some(r#"resource "a" "b""#));
        assert_eq!(header(r#"module.m["k"].a.x"#), Some(r#"resource "a" "x""#));
        assert_eq!(["a.x", "module.m", "module.n.a.x", "var.b"].map(header), [None; 4]);
    });
}

#[test]
fn adding_or_removing_count_moves_the_first_instance() {
    assert_moves(
        &[resource("one", ""), resource("many", "count = 2"), resource("keyed", "for_each = {}")],
        &[
            ("a.one[0]", "a.one"),
            ("a.one[1]", "a.one[1]"),
            ("a.many", "a.many[0]"),
            ("a.many[0]", "a.many[0]"),
            ("a.keyed", "a.keyed"),
            ("a.keyed[0]", "a.keyed[0]"),
            ("a.gone[0]", "a.gone[0]"),
            ("no address", "no address"),
        ],
    );
}

#[test]
fn a_module_call_moves_with_all_that_it_holds() {
    assert_moves(
        &[call("one", ""), call("many", "count = 1")],
        &[
            ("module.one[0].a.x[0]", "module.one.a.x"),
            ("module.many.a.counted", "module.many[0].a.counted[0]"),
            ("module.many.a.old", "module.many[0].a.x"),
        ],
    );
}

#[test]
fn a_moved_block_wins_over_an_implied_move() {
    assert_moves(&[resource("b", "count = 2"), moved("a.b", "a.b[1]")], &[("a.b", "a.b[1]")]);
    assert_moves(
        &[resource("b", ""), moved("a.b[1]", "a.b")],
        &[("a.b[1]", "a.b"), ("a.b[0]", "a.b[0]")],
    );
}

/// Terraform would destroy it here.
#[test]
fn an_earlier_rename_does_not_stop_an_implied_move() {
    assert_moves(
        &[resource("b", "count = 1"), moved("a.old", "a.b")],
        &[("a.old", "a.b[0]"), ("a.b", "a.b[0]")],
    );
}

#[test]
fn only_an_explicit_move_has_a_place() {
    walked(&[resource("b", ""), moved("a.old", "a.b")], |evaluation, _| {
        let refactorings = evaluation.tree().refactorings();
        let place = |text| refactorings.span_of_move(&address(text)).map(Span::text);
        assert_eq!([place("a.old"), place("a.b[0]")], [Some("moved"), None]);
    });
}

#[test]
fn the_source_of_a_move_may_not_be_declared() {
    let cases = [
        (resource("b", ""), "a.b", "a.c", true),
        (resource("b", ""), "a.b", "a.b", true),
        (resource("b", "count = 0"), "a.b", "a.c", true),
        (resource("b", "count = 1"), "a.b", "a.b[0]", false),
        (resource("b", "count = 2"), "a.b[1]", "a.c", true),
        (resource("b", "count = 1"), "a.b[1]", "a.c", false),
        (resource("b", "for_each = { k = 1 }"), r#"a.b["k"]"#, "a.c", true),
        (resource("b", ""), "a.b", "a.c[0]", true),
        (resource("b", "count = 1"), "a.b", "a.c[0]", false),
        (resource("b", ""), "a.b[0]", "a.b", false),
        (call("m", "count = 0"), "module.m", "module.n", true),
        (call("m", "count = 1"), "module.m", "module.m[0]", false),
        (call("m", "count = 2"), "module.m[1]", "module.n", true),
        (call("m", ""), "module.m.a.x", "a.c", true),
        (call("m", "count = 1"), "module.m.a.x", "a.c", false),
        (call("m", "count = 0"), "module.m[0].a.x", "a.c", false),
    ];
    for (block, from, to, is_refused) in cases {
        let errors = walked(&[block.clone(), moved(from, to)], |_, errors| errors);
        let found = errors.iter().map(|it| it.message.contains("still declared")).collect_vec();
        assert_eq!(found, vec![true; is_refused.into()], "{from} to {to} beside {block}");
    }
}

fn imports(content: &str) -> Result<Vec<String>, String> {
    let blocks = [
        "data \"a\" \"d\" {}\nvariable \"v\" {}\nlocals { ids = { k = \"n/k\", l = \"n/l\" } }\n"
            .into(),
        format!("import {{\n{content}\n}}\n"),
    ];
    walked(&blocks, |evaluation, errors| {
        let imports = errors.into_result(()).and_then(|()| evaluation.imports());
        let imports = imports.map_err(|errors| errors[0].message.clone())?;
        let id = |id: &Value| if id.is_unknown() { "?".into() } else { id.to_json().to_string() };
        Ok(imports.iter().map(|it| format!("{} {}", it.to, id(&it.id))).collect())
    })
}

#[test]
fn an_import_is_evaluated_for_each_instance() {
    let cases: [(_, &[_]); 6] = [
        ("to = a.b\nid = data.a.d.name", &[r#"a.b "read""#]),
        ("to = a.b\nid = var.v", &["a.b ?"]),
        ("to = a.b\nidentity = { name = \"x\" }", &[r#"a.b {"name":"x"}"#]),
        (
            "for_each = local.ids\nto = module.m[each.key].a.b\nid = each.value",
            &[r#"module.m["k"].a.b "n/k""#, r#"module.m["l"].a.b "n/l""#],
        ),
        ("for_each = [\"x\"]\nto = a.b[each.key]\nid = each.value", &[r#"a.b[0] "x""#]),
        ("for_each = var.v\nto = a.b[each.key]\nid = each.value", &["a.b[*] ?"]),
    ];
    for (content, expected) in cases {
        assert_eq!(imports(content).unwrap(), expected, "{content}");
    }
}

#[test]
fn a_faulty_import_is_an_error() {
    for (content, expected) in [
        ("to = a.b\nid = each.key", "only inside a block that has `for_each`"),
        ("to = a.b\nid = local.none", "is not declared"),
        ("to = a.b\nid = []", "invalid value for `id`"),
        ("to = a.b\nidentity = \"x\"", "takes an object"),
        ("to = a.b[local.ids]\nid = \"x\"", "a string or a whole number"),
    ] {
        let error = imports(content).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_providers_for_each_is_a_credential_if_one_is_made_from_it() {
    for (argument, expected) in [("token", &["sites"][..]), ("host", &[])] {
        let provider = format!(
            "provider \"a\" {{\nalias = \"b\"\nfor_each = var.sites\n{argument} = each.value\n}}\n"
        );
        walked(&[provider, "variable \"sites\" {}\n".into()], |evaluation, _| {
            assert_eq!(Vec::from_iter(evaluation.credential_variables()), expected);
        });
    }
}
