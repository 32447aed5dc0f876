//! The Secrets with the content of each successful revision. Each is a section that is written once.

use futures::future::try_join_all;

use super::home::{Home, STORE_LABEL};
use super::parent::Parent;
use super::sections::{Section, Slot};
use crate::cluster::{Api, Detail};
use crate::diagnostic::Diagnostic;
use crate::object::JsonExt;
use crate::state::RevisionContent;

const PREFIX: &str = "revision";

fn name(number: u64) -> String {
    format!("{PREFIX}{number}")
}

pub async fn read(home: &Home, number: u64) -> Result<Option<RevisionContent>, Diagnostic> {
    let copy = Section { home, name: &name(number) }.read(Slot::A).await?;
    Ok(copy.map(|(_, content)| content))
}

pub async fn write(home: &Home, number: u64, content: &RevisionContent) -> Result<(), Diagnostic> {
    Section { home, name: &name(number) }.write(None, number, content).await.map(drop)
}

pub async fn delete(home: &Home, number: u64) -> Result<(), Diagnostic> {
    Section { home, name: &name(number) }.clear(Slot::A).await
}

/// Those that a lost record has left behind are found only by someone who may list Secrets.
pub async fn delete_all(home: &Home) -> Result<(), Diagnostic> {
    let (api, stack) = (&Api::secrets(), &home.name);
    let selector = format!("{STORE_LABEL}={}", stack.id());
    match home.cluster.list(api, Some(&stack.home), &selector, Detail::Metadata).await {
        Ok(secrets) => {
            let start = format!("hullform.state.{}.{PREFIX}", stack.name);
            let ours =
                secrets.iter().filter(|it| it.name().is_some_and(|it| it.starts_with(&start)));
            try_join_all(ours.map(|secret| home.delete(api, secret))).await?;
        }
        Err(error) if error.is_forbidden() => {
            let record = Parent::read(home).await?.and_then(|parent| parent.record());
            let revisions = record.iter().flat_map(|record| &record.history.revisions);
            try_join_all(revisions.map(|revision| delete(home, revision.number))).await?;
        }
        Err(error) => return Err(error.while_trying_to("list the stack's revisions")),
    }
    Ok(())
}
