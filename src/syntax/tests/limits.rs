//! Deep and long input, on the 2 MiB stack of a test.

use super::*;

/// What opens a level and what closes it, around the value `1`.
const NESTINGS: [(&str, &str); 14] = [
    ("[", "]"),
    ("(", ")"),
    ("f(", ")"),
    ("x[", "]"),
    ("{a = ", "}"),
    ("{for a in b : a => ", "}"),
    ("\"a${", "}\""),
    ("<<E\n${", "}\nE\n"),
    ("!", ""),
    ("a ? b : ", ""),
    ("1 + ", ""),
    ("", "[*]"),
    ("{a = 1 + 1 + 1 + -f(", ")}"),
    ("[{a = ", "}]"),
];

fn nest((opener, closer): (&str, &str), depth: usize, core: &str) -> String {
    format!("{}{core}{}", opener.repeat(depth), closer.repeat(depth))
}

fn assert_too_deep(text: &str) {
    assert_eq!(parse(&source(text)).unwrap_err()[0].message, "this is nested too deeply");
}

#[test]
fn nesting_is_taken_up_to_a_limit_and_then_refused() {
    for nesting in NESTINGS {
        let file = |depth| format!("a = {}\n", nest(nesting, depth, "1"));
        assert!(format(&source(&file(32))).is_ok(), "{nesting:?}");
        for depth in [49, 63, 99, 127, 255] {
            if format(&source(&file(depth))).is_err() {
                assert_too_deep(&file(depth));
            }
        }
        assert_too_deep(&file(10_000));
    }
    assert_too_deep(&nest(("a {\n", "}\n"), 10_000, ""));
    assert_too_deep(&format!("a = \"{}\"", nest(("%{if a}", "%{endif}"), 10_000, "")));
    assert_too_deep(&format!("a = {{ {} {{}} }}", "b ".repeat(10_000)));
    let json = parse_json(&source(&"[".repeat(10_000))).unwrap_err();
    assert_eq!(json[0].message, "this is nested too deeply");
}

/// The parser of hcl-rs starts on top of our own recursion, and this `for` is its costliest form.
#[test]
fn no_mix_of_nestings_overflows_the_stack() {
    for (brackets, levels) in [(0, 253), (8, 189), (16, 125), (24, 61), (31, 5)] {
        let costly = nest(("[for a in ", " : a]"), brackets, &nest(("!", ""), 99, "1"));
        assert_too_deep(&format!("a = \"{}${{{costly}}}\"", "%{for a in b}".repeat(levels)));
    }
}

#[test]
fn long_files_and_wide_values_have_no_limit() {
    let numbered = |line: fn(usize) -> String| (0..10_000).map(line).join("\n");
    let blocks = parsed(&numbered(|n| format!("resource \"a\" \"b{n}\" {{ c = d.e }}")));
    assert_eq!(blocks.body.blocks.len(), 10_000);
    let object = parsed(&format!("a = {{{}}}", numbered(|n| format!("b{n} = {n}"))));
    let value = &object.body.attributes[0].value.kind;
    assert!(matches!(value, ExprKind::Object(entries) if entries.len() == 10_000));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for line in ["a\n", "resource \"a\" \"b\" {\n", "locals { a = <<E\n"] {
        let errors = parse(&source(&line.repeat(300))).unwrap_err();
        assert_eq!(errors.len(), 100);
        assert_eq!(errors[99].notes, ["no more than 100 syntax errors of a file are shown"]);
    }
}

#[test]
fn a_number_too_large_to_hold_is_an_error() {
    for number in ["1e999999999999", "1e-999999999", "0x10000000000000000"] {
        assert_eq!(parse_expression(&source(number)).unwrap_err()[0].labels[0].span.text(), number);
    }
}
