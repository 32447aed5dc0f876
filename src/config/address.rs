//! Addresses as Terraform writes them: `module.app["web"].kubernetes_service.this[0]`.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source};
use crate::syntax::{self, Expr, ExprKind, Step, literal};
use crate::value::Value;

/// An instance key, from `count` or `for_each`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    None,
    Index(usize),
    Name(String),
    /// Stands for the instances of a `count` or `for_each` that is not known yet.
    Unknown,
}

/// The address of a module or a resource: a list of block names, such as `module.app`, each with an
/// instance key. It is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(Arc<[(String, Key)]>);

impl Address {
    pub(super) fn child(&self, name: &str, key: Key) -> Self {
        Self(self.0.iter().cloned().chain([(name.to_owned(), key)]).collect())
    }

    pub(super) fn join(&self, inner: &Self) -> Self {
        Self(self.0.iter().chain(inner.parts()).cloned().collect())
    }

    /// Reads an address from an expression. A key that is not a literal becomes `Key::Unknown`.
    pub(super) fn from_expr(expr: &Expr) -> Result<Self, Diagnostic> {
        let unquoted = expr.unquoted();
        Self::read(unquoted.as_ref().unwrap_or(expr), Key::written)
            .ok_or_else(|| not_an_address().at(&expr.span))
    }

    /// Parses what `Display` wrote. A stack holds thousands, so only unusual ones go to the full
    /// parser.
    pub(super) fn from_stored(text: &str) -> Option<Self> {
        Self::from_plain(text).or_else(|| text.parse().ok())
    }

    fn from_plain(mut rest: &str) -> Option<Self> {
        let mut parts = vec![];
        loop {
            let second = rest.find('.')? + 1;
            let end = rest[second..].find(['.', '[']).map_or(rest.len(), |it| second + it);
            let (name, after) = rest.split_at(end);
            let (key, after) = if let Some(quoted) = after.strip_prefix("[\"") {
                let (key, after) = quoted.split_once("\"]")?;
                (Key::Name((!key.contains(['\\', '"', '{'])).then_some(key)?.to_owned()), after)
            } else if let Some(number) = after.strip_prefix('[') {
                let (index, after) = number.split_once(']')?;
                (Key::Index(index.parse().ok()?), after)
            } else {
                (Key::None, after)
            };
            if !name.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it)) {
                return None;
            }
            parts.push((name.to_owned(), key));
            if after.is_empty() {
                return Some(Self(parts.into()));
            }
            rest = after.strip_prefix('.').filter(|_| name.starts_with("module."))?;
        }
    }

    /// Reads an address. `key_of` evaluates each expression in brackets.
    pub(super) fn read(expr: &Expr, mut key_of: impl FnMut(&Expr) -> Key) -> Option<Self> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let mut parts: Vec<(String, Key)> = vec![];
        let mut words = vec![reference.root.text.as_str()];
        for step in &reference.steps {
            match (step, parts.last_mut()) {
                (Step::Attribute(name), last)
                    if last.as_ref().is_none_or(|(name, _)| name.starts_with("module.")) =>
                {
                    words.push(&name.text);
                }
                (Step::Index(key), Some((_, slot @ Key::None))) if words.is_empty() => {
                    *slot = key_of(key)
                }
                (Step::Splat(_, rest), Some((_, slot @ Key::None))) if rest.is_empty() => {
                    *slot = Key::Unknown
                }
                _ => return None,
            }
            let length = if matches!(words.first(), Some(&("data" | "ephemeral"))) { 3 } else { 2 };
            if words.len() == length {
                parts.push((std::mem::take(&mut words).join("."), Key::None));
            }
        }
        words.is_empty().then_some(Self(parts.into()))
    }

    /// Whether `other` is this address, one of its instances, or inside it.
    pub fn covers(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len()
            && self.0.iter().zip(other.parts()).all(|((name, key), (other_name, other_key))| {
                name == other_name && (matches!(key, Key::None | Key::Unknown) || key == other_key)
            })
    }

    /// The address relative to its own module.
    pub fn local(&self) -> Self {
        Self(self.0.last().cloned().into_iter().collect())
    }

    pub(super) fn parts(&self) -> &[(String, Key)] {
        &self.0
    }

    pub(super) fn with_key(&self, position: usize, key: Key) -> Self {
        let mut parts = self.0.to_vec();
        parts[position].1 = key;
        Self(parts.into())
    }

    /// The address that ends with the part at `last`, which gets `key`.
    pub(super) fn up_to(&self, last: usize, key: Key) -> Self {
        let mut parts = self.0[..=last].to_vec();
        parts[last].1 = key;
        Self(parts.into())
    }

    pub(super) fn has_own_key(&self) -> bool {
        self.0.last().is_some_and(|(_, key)| *key != Key::None)
    }

    /// Splits the address into the module, the block's name, and its key as JSON.
    pub fn split(&self) -> (Self, &str, serde_json::Value) {
        let Some(((name, key), outer)) = self.0.split_last() else { return Default::default() };
        let key = match key {
            Key::Index(index) => (*index).into(),
            Key::Name(name) => name.as_str().into(),
            Key::None | Key::Unknown => serde_json::Value::Null,
        };
        (Self(outer.into()), name, key)
    }

    /// The type of the resource that it names.
    pub fn resource_type(&self) -> &str {
        self.0.last().and_then(|(name, _)| name.split('.').next()).unwrap_or_default()
    }

    /// The address without its instance keys.
    pub fn block(&self) -> Self {
        Self(self.0.iter().map(|(name, _)| (name.clone(), Key::None)).collect())
    }

    pub fn is_placeholder(&self) -> bool {
        self.0.iter().any(|(_, key)| *key == Key::Unknown)
    }

    /// The address after a `moved` block, if the block applies. With no key on either side it moves
    /// every instance; otherwise only the one that it names.
    pub fn moved(&self, from: &Self, to: &Self) -> Option<Self> {
        let ((name, key), outer) = from.0.split_last()?;
        let ((own_name, own_key), inner) = self.0.strip_prefix(outer)?.split_first()?;
        let mut moved = to.0.to_vec();
        let (_, new_key) = moved.last_mut()?;
        if (key, &*new_key) == (&Key::None, &Key::None) {
            *new_key = own_key.clone();
        } else if key != own_key {
            return None;
        }
        moved.extend_from_slice(inner);
        (name == own_name).then(|| Self(moved.into()))
    }
}

