//! Calling a function that a plugin defines.

use super::installed::{Plugin, blocking, invalid_schema};
use super::rpc::Method;
use super::rpc::messages::{Call, Called};
use super::values::schema::parse_type;
use super::values::wire;
use crate::diagnostic::Diagnostic;
use crate::eval::ProviderCall;
use crate::value::Value;

pub fn call(plugin: &Plugin, call: &ProviderCall) -> Result<Value, Diagnostic> {
    let ProviderCall { name, arguments, span, .. } = *call;
    let (address, invalid) = (&plugin.launch.address, |it| invalid_schema(&plugin.launch, &it));
    let function = plugin.catalog.function(name).map_err(invalid)?.ok_or_else(|| {
        Diagnostic::error(format!("the provider {address} has no function `{name}`"))
            .suggest(name, plugin.catalog.schema.functions.iter().map(|it| &it.name))
    })?;
    let (given, fixed) = (arguments.len(), function.parameters.len());
    if given < fixed || given > fixed && function.variadic.is_none() {
        let amount = if given < fixed { "few" } else { "many" };
        let error = Diagnostic::error(format!("too {amount} arguments for `{name}`"));
        return Err(error.label(span, format!("{given} given, and it takes {fixed}")));
    }
    let wrong = |position: usize, why: &str| {
        let place = arguments.get(position).map_or(span, |(_, place)| place);
        Diagnostic::error(format!("invalid argument for `{name}`")).label(place, why)
    };
    let parameters = function.parameters.iter().chain(function.variadic.iter().cycle());
    let mut encoded = vec![];
    for (position, ((value, _), parameter)) in arguments.iter().zip(parameters).enumerate() {
        if value.is_null() && !parameter.allows_null {
            return Err(wrong(position, &format!("`{}` must not be null", parameter.name)));
        }
        let ty = parse_type(&parameter.ty).map_err(invalid)?;
        let value = value.convert(&ty).map_err(|why| wrong(position, &why.to_string()))?;
        encoded.push(wire::encode(&value, &ty));
    }
    let returns = parse_type(&function.returns.ty).map_err(invalid)?;
    let is_sensitive = arguments.iter().any(|(it, _)| it.contains_sensitive());
    if arguments.iter().any(|(it, _)| it.contains_unknown()) {
        return Ok(Value::unknown_of(returns).sensitive_if(is_sensitive));
    }
    let request = Call { name: name.to_owned(), arguments: encoded };
    let reply: Called =
        blocking(async { plugin.any_process().await?.call(Method::CallFunction, &request).await })?;
    let failed = |why: &str| Diagnostic::error(format!("`{name}` failed")).label(span, why);
    match reply.error {
        Some(_) if is_sensitive => {
            Err(failed("the reason is not shown, as it could reveal a sensitive value"))
        }
        Some(error) => Err(match error.argument.and_then(|it| it.try_into().ok()) {
            Some(position) => wrong(position, &error.text),
            None => failed(&error.text),
        }),
        None => match wire::decode(&reply.result, &returns) {
            Ok(result) => Ok(result.sensitive_if(is_sensitive)),
            Err(error) => Err(failed(&format!("the result is invalid: {error}"))),
        },
    }
}
