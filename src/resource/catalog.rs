//! Which implementation serves which type of block.

use itertools::Itertools;

use super::Resource;
use super::object::Object;
use crate::config::{Findings, Mode, ResourceBlock};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::schema::ResourceType;
use crate::value::Block;

const SERVED_PROVIDERS: &[&str] = &["kubernetes"];

fn object_type(block: &ResourceBlock) -> Option<&'static ResourceType> {
    ResourceType::named(&block.type_name.text).filter(|_| block.mode == Mode::Managed)
}

/// `None` after an error, or for a type that `unserved_types` reports.
pub fn build(
    block: &ResourceBlock,
    content: &Block,
    findings: &mut Findings,
) -> Option<Box<dyn Resource>> {
    Some(Box::new(Object::new(object_type(block)?, block, content, findings)?))
}

fn provider_of(block: &ResourceBlock) -> &str {
    block.type_name.text.split('_').next().unwrap_or_default()
}

/// An error for each type that is misspelt, and one for all the blocks of other providers.
pub fn unserved_types(blocks: &[&ResourceBlock]) -> Diagnostics {
    let is_near = |provider: &str| {
        SERVED_PROVIDERS.iter().any(|served| strsim::damerau_levenshtein(provider, served) <= 2)
    };
    let unserved = blocks.iter().filter(|block| object_type(block).is_none());
    let (misspelt, foreign): (Vec<_>, Vec<_>) =
        unserved.copied().partition(|block| is_near(provider_of(block)));
    misspelt.into_iter().map(unknown_type).chain(foreign_blocks(&foreign)).collect()
}

fn unknown_type(block: &ResourceBlock) -> Diagnostic {
    let name = &block.type_name.text;
    let error =
        |what| Diagnostic::error(format!("unknown {what} `{name}`")).at(&block.type_name.span);
    match block.mode {
        Mode::Managed => match error("resource type")
            .suggest(name, ResourceType::all().map(|known| known.name))
        {
            error if error.hints.is_empty() => {
                error.hint("`kubernetes_manifest` serves any kind of object")
            }
            error => error,
        },
        Mode::Data => error("data source"),
        Mode::Ephemeral => error("ephemeral resource"),
    }
}

fn foreign_blocks(blocks: &[&ResourceBlock]) -> Option<Diagnostic> {
    let providers =
        blocks.iter().map(|block| format!("`{}`", provider_of(block))).unique().collect_vec();
    let plural = if providers.len() == 1 { "" } else { "s" };
    let error = Diagnostic::error(format!(
        "hullform does not serve the provider{plural} {}",
        providers.join(", ")
    ));
    let error = blocks.iter().fold(error, |error, block| error.at(&block.header));
    (!blocks.is_empty()).then(|| {
        error
            .hint("keep these blocks in a Terraform configuration of their own, and export what is needed as outputs")
            .hint("declare a `variable` here for each, and pass it in: --var \"NAME=$(terraform output -raw NAME)\"")
    })
}
