//! The flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgAction, ArgMatches, Args, FromArgMatches};
use itertools::Itertools;

use crate::config::{Address, Assignment, duration};
use crate::report::Layout;

#[derive(Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// Work in this directory
    #[arg(long, global = true, value_name = "DIR")]
    pub chdir: Option<PathBuf>,
    /// Use this kubeconfig, whatever the provider block says
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// Use this kubeconfig context, whatever the provider block says
    #[arg(long, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub context: Option<String>,
    /// The stack's name [default: the directory's name]
    #[arg(long, global = true, value_name = "NAME", env = "HULLFORM_STACK")]
    pub stack: Option<String>,
    /// The namespace that holds the stack's record [default: default]
    #[arg(long, global = true, value_name = "NAME", env = "HULLFORM_STACK_NAMESPACE")]
    pub stack_namespace: Option<String>,
    /// The workspace; each has a stack of its own
    #[arg(long, global = true, value_name = "NAME", env = "TF_WORKSPACE")]
    pub workspace: Option<String>,
    /// With false, never ask a question
    #[arg(long, global = true, value_name = "BOOL", env = "TF_INPUT", action = ArgAction::Set, default_value = "true")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = clap::builder::FalseyValueParser::new())]
    pub input: bool,
    /// Print no colours
    #[arg(long, global = true)]
    pub no_color: bool,
    /// Log each request to the cluster
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

/// What `plan`, `apply` and `destroy` have in common.
#[derive(Args)]
pub struct Planning {
    #[command(flatten)]
    pub variables: Variables,
    /// Work only on this resource or module, and on what it needs
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub target: Vec<Address>,
    /// Leave out this resource or module, and what needs it
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub exclude: Vec<Address>,
    /// Delete this resource's object and create it anew
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub replace: Vec<Address>,
    /// Move the objects and values that have a block here out of another stack
    #[arg(long, value_name = "[NAMESPACE/]STACK")]
    pub adopt_from: Option<String>,
    /// Take passwords, keys and other generated values from this Terraform state [default:
    /// terraform.tfstate, if it is there]
    #[arg(long, value_name = "FILE")]
    pub from_state: Option<PathBuf>,
    /// Confirm that the stack has moved to the present backend settings
    #[arg(long)]
    pub confirm_backend: bool,
    /// Have the server check even the objects that are unchanged
    #[arg(long)]
    pub verify: bool,
    /// Also remove the fields that people have added with kubectl
    #[arg(long)]
    pub revert_edits: bool,
    /// How many requests may be in flight at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PARALLELISM)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub parallelism: u16,
    /// How long to wait for an object whose block has no `timeouts` [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// How long to wait for another run of the same stack
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "0s")]
    pub lock_timeout: Duration,
    /// Terraform's choice of a state. It selects nothing here, so it is a reason to be careful.
    #[arg(long, hide = true)]
    pub state: Option<String>,
}

/// How much of a plan is printed.
#[derive(Args)]
pub struct Showing {
    /// Print a line for each resource, and no diffs
    #[arg(long)]
    summary: bool,
    /// Also print the schemas of new CRDs, and long unchanged lines in full
    #[arg(long, conflicts_with = "summary")]
    unfold: bool,
}

impl Showing {
    pub fn layout(&self) -> Layout {
        match self {
            Self { summary: true, .. } => Layout::Summary,
            Self { unfold: true, .. } => Layout::Unfolded,
            _ => Layout::Folded,
        }
    }
}

pub const DEFAULT_PARALLELISM: u16 = 16;

pub fn address(text: &str) -> Result<Address, String> {
    text.parse().map_err(|error: crate::diagnostic::Diagnostic| error.hints.concat())
}

/// `--var` and `--var-file`, in the order in which they were written.
#[derive(Default)]
pub struct Variables(pub Vec<Assignment>);

#[derive(Args)]
struct VariableFlags {
    /// Give a variable a value
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    var: Vec<Assignment>,
    /// Read variables' values from a .tfvars file
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
}

fn assignment(text: &str) -> Result<Assignment, &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("it needs an `=` between the name and the value")?;
    Ok(Assignment::Text { name: name.trim().to_owned(), value: value.to_owned() })
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let VariableFlags { var, var_file } = VariableFlags::from_arg_matches(matches)?;
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let all = positions("var")
            .zip(var)
            .chain(positions("var_file").zip(var_file.into_iter().map(Assignment::File)));
        Ok(Self(
            all.sorted_by_key(|(position, _)| *position)
                .map(|(_, assignment)| assignment)
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Args for Variables {
    fn augment_args(command: clap::Command) -> clap::Command {
        VariableFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        VariableFlags::augment_args_for_update(command)
    }
}
