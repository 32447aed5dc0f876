//! Which implementation serves which type of block.

use std::collections::HashMap;

use itertools::Itertools;

use super::Resource;
use super::credential::Credential;
use super::leftover::Leftover;
use super::object::Object;
use super::patch::{Fields, Withdrawal};
use super::query::Lookup;
use crate::cluster::Cluster;
use crate::config::{Findings, Mode, ResourceBlock};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::manifest::{Patch, Query, Request};
use crate::object::Identity;
use crate::plan::Action;
use crate::schema::ResourceType;
use crate::stack::LiveMember;
use crate::value::Block;

const SERVED_PROVIDERS: &[&str] = &["kubernetes"];

#[derive(Clone, Default)]
pub struct Catalog {
    /// The types that go by a cluster's schema, and not by the embedded one.
    served: HashMap<&'static str, &'static ResourceType>,
}

impl Catalog {
    /// `None` after an error, or for a type that `unserved_types` reports.
    pub fn build(
        &self,
        block: &ResourceBlock,
        content: &Block,
        findings: &mut Findings,
    ) -> Option<Box<dyn Resource>> {
        let name = block.type_name.text.as_str();
        Some(match block.mode {
            Mode::Managed if let Some(ty) = ResourceType::named(name) => Box::new(Object::new(
                self.served.get(name).unwrap_or(&ty),
                block,
                content,
                findings,
            )?),
            _ if !is_served(block) => return None,
            Mode::Managed if Patch::type_names().any(|patch| patch == name) => {
                Box::new(Fields::new(block, content, findings)?)
            }
            Mode::Managed | Mode::Ephemeral => Box::new(Credential::new(block, content, findings)?),
            Mode::Data => Box::new(Lookup::new(block, content, findings)?),
        })
    }

    /// Takes the block's type from `cluster`, if that describes it.
    pub async fn learn(&mut self, block: &ResourceBlock, cluster: &Cluster) -> Option<()> {
        let ty = ResourceType::named(&block.type_name.text)
            .filter(|ty| !self.served.contains_key(ty.name))?;
        self.served.insert(ty.name, ty.as_served(&cluster.read(&ty.openapi_path()?).await.ok()?)?);
        Some(())
    }
}

/// A member on its way out of the stack. `action` is `Delete` or `Release`.
pub fn leftover(identity: &Identity, member: &LiveMember, action: Action) -> Box<dyn Resource> {
    match identity.part {
        Some(_) => {
            Box::new(Withdrawal { identity: identity.clone(), target: member.clone(), action })
        }
        None => Box::new(Leftover::new(identity.clone(), member.clone(), action)),
    }
}

fn type_names(mode: Mode) -> Box<dyn Iterator<Item = &'static str>> {
    match mode {
        Mode::Managed => Box::new(
            ResourceType::all()
                .map(|ty| ty.name)
                .chain(Patch::type_names())
                .chain(Request::type_names()),
        ),
        Mode::Data => Box::new(Query::type_names()),
        Mode::Ephemeral => Box::new(Request::ephemeral_type_names()),
    }
}

fn is_served(block: &ResourceBlock) -> bool {
    type_names(block.mode).any(|name| name == block.type_name.text)
}

fn provider_of(block: &ResourceBlock) -> &str {
    block.type_name.text.split('_').next().unwrap_or_default()
}

/// An error for each type that is misspelt, and one for all the blocks of other providers.
pub fn unserved_types(blocks: &[&ResourceBlock]) -> Diagnostics {
    let is_near = |provider: &str| {
        SERVED_PROVIDERS.iter().any(|served| strsim::damerau_levenshtein(provider, served) <= 2)
    };
    let unserved = blocks.iter().filter(|block| !is_served(block));
    let (misspelt, foreign): (Vec<_>, Vec<_>) =
        unserved.copied().partition(|block| is_near(provider_of(block)));
    misspelt.into_iter().map(unknown_type).chain(foreign_blocks(&foreign)).collect()
}

fn unknown_type(block: &ResourceBlock) -> Diagnostic {
    let name = &block.type_name.text;
    let (what, way_out) = match block.mode {
        Mode::Managed => ("resource type", "`kubernetes_manifest` serves any kind of object"),
        Mode::Data => ("data source", "`kubernetes_resource` reads any kind of object"),
        Mode::Ephemeral => {
            ("ephemeral resource", "only token requests and signing requests are ephemeral")
        }
    };
    let error = Diagnostic::error(format!("unknown {what} `{name}`"))
        .at(&block.type_name.span)
        .suggest(name, type_names(block.mode));
    if error.hints.is_empty() { error.hint(way_out) } else { error }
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
