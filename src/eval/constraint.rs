//! Type constraints, with the defaults of their optional attributes.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::constant;
use super::failure::all;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::environment::Environment;
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::{ConversionError, Type, Value};

const KEYWORDS: [&str; 9] =
    ["any", "bool", "number", "string", "list", "set", "map", "tuple", "object"];

/// The `Value::size` from which a conversion is worth remembering.
const LARGE: usize = 1024;

/// A type constraint, with the defaults of its optional attributes.
#[derive(Clone, Debug)]
pub struct Constraint {
    ty: Type,
    /// The nested constraints, in the order of `Type::members`.
    members: Vec<Constraint>,
    /// The default of an optional attribute, used when it is absent or null.
    default: Option<Value>,
    /// The last large value, and what became of it. Each instance of a module is often given the
    /// same map.
    last: RefCell<Option<(Value, Value)>>,
}

type Parsed<T = Constraint> = Result<T, Diagnostics>;

impl Constraint {
    pub fn any() -> Self {
        Self::new(Type::Any, vec![])
    }

    /// Parses a type constraint, including a bare `list` or `map` and Terraform 0.11's quoted
    /// names.
    pub fn parse(environment: &Environment, expr: &Expr) -> Parsed {
        let quoted = if let ExprKind::Literal(value) = &expr.kind { value.as_str() } else { None };
        match quoted.or(keyword(expr)) {
            Some("list") => Ok(Self::collection(Type::list, Self::any())),
            Some("map") => Ok(Self::collection(Type::map, Self::any())),
            Some("string") => Ok(Self::new(Type::String, vec![])),
            _ => parse(environment, expr),
        }
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// Fills in the defaults, then converts.
    pub fn apply(&self, value: &Value) -> Result<Value, ConversionError> {
        self.fit(value).map_err(|(_, error)| error)
    }

    /// An error comes with the value that has its defaults.
    fn fit(&self, value: &Value) -> Result<Value, (Value, ConversionError)> {
        if let Some((_, result)) = self.last.borrow().as_ref().filter(|it| it.0.is_clone_of(value))
        {
            return Ok(result.clone());
        }
        let filled = self.filled(value);
        let result = filled.convert(&self.ty).map_err(|error| (filled, error))?;
        if value.size() >= LARGE {
            self.last.replace(Some((value.clone(), result.clone())));
        }
        Ok(result)
    }

    /// `filled` for a part of a value. A large part may be the same as in the last value.
    fn filled_part(&self, part: &Value) -> Value {
        match part.size() {
            ..LARGE => self.filled(part),
            _ => self.fit(part).unwrap_or_else(|(filled, _)| filled),
        }
    }

    fn new(ty: Type, members: Vec<Constraint>) -> Self {
        Self { ty, members, default: None, last: RefCell::default() }
    }

    fn collection(kind: fn(Type) -> Type, element: Constraint) -> Self {
        Self::new(kind(element.ty.clone()), vec![element])
    }

    fn has_optional_parts(&self) -> bool {
        self.members.iter().any(|member| member.default.is_some() || member.has_optional_parts())
    }

    fn filled(&self, value: &Value) -> Value {
        let may_have_large_parts = matches!(self.ty, Type::Object(_)) && value.size() >= LARGE;
        let filled = match (&self.ty, value.elements(), value.attributes()) {
            _ if !self.has_optional_parts() && !may_have_large_parts => return value.clone(),
            // Their own types may lack the optional attributes.
            _ if value.is_unknown() => Value::unknown(),
            _ if value.is_null() => Value::null(),
            (ty, Some(elements), _) if ty.is_sequence() => {
                let pairs = self.members.iter().cycle().zip(elements);
                Value::tuple(pairs.map(|(member, element)| member.filled(element)))
            }
            (Type::Map(_), _, Some(pairs)) => {
                let pairs = self.members.iter().cycle().zip(pairs);
                Value::object(pairs.map(|(member, (key, value))| (key, member.filled(value))))
            }
            (Type::Object(types), _, Some(given)) => {
                Value::object(types.keys().zip(&self.members).filter_map(|(name, member)| {
                    let value = match (given.get(name), &member.default) {
                        (Some(value), Some(default)) if value.is_null() && !default.is_null() => {
                            default.clone()
                        }
                        (Some(value), _) => member.filled_part(value),
                        (None, default) => default.clone()?,
                    };
                    Some((name, value))
                }))
            }
            _ => return value.clone(),
        };
        filled.sensitive_if(value.is_sensitive())
    }
}

fn keyword(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Reference(reference) if reference.steps.is_empty() => Some(&reference.root.text),
        _ => None,
    }
}

