//! The `git::` prefix that forces how a source is fetched.

/// Splits `git::rest` into `git` and `rest`.
pub fn split_method(source: &str) -> (Option<&str>, &str) {
    match source.split_once("::") {
        Some((method, rest)) if method.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
            (Some(method), rest)
        }
        _ => (None, source),
    }
}
