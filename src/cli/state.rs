use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use itertools::Itertools;

use super::applying::apply_and_unlock;
use super::flags::{DEFAULT_PARALLELISM, Variables, address};
use super::session::Project;
use super::{Exit, Session, options};
use crate::config::{Address, Findings, duration};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::engine::{Goal, ListedMember, Options, Run, Selection};
use crate::report::{self, ObjectFormat};
use crate::state::LockTimes;

/// Some backends refuse a state that a newer Terraform than their own has written.
const OLDEST_READER: &str = "1.0.0";

/// Read the stack from the cluster, export it, or forget its members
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
    /// Print the stack as a Terraform state, with all its secrets
    Pull {
        #[command(flatten)]
        variables: Variables,
    },
    /// Take members out of the stack, and leave them in the cluster
    Rm(Rm),
}

#[derive(Args)]
struct Rm {
    #[arg(required_unless_present = "all", value_parser = address)]
    addresses: Vec<Address>,
    /// Forget every member
    #[arg(id = "all", long, conflicts_with = "addresses")]
    _all: bool,
    /// Give their fields to this field manager [default: that of the block's own provider, or kubectl]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    field_manager: Option<String>,
    /// Only show what would be forgotten
    #[arg(long)]
    dry_run: bool,
    /// How long to wait for another run of the same stack
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "0s")]
    lock_timeout: Duration,
    #[command(flatten)]
    variables: Variables,
}

impl State {
    pub(super) async fn run(self, session: &Session) -> Outcome<Exit> {
        let text = match self.command {
            Command::List { addresses, variables } => {
                let members = read_members(session, &session.read_leniently(&variables)?).await?;
                let listed = match addresses.is_empty() {
                    true => members.iter().collect(),
                    false => members_at(&members, &addresses)?,
                };
                listed.iter().map(|member| member.subject() + "\n").collect()
            }
            Command::Show { address, variables } => {
                let members = read_members(session, &session.read_leniently(&variables)?).await?;
                let no_object = |member: &ListedMember| {
                    Diagnostic::error(format!("{} has no object in the cluster", member.subject()))
                };
                let objects: Vec<_> = members_at(&members, &[address])?
                    .into_iter()
                    .map(|it| it.object().ok_or_else(|| no_object(it)))
                    .try_collect()?;
                report::objects(&objects, ObjectFormat::Yaml)
            }
            Command::Pull { variables } => pull(session, &variables).await?,
            Command::Rm(command) => return command.run(session).await,
        };
        session.reporter.verbatim(&text);
        Ok(Exit::Success)
    }
}

impl Rm {
    async fn run(self, session: &Session) -> Outcome<Exit> {
        let project = session.read_leniently(&self.variables)?;
        let members = read_members(session, &project).await?;
        members_at(&members, &self.addresses)?;
        let options = options::for_reading(session, &project)?;
        let options = Options {
            selection: Selection { targets: self.addresses, excludes: vec![] },
            lock: LockTimes { patience: self.lock_timeout, ..options.lock },
            next_manager: self.field_manager,
            ..options
        };
        let mut run = session.lenient_run(&project, options);
        match self.dry_run {
            true => run.plan(Goal::Forget).await.map(|_| Exit::Success),
            false => apply_and_unlock(run, Goal::Forget, async |_| Ok(())).await,
        }
    }
}

async fn read_members(session: &Session, project: &Project) -> Outcome<Vec<ListedMember>> {
    let options = options::for_reading(session, project)?;
    let stack = options.stack.name.clone();
    members(&mut session.lenient_run(project, options), &stack).await
}

/// It needs the files, since Terraform compares its state with arguments that no object holds.
async fn pull(session: &Session, variables: &Variables) -> Outcome<String> {
    let mut findings = Findings::default();
    let project = session.load(variables, &mut findings);
    let options = || options::for_reading(session, &project);
    let mut run = session.run(&project, findings, DEFAULT_PARALLELISM, options).await?;
    let mut state = run.export().await?.ok_or(no_such_stack(&options()?.stack.name))?;
    state["terraform_version"] = OLDEST_READER.into();
    let warning = Diagnostic::warning("this state holds the stack's secrets in plain text");
    session.reporter.diagnostic(&warning.hint("keep it out of version control and logs"));
    Ok(format!("{state:#}\n"))
}

pub(super) fn no_such_stack(name: &str) -> Diagnostic {
    Diagnostic::error(format!("stack `{name}` is not in this cluster"))
        .hint("apply it first, or name another with --stack")
}

pub(super) async fn members(run: &mut Run<'_>, stack: &str) -> Outcome<Vec<ListedMember>> {
    Ok(run.members().await?.ok_or_else(|| no_such_stack(stack))?)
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
