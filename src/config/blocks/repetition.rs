//! `count`, `for_each` and OpenTofu's `enabled`.

use super::Reader;
use crate::config::address::Key;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::eval::{Evaluator, references};
use crate::syntax::{Expr, Reference};
use crate::value::{Data, Type, Value};

const MAX_INSTANCES: usize = 100_000;

/// A block's `count`, `for_each` or `enabled`.
pub enum Repetition {
    Single,
    Count(Expr),
    ForEach(Expr),
    /// One instance with no key, or none.
    Enabled(Expr),
}

/// One instance's key, and what `count.index` or `each.value` is in it.
#[derive(Clone)]
pub struct Each {
    pub key: Key,
    pub value: Value,
}

impl Each {
    pub fn single() -> Self {
        Self { key: Key::None, value: Value::null() }
    }

    pub fn unknown() -> Self {
        Self { key: Key::Unknown, value: Value::unknown() }
    }
}

impl Repetition {
    /// `enabled` is that of the block's `lifecycle`.
    pub fn read(reader: &mut Reader, enabled: Option<Expr>) -> Self {
        let forms = [
            ("count", reader.optional("count"), Self::Count as fn(Expr) -> Self),
            ("for_each", reader.optional("for_each"), Self::ForEach),
            ("enabled", enabled, Self::Enabled),
        ];
        let written = forms.into_iter().filter_map(|(name, expr, form)| Some((name, expr?, form)));
        let last = written.reduce(|(one, first, _), (other, second, form)| {
            let error =
                Diagnostic::error(format!("a block takes `{one}` or `{other}`, but not both"));
            reader.report(error.at(&first.span).at(&second.span));
            (other, second, form)
        });
        last.map_or(Self::Single, |(_, expr, form)| form(expr))
    }

    pub fn references(&self) -> Vec<&Reference> {
        match self {
            Self::Single => vec![],
            Self::Count(expr) | Self::ForEach(expr) | Self::Enabled(expr) => references(expr),
        }
    }

    /// Evaluates the instance keys. An unknown `count` or `for_each` yields one placeholder
    /// instance.
    pub fn expand(&self, evaluator: Evaluator) -> Result<Vec<Each>, Diagnostics> {
        let (expr, read): (_, fn(&Value) -> _) = match self {
            Self::Single => return Ok(vec![Each::single()]),
            Self::Count(expr) => (expr, count),
            Self::ForEach(expr) => (expr, for_each),
            Self::Enabled(expr) => (expr, enabled),
        };
        Ok(read(&evaluator.expr(expr)?).map_err(|error| error.at(&expr.span))?)
    }

    /// The value of a reference to the whole block: one instance, a tuple, an object or null.
    pub fn aggregate<'a>(&self, instances: impl Iterator<Item = (&'a Key, Value)>) -> Value {
        let (mut listed, mut named) = (vec![], vec![]);
        for (key, value) in instances {
            match key {
                Key::None => return value,
                Key::Unknown => return Value::unknown(),
                Key::Index(_) => listed.push(value),
                Key::Name(name) => named.push((name, value)),
            }
        }
        match self {
            Self::Count(_) => Value::tuple(listed),
            Self::Enabled(_) => Value::null(),
            _ => Value::object(named),
        }
    }
}

fn enabled(value: &Value) -> Result<Vec<Each>, Diagnostic> {
    match value.convert(&Type::Bool).ok().filter(|it| !it.is_null()).map(|it| it.as_bool()) {
        _ if value.is_sensitive() => Err(Diagnostic::error("`enabled` may not be sensitive")
            .hint("if it is no secret whether the block exists, use `nonsensitive(...)`")),
        Some(Some(is_enabled)) => Ok(Vec::from_iter(is_enabled.then(Each::single))),
        Some(None) => Ok(vec![Each::unknown()]),
        None => Err(Diagnostic::error(format!(
            "`enabled` must be true or false, not {}",
            value.described()
        ))),
    }
}

fn count(value: &Value) -> Result<Vec<Each>, Diagnostic> {
    if value.is_unknown() {
        return Ok(vec![Each::unknown()]);
    }
    let number = || value.convert(&Type::Number).ok()?.as_number()?.to_i64();
    // Terraform 0.11 counts true as one.
    match value.as_bool().map(i64::from).or_else(number).map(usize::try_from) {
        Some(Ok(count @ ..=MAX_INSTANCES)) => Ok((0..count)
            .zip(0..)
            .map(|(index, value)| Each { key: Key::Index(index), value: value.into() })
            .collect()),
        Some(Ok(_)) => {
            Err(Diagnostic::error(format!("`count` is above the limit of {MAX_INSTANCES}")))
        }
        _ => Err(Diagnostic::error("`count` must be a whole number, zero or more")),
    }
}

pub fn for_each(value: &Value) -> Result<Vec<Each>, Diagnostic> {
    let each =
        |name: &str, value: &Value| Each { key: Key::Name(name.to_owned()), value: value.clone() };
    let invalid = |found: &str| {
        Diagnostic::error(format!("`for_each` takes a map or a set of strings, not {found}"))
    };
    let has_secret_keys =
        value.is_sensitive() || matches!(value.data(), Data::Set(..)) && value.contains_sensitive();
    match value.data() {
        _ if has_secret_keys => Err(Diagnostic::error(
            "`for_each` may not be sensitive, since its keys are shown in addresses",
        )
        .hint(
            "if the keys are no secret, use `nonsensitive(toset(keys(...)))` and look the values \
             up",
        )),
        Data::Unknown(_) => Ok(vec![Each::unknown()]),
        Data::Set(..) if value.contains_unknown() => Ok(vec![Each::unknown()]),
        Data::Map(_, pairs) | Data::Object(pairs) => {
            Ok(pairs.iter().map(|(key, value)| each(key, value)).collect())
        }
        Data::Set(_, members) => (members.iter())
            .map(|member| match member.as_str() {
                Some(name) => Ok(each(name, member)),
                None => Err(invalid(&format!("a set that holds {}", member.described()))),
            })
            .collect(),
        Data::List(..) | Data::Tuple(_) => Err(invalid("a list").hint("wrap it in `toset(...)`")),
        _ => Err(invalid(&value.described())),
    }
}
