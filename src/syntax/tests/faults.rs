//! What a syntax error says, and where it points.

use super::*;

#[test]
fn native_syntax() {
    let cases = data("faulty.cases");
    let reports = xtask::syntax::cases(&cases).into_iter().map(|(name, text)| {
        format!("--- {name}\n{}", show(&parse(&source(text)).expect_err(name)))
    });
    insta::assert_snapshot!(reports.format("\n"));
}

#[test]
fn json_syntax() {
    let texts = [
        "",
        r#"{"locals": {"a": 1,}}"#,
        r#"{"locals": {"a": 1 "b": 2}}"#,
        r#"{"locals": {a: 1}}"#,
        r#"{"locals": {"a" 1}}"#,
        r#"{"locals": {"a": 'b'}}"#,
        r#"{"locals": {"a": 01}}"#,
        r#"{"locals": {"a": "b}}"#,
        r#"{"locals": {"a": [1"#,
        r#"{"locals": {"a": "\d"}}"#,
        r#"{} // why"#,
        r#"{"locals": {"a": "\"\n${1 +}", "b": "${", "a": {"c": 1, "c": 2}}}"#,
        r#"{"resources": {}, "resource": {"a": "b"}, "locals": [1]}"#,
    ];
    let reports = texts.map(|text| show(&parse_json(&source(text)).expect_err(text)));
    insta::assert_snapshot!(reports.join("\n"));
}

#[test]
fn a_key_that_looks_like_a_reference_is_not_taken_for_text() {
    let errors = parse(&source("a = { var.key = 1 }")).unwrap_err();
    assert_eq!(errors[0].hints, ["write `(var.key)` for its value, or `\"var.key\"` for the text"]);
}

#[test]
fn an_expression_or_a_template_must_be_whole() {
    for text in ["", "\n", "1 2", "a = 1", "[1", "1)"] {
        assert!(parse_expression(&source(text)).is_err(), "{text}");
    }
    for text in ["${", "%{ if a }", "%{ endif }"] {
        assert!(parse_template(&source(text)).is_err(), "{text}");
    }
}
