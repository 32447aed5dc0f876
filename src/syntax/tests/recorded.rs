//! Comparisons with what `cargo xtask record-syntax` took from the real Terraform.

use serde_json::{Map, Value as Json};
use xtask::syntax::cases;

use super::values::Scope;
use super::*;

fn assert_outputs(file: File, recording: &str) {
    let expected: Map<String, Json> = serde_json::from_str(&data(recording)).unwrap();
    assert_eq!(file.old_syntax, None);
    assert_eq!(file.body.blocks.len(), expected.len());
    for output in &file.body.blocks {
        let name = &output.labels[0].text;
        let value = Scope::default().value(&output.body.attribute("value").unwrap().value);
        assert_eq!(value, expected[name], "{name}");
    }
}

/// Checks each case, given its text and what `terraform fmt` made of it.
fn for_each_case(file: &str, mut check: impl FnMut(&str, &str)) {
    let (inputs, recordings) = (data(file), data(&format!("recorded/{file}")));
    for (input, recording) in cases(&inputs).into_iter().zip_eq(cases(&recordings)) {
        assert_eq!(input.0, recording.0);
        check(input.1, recording.1);
    }
}

#[test]
fn expressions_mean_what_they_mean_to_terraform() {
    assert_outputs(parsed(&data("values.tf")), "recorded/values-lf.json");
}

#[test]
fn heredocs_keep_carriage_returns_as_in_terraform() {
    assert_outputs(parsed(&data("values.tf").replace('\n', "\r\n")), "recorded/values-crlf.json");
}

#[test]
fn json_means_what_it_means_to_terraform() {
    let file = parse_json(&source(&data("values.tf.json"))).unwrap();
    assert_outputs(file, "recorded/values-json.json");
}

#[test]
fn the_layout_is_terraforms() {
    for_each_case("messy.cases", |messy, tidy| {
        for ending in ["\n", "\r\n"] {
            let formatted = format(&source(&messy.replace('\n', ending))).unwrap();
            assert_eq!(formatted, tidy.replace('\n', ending));
        }
    });
}

#[test]
fn terraform_refuses_the_faulty_and_the_old_cases() {
    for file in ["faulty.cases", "old.cases"] {
        for_each_case(file, |text, outcome| assert!(outcome.starts_with("Error: "), "{text}"));
    }
}

#[test]
fn old_forms_mean_the_same_as_their_successors() {
    for_each_case("old.cases", |case, _| {
        let (old, today) = case.split_once("# today\n").unwrap();
        assert_eq!(parsed(today).old_syntax, None, "{today}");
        for text in [old.into(), format(&source(old)).unwrap()] {
            let file = parsed(&text);
            assert!(file.old_syntax.is_some(), "{text}");
            assert_eq!(shape(&file.body), respelled(today), "{text}");
        }
    });
}

/// Puts in the names that today's syntax has no way to write.
fn respelled(today: &str) -> String {
    let names = [
        ("app_kubernetes_io_name", "app.kubernetes.io/name"),
        ("nginx_conf", "nginx.conf"),
        ("tls_0_crt", "tls.0.crt"),
        ("_3scale", "3scale"),
    ];
    let tree = shape(&parsed(today).body);
    names.iter().fold(tree, |tree, (spelled, meant)| tree.replace(spelled, meant))
}

/// Terraform writes a file that it cannot read back, drops a comment, or needs a second run.
#[test]
fn formatting_departs_from_terraform_where_that_loses_something() {
    for (messy, tidy) in [
        ("a = \"${(b)\n+ (c)}\"\n", "a = ((b)\n+ (c))\n"),
        ("a = \"${ # why\nb}\"\n", "a = ( # why\nb)\n"),
        ("a = \"${<<E\nE\n}\" # why\n", "a = (<<E\nE\n) # why\n"),
        ("a = \"${\"${b}\"}\"\n", "a = b\n"),
        ("a b /* why */ \"$c\" {}\n", "a \"b\" /* why */ \"$c\" {}\n"),
        ("a { b = \"${c # why\n}\" }\n", "a { b = (c # why\n) }\n"),
        ("a = 1 .5\n", "a = 1 .5\n"),
    ] {
        assert_eq!(format(&source(messy)).unwrap(), tidy);
    }
}
