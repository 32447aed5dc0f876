//! The functions of Terraform's built-in provider, which write and read values as HCL.

use itertools::Itertools;

use super::argument::{Text, mapping};
use super::call_site::CallSite;
use super::error::{FunctionError, FunctionResult, bad_argument};
use super::signature::{Function, function};
use crate::diagnostic::{Diagnostics, Source};
use crate::eval::failure::all;
use crate::eval::limits::TEMPLATE_NESTING;
use crate::eval::{EmptyScope, Evaluator, Frame};
use crate::syntax;
use crate::value::{Data, Value, quoted};

pub fn functions() -> Vec<Function> {
    vec![
        function("provider::terraform::encode_expr(value)", |value: Value| {
            let line = laid_out(format!("x = {}", expression(&value)))?;
            Ok(line["x = ".len()..].to_owned())
        }),
        function("provider::terraform::encode_tfvars(values)", encode),
        function("provider::terraform::decode_tfvars(string)", decode),
    ]
}

fn encode(values: Value) -> FunctionResult<String> {
    let lines = mapping(&values, 0)?.iter().map(|(name, value)| match is_name(name) {
        true => Ok(format!("{name} = {}\n", expression(value))),
        false => Err(bad_argument(0, format!("{} cannot be the name of a variable", quoted(name)))),
    });
    laid_out(lines.collect::<FunctionResult<_>>()?)
}

fn decode(site: &CallSite, text: Text) -> FunctionResult {
    let source = Source::new("<tfvars>", syntax::without_byte_order_mark(&text));
    let body = syntax::parse(&source).map_err(in_text)?.body;
    if !body.blocks.is_empty() {
        return Err(bad_argument(0, "a file of values holds no blocks"));
    }
    let evaluator = Evaluator { scope: &EmptyScope, ..site.frame.evaluator };
    let frame = Frame { evaluator, binding: None, ..*site.frame };
    let values = frame.budget.spend(TEMPLATE_NESTING, site.span, || {
        all(body.attributes.iter().map(|it| Ok((&it.name.text, frame.evaluate(&it.value)?))))
    });
    values.map(Value::object).map_err(FunctionError::Template)
}

fn in_text(errors: Diagnostics) -> FunctionError {
    FunctionError::Template(errors.into())
}

fn laid_out(text: String) -> FunctionResult<String> {
    syntax::format(&Source::new("<encoded>", text)).map_err(in_text)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
        && text.chars().all(|letter| letter == '-' || unicode_ident::is_xid_continue(letter))
}

/// A sequence takes one line, and a mapping one for each key.
fn expression(value: &Value) -> String {
    match (value.data(), value.elements(), value.attributes()) {
        (Data::String(text), ..) => syntax::literal(text),
        (_, Some(elements), _) => format!("[{}]", elements.iter().map(expression).format(", ")),
        (.., Some(pairs)) if pairs.is_empty() => "{}".to_owned(),
        (.., Some(pairs)) => {
            let lines = pairs.iter().map(|(key, value)| {
                // Without quotes, `for` would begin a loop.
                let key =
                    if is_name(key) && key != "for" { key.clone() } else { syntax::literal(key) };
                format!("{key} = {}\n", expression(value))
            });
            format!("{{\n{}}}", lines.format(""))
        }
        (Data::Null(_), ..) => "null".to_owned(),
        _ => value.to_string(),
    }
}
