//! Keeps the credentials in a source out of messages.

use std::ops::Range;

use url::Url;

use super::method::split_method;
use crate::diagnostic::{Diagnostic, Source, Span};

/// The value of any other parameter may be a token or a signature.
const PUBLIC_PARAMETERS: [&str; 5] = ["ref", "depth", "archive", "checksum", "terraform-get"];

/// A source, which need not be valid, without its login and its secret parameters.
pub fn source(text: &str) -> String {
    let mut shown = text.to_owned();
    for range in secrets(text).into_iter().rev() {
        if text[range.end..].starts_with('@') {
            shown.replace_range(range.start..=range.end, "");
        } else {
            shown.replace_range(range, "***");
        }
    }
    shown
}

pub fn url(url: &Url) -> String {
    source(url.as_str())
}

/// Another program's message, with the credentials removed from each URL.
pub fn message(text: &str) -> String {
    let words = text.split_inclusive([' ', '\n', '\'', '"']);
    words.map(|word| if word.contains("://") { source(word) } else { word.into() }).collect()
}

/// The URL with no login. The user of an ssh URL is no secret, and stays.
pub fn anonymous(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL with no host, which has no login either.
    _ = url.set_password(None);
    if url.scheme().starts_with("http") {
        _ = url.set_username("");
    }
    url
}

/// Masks the credentials in the source lines that an error quotes.
pub fn places(mut error: Diagnostic, written: &Span) -> Diagnostic {
    let file = written.source();
    let start = written.range().start + usize::from(written.text().starts_with('"'));
    let mut text = file.text.clone();
    for range in secrets(written.text().trim_matches('"')) {
        text.replace_range(start + range.start..start + range.end, &"*".repeat(range.len()));
    }
    let masked = Source::new(&file.name, text);
    for label in error.labels.iter_mut().filter(|label| label.span.source().name == file.name) {
        label.span = Span::new(&masked, label.span.range());
    }
    error
}

/// The ranges of the credentials in `text`, in ascending order.
fn secrets(text: &str) -> Vec<Range<usize>> {
    let login = login(text);
    let after_login = login.as_ref().map_or(0, |login| login.end);
    let mut ranges = Vec::from_iter(login);
    let Some(mark) = text[after_login..].find('?') else { return ranges };
    let mut start = after_login + mark + 1;
    for parameter in text[start..].split('&') {
        match parameter.split_once('=') {
            Some((name, _)) if PUBLIC_PARAMETERS.contains(&name) => {}
            Some((name, _)) => ranges.push(start + name.len() + 1..start + parameter.len()),
            None if parameter.is_empty() => {}
            None => ranges.push(start..start + parameter.len()),
        }
        start += parameter.len() + 1;
    }
    ranges
}

/// The range of the login before `@`. Over HTTP, the user name is often a token.
fn login(text: &str) -> Option<Range<usize>> {
    let (_, url) = split_method(text);
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    // With a `/` in the password, the apparent host ends in something that is not a port.
    let is_cut = authority.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let length = authority.rfind('@').or_else(|| rest.rfind('@').filter(|_| is_cut))?;
    let start = text.len() - rest.len();
    (scheme.to_lowercase().contains("http") || rest[..length].contains(':'))
        .then_some(start..start + length)
}