impl Key {
    fn written(expr: &Expr) -> Self {
        let ExprKind::Literal(value) = &expr.kind else { return Self::Unknown };
        Self::of(value).unwrap_or(Self::Unknown)
    }

    /// The key for a string or a whole number; `None` for any other value.
    pub(super) fn of(value: &Value) -> Option<Self> {
        let index = value.as_number().and_then(|number| usize::try_from(number.to_i64()?).ok());
        let name = || value.as_str().map(|name| Self::Name(name.to_owned()));
        index.map(Self::Index).or_else(name)
    }
}

fn not_an_address() -> Diagnostic {
    Diagnostic::error("this is not the address of a resource or a module")
        .hint(r#"write it as in `kubernetes_service.web`, `module.app` or `module.app["a"].kubernetes_secret.key[0]`"#)
}

impl FromStr for Address {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let expr = syntax::parse_expression(&Source::new("<address>", text)).ok();
        expr.as_ref().and_then(|expr| Self::read(expr, Key::written)).ok_or_else(|| {
            let mut error = not_an_address();
            error.message = format!("`{text}` is not the address of a resource or a module");
            error
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (position, (name, key)) in self.0.iter().enumerate() {
            write!(f, "{}{name}", if position == 0 { "" } else { "." })?;
            match key {
                Key::None => {}
                Key::Index(index) => write!(f, "[{index}]")?,
                Key::Name(name) => write!(f, "[{}]", literal(name))?,
                Key::Unknown => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        text.parse().unwrap()
    }

    #[test]
    fn an_address_reads_back_as_it_prints() {
        for text in ["a.b", "data.a.b[3]", r#"module.m["x \"$${y}"].module.n.a.b["k"]"#] {
            assert_eq!(address(text).to_string(), text);
        }
        for text in ["a", "a.b.c", "a[0].b", "a.b[0][1]", "module.m.a", "a.b.c.d", "1 + 2"] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_stored_address_reads_as_the_parser_reads_it() {
        let keyed = [r#"a.b["x.y[0]"]"#, r#"a.b["x\"].y"]"#, r#"module.m["$${y}"].a.b[10]"#];
        let others = ["a.b", "module.m", "data.a.b[3]", "a.b[*]", "a", "a.b.c", "a.b c", "a[0].b"];
        for text in keyed.into_iter().chain(others) {
            assert_eq!(Address::from_stored(text), text.parse().ok(), "{text}");
        }
    }

    #[test]
    fn a_block_covers_its_instances() {
        let instance = address(r#"module.m[1].a.b["k"]"#);
        for (text, covers) in
            [("module.m", true), ("module.m.a.b", true), ("module.m[0]", false), ("a.b", false)]
        {
            assert_eq!(address(text).covers(&instance), covers, "{text}");
        }
    }

    #[test]
    fn a_move_takes_the_instances_that_it_names() {
        let moved =
            |it, from, to| address(it).moved(&address(from), &address(to)).map(|it| it.to_string());
        assert_eq!(moved("a.b[2]", "a.b", "module.m.a.c").as_deref(), Some("module.m.a.c[2]"));
        assert_eq!(
            moved("module.m.a.b", "module.m", "module.m[0]").as_deref(),
            Some("module.m[0].a.b")
        );
        assert_eq!(moved("a.b[0]", "a.b", "a.b[0]"), None);
        assert_eq!(moved("a.bc", "a.b", "a.d"), None);
    }
}
