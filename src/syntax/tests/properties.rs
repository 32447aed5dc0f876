//! Seeded random tests: nothing panics, and formatting loses nothing.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::syntax::excerpt::Excerpt;
use crate::syntax::scan::Scanner;
use crate::syntax::token::{Kind, Token};

#[rustfmt::skip]
const SOUP: &[&str] = &[
    "a", "é", "for", "in", "if", "else", "endif", "endfor", "true", "1", "0x1", "1.5", "e3", " ", "\t",
    "\n", "\r\n", "\r", "=", ":", "::", ",", ".", "...", "=>", "?", "!", "-", "*", "/", "<", "&&",
    "{", "}", "[", "]", "(", ")", "\"", "\"a\"", "\\", "\\u00", "$", "%", "${", "%{", "~", "~}",
    "<<E\n", "<<-E\n", "\nE\n", "# c\n", "/* c */", "/*", "\u{feff}", "\nlocals {", "<<<<<<<",
];

/// `□` stands for an expression, `·` for a place where a line may break, and ` ` for any blank.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "[·□·,·□·]", "(·□·)", "f (·□·...·)", "{·a = □\n\"b\" : □ ,·(c) = □ }", "(□\t·-·□)", "□ && □",
    "! □", "- □", "□ ? □ : □", "x [·□·] . 0 . y", "x . * . y [ * ]", "\"${·□·}\"", "\"a ${~·□·~}\"",
    "\"%{ if\t□·}b%{ endif }\"", "[·for\tk , v\tin\t□·:·□\tif\t□·]", "{·for\tv\tin\t□ : □·=>·□·}",
    "(<<-E\n\t${·□·}\n\tE\n)",
];
const LAYOUTS: &[&str] = &[
    "a = □\nlong_name = \"${·□·}\" # c\n",
    "b\tc { d = □ }\n\ne {\n f = □ // c\n}",
    "a = □ , g.h = □",
];
const BLANKS: &[&str] = &["", "", " ", "  \t", " /* c */"];
const BREAKS: &[&str] = &["", "", " ", "\n", "\r\n\n", " # c\n"];

/// Fills in one of `forms`.
fn filled(forms: &'static [&str], expression: BoxedStrategy<String>) -> BoxedStrategy<String> {
    let fill = |(form, mut expressions, mut gaps): (&str, Vec<String>, Vec<Index>)| {
        let fill_one = |character| match character {
            '□' => expressions.pop().unwrap(),
            ' ' => (*gaps.pop().unwrap().get(BLANKS)).into(),
            '·' => (*gaps.pop().unwrap().get(BREAKS)).into(),
            other => String::from(other),
        };
        form.chars().map(fill_one).collect()
    };
    (select(forms), vec(expression, 3), vec(any::<Index>(), 16)).prop_map(fill).boxed()
}

fn valid_file() -> BoxedStrategy<String> {
    let leaf = select(&["1", "é", "\"# $${s}\"", "null", "{}"][..]).prop_map(String::from).boxed();
    let shallow = prop_oneof![leaf.clone(), filled(FORMS, leaf)].boxed();
    filled(LAYOUTS, filled(FORMS, shallow))
}

fn mutated(file: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (file, vec((any::<Index>(), 0..3_usize, select(SOUP)), 1..3)).prop_map(|(mut text, edits)| {
        for (place, removed, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + removed), inserted);
        }
        text
    })
}

fn comments(text: &str) -> Vec<String> {
    fn collect(token: &Token) -> Vec<String> {
        let own = (token.kind == Kind::Comment).then(|| token.text.into());
        own.into_iter().chain(token.inner.iter().flat_map(collect)).collect()
    }
    let source = source(text);
    let excerpt = Excerpt::whole(&source);
    Scanner::new(&excerpt).keeping_comments().code().unwrap().iter().flat_map(collect).collect()
}

fn assert_formats_faithfully(text: &str) {
    let once = format(&source(text)).unwrap_or_else(|errors| panic!("{}", show(&errors)));
    let (before, after) = (parsed(text), parsed(&once));
    assert_eq!(shape(&after.body), shape(&before.body), "{once}");
    assert_eq!(after.old_syntax.is_some(), before.old_syntax.is_some(), "{once}");
    assert_eq!(comments(&once), comments(text));
    assert_eq!(format(&source(&once)).unwrap(), once);
}

/// Every parser gives a tree, or errors that each have a place.
fn assert_survives(text: &str) {
    let source = source(text);
    let native = parse(&source).err();
    if native.is_none() {
        assert_formats_faithfully(text);
    }
    let json = [parse_json(&source).err(), parse_json_values(&source).err()];
    let parts = [parse_expression(&source).err(), parse_template(&source).err()];
    for errors in [native].into_iter().chain(json).chain(parts).flatten() {
        assert!(!errors.is_empty() && errors.iter().all(|error| !error.labels.is_empty()));
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(500)
    })]

    #[test]
    fn random_bytes(mark in select(vec![&b""[..], b"\xff\xfe"]), bytes in vec(any::<u8>(), 0..40)) {
        let text = decode(&[mark, &bytes].concat());
        assert_survives(&text.unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()));
    }

    #[test]
    fn token_soup(words in vec(select(SOUP), 0..12)) {
        let soup = words.concat();
        for frame in ["□", "a = □", "a = {□}", "a = \"□\"", "a = <<-E\n□\nE\n", "{\"locals\":{\"a\":\"□\"}}"] {
            assert_survives(&frame.replace('□', &soup));
        }
    }

    #[test]
    fn mutated_files(native in mutated(valid_file()), json in mutated(Just(data("values.tf.json")))) {
        assert_survives(&native);
        assert_survives(&json);
    }

    #[test]
    fn formatting_is_idempotent_and_keeps_meaning_and_comments(text in valid_file()) {
        assert_formats_faithfully(&text);
    }
}