fn invalid(expr: &Expr, why: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid type").label(&expr.span, why)
}

fn parse(environment: &Environment, expr: &Expr) -> Parsed {
    let ty = match (&expr.kind, keyword(expr)) {
        (ExprKind::Call(call), _) => return constructor(environment, call, expr),
        (_, Some("any")) => Type::Any,
        (_, Some("bool")) => Type::Bool,
        (_, Some("number")) => Type::Number,
        (_, Some("string")) => Type::String,
        (_, Some(name)) if KEYWORDS.contains(&name) => {
            return Err(invalid(expr, format!("say what it holds: `{name}(...)`")).into());
        }
        (_, name) => {
            let error = invalid(expr, "a type such as `string` or `list(number)` is required");
            return Err(error.suggest(name.unwrap_or_default(), KEYWORDS).into());
        }
    };
    Ok(Constraint::new(ty, vec![]))
}

fn constructor(environment: &Environment, call: &Call, whole: &Expr) -> Parsed {
    let name = &*call.name.text;
    let why = match (name, &call.arguments[..]) {
        ("list", [element]) => {
            return Ok(Constraint::collection(Type::list, parse(environment, element)?));
        }
        ("set", [element]) => {
            return Ok(Constraint::collection(Type::set, parse(environment, element)?));
        }
        ("map", [element]) => {
            return Ok(Constraint::collection(Type::map, parse(environment, element)?));
        }
        ("tuple", [Expr { kind: ExprKind::Tuple(elements), .. }]) => {
            let members = all(elements.iter().map(|element| Ok(parse(environment, element)?)))?;
            let types = members.iter().map(|member| member.ty.clone()).collect();
            return Ok(Constraint::new(Type::Tuple(types), members));
        }
        ("object", [Expr { kind: ExprKind::Object(pairs), .. }]) => {
            return object(environment, pairs);
        }
        ("list" | "set" | "map", _) => "it takes one type, that of its elements",
        ("tuple", _) => "it takes a list of types: `tuple([string, number])`",
        ("object", _) => "it takes names and types: `object({ name = string })`",
        ("optional", _) => "`optional` is only for the attributes of an object",
        _ => "only `list`, `set`, `map`, `tuple` and `object` take an argument",
    };
    Err(invalid(whole, why).suggest(name, KEYWORDS).into())
}

fn object(environment: &Environment, pairs: &[(Expr, Expr)]) -> Parsed {
    let mut members = BTreeMap::new();
    all(pairs.iter().map(|(key, ty)| {
        let name = if let ExprKind::Literal(value) = &key.kind { value.as_str() } else { None };
        let name = name.ok_or_else(|| invalid(key, "an attribute name is required"))?;
        match members.insert(name, attribute(environment, ty)?) {
            Some(_) => Err(invalid(key, "this attribute is declared twice").into()),
            None => Ok(()),
        }
    }))?;
    let ty = Type::object(members.iter().map(|(name, member)| (*name, member.ty.clone())));
    Ok(Constraint::new(ty, members.into_values().collect()))
}

fn attribute(environment: &Environment, expr: &Expr) -> Parsed {
    let (ty, default) = match &expr.kind {
        ExprKind::Call(call) if call.name.text == "optional" => match &call.arguments[..] {
            [ty] => (ty, None),
            [ty, default] => (ty, Some(default)),
            _ => return Err(invalid(expr, "`optional` takes a type, and maybe a default").into()),
        },
        _ => return parse(environment, expr),
    };
    let constraint = parse(environment, ty)?;
    let default = match default {
        None => Value::null_of(constraint.ty.clone()),
        Some(default) => constraint.apply(&constant(environment, default)?).map_err(|error| {
            Diagnostic::error("the default does not fit its type")
                .label(&default.span, error.to_string())
        })?,
    };
    Ok(Constraint { default: Some(default), ..constraint })
}
