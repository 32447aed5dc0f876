//! Undoes the escapes and encodings in a text, to find secrets in it.
//!
//! A template can wrap a secret in other text and encode that repeatedly, so no list of the
//! secret's encodings could be complete.

use std::sync::LazyLock;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

const MAX_DECODINGS: usize = 4;
/// An ordinary word can decode to anything shorter by chance.
const MIN_DECODED_LENGTH: usize = 4;

/// `text` itself, and the results of up to `MAX_DECODINGS` decodings of it.
pub fn decoded_forms(text: &str) -> HashSet<String> {
    let (mut all, mut last) = (HashSet::from_iter([text.to_owned()]), vec![text.to_owned()]);
    for _ in 0..MAX_DECODINGS {
        let decoded = last.iter().flat_map(|text| decodings(text));
        last = decoded.filter(|text| !text.is_empty() && all.insert(text.clone())).collect();
    }
    all
}

/// Removes what quoting, folding, indenting and a change of case would alter.
pub fn normalized(text: &str) -> String {
    let kept = text.chars().filter(|it| !it.is_whitespace() && !"\\\"'+".contains(*it));
    kept.flat_map(char::to_lowercase).collect()
}

fn decodings(text: &str) -> [String; 6] {
    let joined: String = text.lines().map(str::trim).collect();
    // Base64 is often wrapped, but the next line may also be unrelated, so both readings are tried.
    let base64 = [text].into_iter().chain(Some(&*joined).filter(|joined| *joined != text));
    [
        without_backslashes(text),
        without_entities(text),
        percent_decode_str(text).decode_utf8_lossy().into_owned(),
        base64.map(|text| digit_runs(text, 6, 4, base64_digit)).collect(),
        digit_runs(text, 5, 8, base32_digit),
        digit_runs(text, 4, 2, |digit| digit.to_digit(16)),
    ]
}

fn replaced(pattern: &Option<Regex>, text: &str, meaning: fn(&str) -> Option<char>) -> String {
    let replace = |found: &Captures| meaning(&found[1]).map_or(found[0].to_owned(), String::from);
    pattern.as_ref().map_or_else(String::new, |it| it.replace_all(text, replace).into_owned())
}

fn code_point(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}

/// Decodes the escapes of JSON, YAML and Go.
fn without_backslashes(text: &str) -> String {
    static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"\\(x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[[:ascii:]])").ok()
    });
    if !text.contains('\\') {
        return String::new();
    }
    replaced(&ESCAPE, text, |escape| match escape {
        "n" => Some('\n'),
        "r" => Some('\r'),
        "t" => Some('\t'),
        _ if escape.len() == 1 => escape.chars().next(),
        _ => code_point(&escape[1..], 16),
    })
}

fn without_entities(text: &str) -> String {
    static ENTITY: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new("&(#?[[:alnum:]]{1,8});").ok());
    if !text.contains('&') {
        return String::new();
    }
    replaced(&ENTITY, text, |name| match name {
        "amp" => Some('&'),
        "apos" => Some('\''),
        "gt" => Some('>'),
        "lt" => Some('<'),
        "quot" => Some('"'),
        _ if let Some(digits) = name.strip_prefix("#x") => code_point(digits, 16),
        _ => code_point(name.strip_prefix('#')?, 10),
    })
}

/// The value of a digit in the standard or the URL-safe alphabet.
fn base64_digit(digit: char) -> Option<u32> {
    match digit {
        'A'..='Z' => Some(digit as u32 - 'A' as u32),
        'a'..='z' => Some(digit as u32 - 'a' as u32 + 26),
        '0'..='9' => Some(digit as u32 - '0' as u32 + 52),
        '+' | '-' => Some(62),
        '/' | '_' => Some(63),
        _ => None,
    }
}

fn base32_digit(digit: char) -> Option<u32> {
    match digit {
        'A'..='Z' => Some(digit as u32 - 'A' as u32),
        '2'..='7' => Some(digit as u32 - '2' as u32 + 26),
        _ => None,
    }
}

/// The readable parts of each run of digits of `bits` bits. The encoded text may begin and end
/// anywhere in a run, which a library's decoder refuses, so each start in a `group` is tried.
fn digit_runs(text: &str, bits: usize, group: usize, value: fn(char) -> Option<u32>) -> String {
    let runs = text.split(|digit| value(digit).is_none());
    let tails = runs.flat_map(|run| (0..group).filter_map(|start| run.get(start..)));
    let mut readable = String::new();
    for tail in tails.filter(|tail| tail.len() * bits >= MIN_DECODED_LENGTH * 8) {
        let (mut bytes, mut held, mut count) = (vec![], 0, 0);
        for digit in tail.chars().filter_map(value) {
            (held, count) = (held << bits | digit, count + bits);
            if count >= 8 {
                count -= 8;
                bytes.push((held >> count) as u8);
            }
        }
        let is_noise = |it: char| it.is_control() && !it.is_whitespace();
        let parts = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().split(is_noise));
        for part in parts.filter(|part| part.len() >= MIN_DECODED_LENGTH) {
            readable.extend([part, "\0"]);
        }
    }
    readable
}
