//! Spans point at the text that was written.

use super::*;

/// The text of every span in a tree, in the order of its fields.
fn places<'t>(tree: &impl Debug, text: &'t str) -> Vec<&'t str> {
    let (span, tree) = (Regex::new(r"main\.tf:(\d+)\.\.(\d+)").unwrap(), format!("{tree:?}"));
    let ranges = span.captures_iter(&tree).map(|at| at[1].parse().unwrap()..at[2].parse().unwrap());
    ranges.map(|range: std::ops::Range<usize>| &text[range]).collect()
}

fn first_value(file: &File) -> &Expr {
    &file.body.blocks[0].body.attributes[0].value
}

#[test]
fn in_expressions() {
    for (text, expected) in [
        ("\"${ é.0 }\"", &["é", "0", "\"${ é.0 }\""][..]),
        (
            "p :: f( - 1 /* x */, !a...)",
            &["p :: f", "- 1", "a", "a", "!a", "p :: f( - 1 /* x */, !a...)"],
        ),
        ("(a\n+ 1) * 2", &["a", "a", "1", "(a\n+ 1)", "2", "(a\n+ 1) * 2"]),
        ("a[*].b[c]", &["a", "[*]", "b", "c", "c", "a[*].b[c]"]),
        (
            "[for k, v in {a = 1} : 2]",
            &["k", "v", "a", "1", "{a = 1}", "2", "[for k, v in {a = 1} : 2]"],
        ),
        ("<<-E\n  é ${1}\n  E", &["1", "<<-E\n  é ${1}\n  E"]),
    ] {
        assert_eq!(places(&parse_expression(&source(text)).unwrap(), text), expected);
    }
}

#[test]
fn in_old_forms_after_a_byte_order_mark() {
    let text = "\u{feff}a \"b\" {\n  c = 1\n  d.e = 2, \"f\" = 3\n}";
    let braces = &text[text.find('{').unwrap()..];
    let expected = ["a", "\"b\"", "c", "1", "d.e", "2", "\"f\"", "3", braces, "d.e"];
    assert_eq!(places(&parsed(text), text), expected);
}

#[test]
fn in_json_strings_after_escapes() {
    let text = r#"{"locals": {"a": "\u00e9\n${b[\"c\"]}"}}"#;
    let file = parse_json(&source(text)).unwrap();
    let expected = ["b", r#"\"c\""#, r#"b[\"c\"]"#, r#""\u00e9\n${b[\"c\"]}""#];
    assert_eq!(places(first_value(&file), text), expected);
}

#[test]
fn in_unquoted_strings() {
    let string = r#""a.0.b[\"c\"]""#;
    let (native, json) =
        (format!("locals {{ d = {string} }}"), format!(r#"{{"locals":{{"d":{string}}}}}"#));
    for (file, text) in [(parsed(&native), &native), (parse_json(&source(&json)).unwrap(), &json)] {
        let unquoted = first_value(&file).unquoted().unwrap();
        assert_eq!(places(&unquoted, text), ["a", "0", "b", r#"\"c\""#, r#"a.0.b[\"c\"]"#]);
        assert_eq!(shape(&unquoted), shape(&parse_expression(&source("a[0].b[\"c\"]")).unwrap()));
    }
    for text in ["a", "1", "\"\"", "\"a b\"", "\"${a}\"", "\"${\"a\"}\""] {
        assert!(parse_expression(&source(text)).unwrap().unquoted().is_none(), "{text}");
    }
}

#[test]
fn a_template_file_has_no_escapes_and_may_be_a_lone_value() {
    for (template, native) in
        [("\"a\\n\" ${b}\n", r#""\"a\\n\" ${b}\n""#), ("${[a]}", "[a]"), ("", "\"\"")]
    {
        let expected = parse_expression(&source(native)).unwrap();
        assert_eq!(shape(&parse_template(&source(template)).unwrap()), shape(&expected));
    }
}
