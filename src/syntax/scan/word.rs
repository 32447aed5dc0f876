//! The tokens that enclose nothing: names, numbers, symbols, comments and line breaks.

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::syntax::token::Kind;

/// A symbol comes before any that is its prefix.
const SYMBOLS: [&str; 22] = [
    "==", "=>", "=", "...", ".", ",", "::", ":", "?", "!=", "!", "<=", "<", ">=", ">", "&&", "||",
    "+", "-", "*", "/", "%",
];

/// The kind and the length of the word that `text` starts with.
pub fn measure(text: &str, follows_dot: bool) -> Option<(Kind, usize)> {
    Some(match text.as_bytes() {
        [b'\n', ..] => (Kind::Newline, 1),
        [b'\r', b'\n', ..] => (Kind::Newline, 2),
        // A lone CR ends it too, or a file saved with those would be one comment, and so empty.
        [b'#', ..] | [b'/', b'/', ..] => {
            (Kind::Comment, run(text, |it| !matches!(it, '\r' | '\n')))
        }
        [b'/', b'*', ..] => (Kind::Comment, text[2..].find("*/")? + 4),
        [b'0'..=b'9', ..] if follows_dot => step(text),
        [b'0'..=b'9', ..] => (Kind::Number, number(text)),
        _ if text.starts_with(starts_name) => (Kind::Name, name(text)),
        _ => (Kind::Symbol, SYMBOLS.iter().find(|symbol| text.starts_with(**symbol))?.len()),
    })
}

fn starts_name(character: char) -> bool {
    character == '_' || is_xid_start(character)
}

pub fn name(text: &str) -> usize {
    run(text, |character| character == '-' || is_xid_continue(character))
}

/// The `0` of `a.0.1`, which is no fraction, or a 0.11 name such as the `3scale` of `var.3scale`.
fn step(text: &str) -> (Kind, usize) {
    let index = digits(text);
    if text[index..].starts_with(starts_name) {
        (Kind::Name, name(text))
    } else {
        (Kind::Number, index)
    }
}

fn number(text: &str) -> usize {
    if let [b'0', b'x' | b'X', digit, ..] = text.as_bytes()
        && digit.is_ascii_hexdigit()
    {
        return 2 + run(&text[2..], |digit| digit.is_ascii_hexdigit());
    }
    let past = |start: usize, prefixes: &[&str]| {
        let part = prefixes.iter().find_map(|prefix| {
            let count = digits(text[start..].strip_prefix(prefix)?);
            (count > 0).then_some(prefix.len() + count)
        });
        start + part.unwrap_or(0)
    };
    past(past(digits(text), &["."]), &["e", "E", "e+", "E+", "e-", "E-", ".e", ".E"])
}

fn digits(text: &str) -> usize {
    run(text, |digit| digit.is_ascii_digit())
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(belongs).len()
}
