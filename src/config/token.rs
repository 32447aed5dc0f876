//! Old modules read a ServiceAccount's `default_secret_name`, but Kubernetes no longer creates that
//! Secret. This adds a resource block for it to the module.

use super::Findings;
use super::blocks::{Mode, Reader, Repetition, ResourceBlock};
use super::module::{Item, Kind, Module};
use crate::diagnostic::{Diagnostic, Source};
use crate::environment::Environment;
use crate::syntax::{self, Expr};
use crate::value::{Type, Value};

const ATTRIBUTE: &str = "default_secret_name";

pub fn add_secrets(environment: &Environment, module: &mut Module, findings: &mut Findings) {
    let first = module.items.len();
    let wanted: Vec<_> = module.items.iter().filter_map(token_secret_block).collect();
    for (text, provider_key, warning) in wanted {
        let file = findings.diagnostics.take(syntax::parse(&Source::new("<default token>", text)));
        for block in file.into_iter().flat_map(|file| file.body.blocks) {
            let ([ty, name], header) = (&block.labels.clone()[..], block.header()) else {
                continue;
            };
            let mut secret = ResourceBlock::read(
                Mode::Managed,
                ty.clone(),
                header.clone(),
                Reader::new(environment, block, findings),
            );
            secret.provider.key.clone_from(&provider_key);
            let address = format!("{}.{}", ty.text, name.text);
            findings.diagnostics.push(
                warning
                    .clone()
                    .note(format!("the stack now holds one, {address}, whose token never expires")),
            );
            findings.diagnostics.take(module.declare(
                address,
                &header,
                Kind::Resource(secret.into()),
            ));
        }
    }
    module.link(first, &mut findings.diagnostics);
}

fn token_secret_block(
    Item { name, kind, .. }: &Item,
) -> Option<(String, Option<Expr>, Diagnostic)> {
    let Kind::Resource(account) = kind else { return None };
    let read_at = account
        .uses
        .token
        .as_ref()
        .filter(|_| account.type_name.text.contains("service_account"))?;
    let (repetition, instance) = match account.repetition {
        Repetition::Single => (String::new(), name.clone()),
        Repetition::Enabled(_) => {
            (format!("lifecycle {{ enabled = {name} != null }}"), name.clone())
        }
        Repetition::Count(_) => (format!("count = length({name})"), format!("{name}[count.index]")),
        Repetition::ForEach(_) => (format!("for_each = {name}"), "each.value".to_owned()),
    };
    let (label, provider) =
        (name.replace("kubernetes_", "").replace('.', "_"), &account.provider.name.text);
    let text = format!(
        r#"resource "kubernetes_secret_v1" "{label}_token" {{
  {repetition}
  provider = {provider}
  type     = "kubernetes.io/service-account-token"
  metadata {{
    name        = {instance}.{ATTRIBUTE}
    namespace   = {instance}.metadata[0].namespace
    annotations = {{ "kubernetes.io/service-account.name" = {instance}.metadata[0].name }}
  }}
}}
"#
    );
    let warning = Diagnostic::warning("Kubernetes no longer gives a ServiceAccount a token Secret")
        .at(read_at)
        .hint(
            "a pod gets its account's token with no Secret; for anything else, write that \
             Secret's block yourself",
        );
    Some((text, account.provider.key.clone(), warning))
}

/// Sets `default_secret_name` in a ServiceAccount's value.
pub fn with_secret_name(account: Value) -> Value {
    let Some(attributes) =
        account.attributes().filter(|attributes| attributes.contains_key(ATTRIBUTE))
    else {
        return account;
    };
    let name =
        attributes.get("metadata").and_then(|it| it.elements()?.first()?.attributes()?.get("name"));
    let secret = match name.and_then(|name| Some((name.as_str()?, name.is_sensitive()))) {
        Some((name, is_sensitive)) => {
            Value::from(format!("{name}-default-token")).sensitive_if(is_sensitive)
        }
        None => Value::unknown_of(Type::String),
    };
    Value::object(attributes.clone().into_iter().chain([(ATTRIBUTE.to_owned(), secret)]))
}
