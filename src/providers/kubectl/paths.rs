//! The kubectl provider's paths, in which dots both separate keys and occur in them.

use crate::manifest::parse_path;
use crate::object::{Json, JsonExt, Path, Segment};

/// The fields that a path names. `body` decides where a key ends.
pub fn resolve(text: &str, body: &Json) -> Vec<Path> {
    let text = &as_sent(text.trim(), body);
    let found = outermost(body, &|words| words.starts_with(&text.split('.').collect::<Vec<_>>()));
    if !found.is_empty() {
        return found;
    }
    // Another writer may add the field.
    let words: Vec<_> = text.split('.').collect();
    let map = words.iter().position(|word| ["annotations", "labels", "data"].contains(word));
    let path = match map.map(|at| words.split_at(at + 1)) {
        Some((map, key @ [_, ..])) => parse_path(&map.join(".")).map(|it| it.join(&*key.join("."))),
        _ => parse_path(text),
    };
    path.into_iter().collect()
}

/// The same for a pattern, in which `*` is one key and `**` any number of them.
pub fn resolve_pattern(text: &str, body: &Json) -> Vec<Path> {
    if !text.contains('*') {
        return resolve(text, body);
    }
    let text = as_sent(text.trim(), body);
    let pattern: Vec<_> = text.split('.').collect();
    let mut found = Path::leaves(body);
    found.retain(|leaf| {
        let keys: Vec<_> = leaf.iter().map(word).collect();
        begins_with(&keys, &pattern)
    });
    found
}

fn begins_with(keys: &[String], pattern: &[&str]) -> bool {
    match (pattern, keys) {
        ([], _) => true,
        (["**", rest @ ..], _) => (0..=keys.len()).any(|from| begins_with(&keys[from..], rest)),
        (["*", rest @ ..], [_, after @ ..]) => begins_with(after, rest),
        (_, [key, after @ ..]) => {
            let words: Vec<_> = key.split('.').collect();
            pattern.strip_prefix(&words[..]).is_some_and(|rest| begins_with(after, rest))
        }
        (_, []) => false,
    }
}

/// A Secret's `stringData` is sent as `data`.
fn as_sent(text: &str, body: &Json) -> String {
    match text.strip_prefix("stringData").filter(|_| body.is_kind("Secret")) {
        Some(rest) => format!("data{rest}"),
        None => text.to_owned(),
    }
}

fn word(segment: &Segment) -> String {
    match segment {
        Segment::Key(key) => key.clone(),
        Segment::Index(index) => index.to_string(),
    }
}

/// The outermost fields whose path passes `test`, when it is cut at every dot.
fn outermost(body: &Json, test: &dyn Fn(&[&str]) -> bool) -> Vec<Path> {
    let passes = |path: &Path| {
        let keys: Vec<_> = path.iter().map(word).collect();
        test(&keys.iter().flat_map(|key| key.split('.')).collect::<Vec<_>>())
    };
    let shortest =
        |leaf: Path| (1..=leaf.len()).map(|end| leaf[..end].iter().cloned().collect()).find(passes);
    let mut found: Vec<_> = Path::leaves(body).into_iter().filter_map(shortest).collect();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_body_decides_where_a_key_ends() {
        let body = json!({"spec": {
            "config": {"a.b/c": {"d": 1}, "80": "x"},
            "parts": [{"env": [{"name": "A", "value": "1"}], "password": "2"}],
        }});
        for (text, expected) in [
            ("spec.config.a.b/c", "spec.config[a.b/c]"),
            ("spec.config.a.b/c.d", "spec.config[a.b/c].d"),
            ("spec.config.80", "spec.config.80"),
            ("spec.parts.0.env", "spec.parts[0].env"),
            ("spec.replicas", "spec.replicas"),
            ("spec.metadata.labels.a.b/c", "spec.metadata.labels[a.b/c]"),
            ("spec.parts.*.env.*.value", "spec.parts[0].env[0].value"),
            ("**.password", "spec.parts[0].password"),
            ("*.config.a.b/c", "spec.config[a.b/c].d"),
        ] {
            assert_eq!(resolve_pattern(text, &body).iter().join(" "), expected, "{text}");
        }
    }
}
