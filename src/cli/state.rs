use std::time::Duration;

use clap::{Args, Subcommand};
use itertools::Itertools;

use super::applying::apply_and_unlock;
use super::flags::{Variables, address};
use super::{Exit, Session, options};
use crate::config::Address;
use crate::config::duration;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;
use crate::engine::{Goal, ListedMember, Options, Run, Selection};
use crate::report::{self, ObjectFormat};
use crate::state::LockTimes;

/// Read the stack from the cluster, or forget its members
#[derive(Args)]
pub struct State {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the address of each member
    List {
        /// Only those at or under these addresses
        #[arg(value_parser = address)]
        addresses: Vec<Address>,
        #[command(flatten)]
        variables: Variables,
    },
    /// Print a member's live object, with its secrets masked
    Show {
        #[arg(value_parser = address)]
        address: Address,
        #[command(flatten)]
        variables: Variables,
    },
    /// Take members out of the stack, and leave them in the cluster
    Rm {
        #[arg(required = true, value_parser = address)]
        addresses: Vec<Address>,
        /// Only show what would be forgotten
        #[arg(long)]
        dry_run: bool,
        /// How long to wait for another run of the same stack
        #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "0s")]
        lock_timeout: Duration,
        #[command(flatten)]
        variables: Variables,
    },
}

impl State {
    pub(super) async fn run(self, session: &Session) -> Outcome<Exit> {
        let (Command::List { variables, .. }
        | Command::Show { variables, .. }
        | Command::Rm { variables, .. }) = &self.command;
        let project = session.read_leniently(variables)?;
        let options = options::for_reading(session, &project)?;
        let stack = options.stack.name.clone();
        let text = match self.command {
            Command::List { addresses, .. } => {
                let members = members(&mut session.lenient_run(&project, options), &stack).await?;
                let listed = if addresses.is_empty() {
                    members.iter().collect()
                } else {
                    members_at(&members, &addresses)?
                };
                listed.iter().map(|member| member.subject() + "\n").collect()
            }
            Command::Show { address, .. } => {
                let members = members(&mut session.lenient_run(&project, options), &stack).await?;
                let no_object = |member: &ListedMember| {
                    Diagnostic::error(format!("{} has no object in the cluster", member.subject()))
                };
                let objects: Vec<_> = members_at(&members, &[address])?
                    .into_iter()
                    .map(|it| it.object().ok_or_else(|| no_object(it)))
                    .try_collect()?;
                report::objects(&objects, ObjectFormat::Yaml)
            }
            Command::Rm { addresses, dry_run, lock_timeout, .. } => {
                let selection = Selection { targets: addresses.clone(), excludes: vec![] };
                let lock = LockTimes { patience: lock_timeout, ..options.lock };
                let mut run = session.lenient_run(&project, Options { selection, lock, ..options });
                members_at(&members(&mut run, &stack).await?, &addresses)?;
                return if dry_run {
                    run.plan(Goal::Forget).await.map(|_| Exit::Success)
                } else {
                    apply_and_unlock(run, Goal::Forget, async |_| Ok(())).await
                };
            }
        };
        session.reporter.verbatim(&text);
        Ok(Exit::Success)
    }
}

pub(super) async fn members(run: &mut Run<'_>, stack: &str) -> Outcome<Vec<ListedMember>> {
    let missing = || {
        Diagnostic::error(format!("stack `{stack}` is not in this cluster"))
            .hint("apply it first, or name another with --stack")
    };
    Ok(run.members().await?.ok_or_else(missing)?)
}

/// The members under `addresses`, each of which must match at least one.
fn members_at<'a>(
    members: &'a [ListedMember],
    addresses: &[Address],
) -> Result<Vec<&'a ListedMember>, Diagnostic> {
    let covers = |address: &Address, member: &ListedMember| {
        member.address.as_ref().is_some_and(|own| address.covers(own))
    };
    if let Some(address) =
        addresses.iter().find(|address| !members.iter().any(|member| covers(address, member)))
    {
        let error = Diagnostic::error(format!("the stack has no member at {address}"));
        return Err(error.suggest(&address.to_string(), members.iter().map(ListedMember::subject)));
    }
    Ok(members
        .iter()
        .filter(|member| addresses.iter().any(|address| covers(address, member)))
        .collect())
}
