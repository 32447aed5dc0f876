//! The command line: arguments, prompts, signals and exit codes. This is the only user of clap.
//!
//! Each command has a file, and runs in a [`Session`], which gives the engine its providers. This
//! module must not know how any resource is planned or applied.

mod about;
mod apply;
mod applying;
mod backend_config;
mod console;
mod convert;
mod directory;
mod exit;
mod flags;
mod fmt;
mod graph;
mod history;
mod init;
mod input;
mod options;
mod output;
mod plan;
mod plugins;
mod prompt;
mod render;
mod rollback;
mod saved;
mod session;
mod show;
mod signals;
mod spelling;
mod stacks;
mod state;
mod status;
mod suggestions;
mod terraform_only;
mod validate;
mod watch;

use std::process::ExitCode;

use applying::Applying;
use clap::{CommandFactory, Parser, Subcommand};
use exit::Exit;
use flags::Globals;
use session::Session;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;
use crate::engine::Goal;
use crate::environment::Environment;
use crate::post_renderer::PostRenderer;
use crate::report::{Format, Layout, Reporter};

/// Expressions are parsed and evaluated recursively, within limits that fit this stack size.
const STACK_BYTES: usize = 64 << 20;

const EXAMPLES: &str = "Examples:
  hullform plan                     Show what would change
  hullform apply                    Change it, and wait until it is ready
  hullform plan --out prod.plan     Save the plan, to review it
  hullform apply prod.plan          Carry out exactly that
  hullform rollback                 Return to the last good revision
  hullform convert app.yaml         Turn YAML into HCL";

/// Apply Terraform-style HCL to Kubernetes, with no state file.
///
/// Every flag also works with one dash, as in Terraform: -auto-approve, -var 'a=b', -chdir=dir.
#[derive(Parser)]
#[command(name = "hullform", version, args_override_self = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Subcommand)]
enum Command {
    Plan(plan::Plan),
    Apply(apply::Apply),
    /// Delete all of the stack's objects, and its record
    #[command(after_help = "Examples:
  hullform destroy
  hullform destroy --stack review-42 --auto-approve   # needs no files")]
    Destroy(Applying),
    History(history::History),
    Rollback(rollback::Rollback),
    Show(show::Show),
    Output(output::Output),
    Status(status::Status),
    State(state::State),
    Stacks(stacks::Stacks),
    Validate(validate::Validate),
    Render(render::Render),
    Fmt(fmt::Fmt),
    Convert(convert::Convert),
    Console(console::Console),
    Graph(graph::Graph),
    #[command(alias = "get")]
    Init(init::Init),
    Completions(about::Completions),
    /// Print the manual page, for `man -l -`
    Man,
    Version(about::Version),
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_on_this_thread);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

/// The one place where errors become exit codes. Bad usage is 1 as well, since 2 means "changes".
fn run_on_this_thread() -> ExitCode {
    if let Some(code) = PostRenderer::serve() {
        return code;
    }
    // The session makes the run's own, once it has found its directory.
    let environment = Environment::new(".".into(), std::env::vars_os());
    let arguments = spelling::normalize(std::env::args_os(), Cli::command(), &environment);
    let Cli { command, globals } = match arguments
        .and_then(Cli::try_parse_from)
        .map_err(suggestions::without_unlikely_destroy)
    {
        Ok(cli) => cli,
        Err(usage) => {
            drop(usage.print());
            return if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    let reporter = Reporter::new(
        environment,
        (command.format(), command.layout()),
        globals.no_color,
        globals.verbose,
    );
    let outcome = Session::start(globals, reporter.clone()).and_then(|session| {
        block_on(async {
            let outcome = command.run(&session).await;
            session.close().await;
            outcome
        })
    });
    reporter.close(outcome.as_ref().err().map_or(&[], |errors| errors));
    match outcome {
        Ok(Exit::Success) => ExitCode::SUCCESS,
        Ok(Exit::Changes) => ExitCode::from(2),
        Ok(Exit::Unformatted) => ExitCode::from(3),
        Err(_) => ExitCode::FAILURE,
    }
}

/// Runs the command on this thread. One worker serves connections, watches and the lock's renewal;
/// more would only wake each other.
fn block_on(command: impl Future<Output = Outcome<Exit>>) -> Outcome<Exit> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let runtime = runtime.map_err(|error| Diagnostic::error(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(command);
    // An interrupted prompt may still be blocked on standard input.
    runtime.shutdown_background();
    outcome
}

impl Command {
    fn applying(&self) -> Option<&Applying> {
        match self {
            Self::Apply(apply::Apply { applying, .. })
            | Self::Rollback(rollback::Rollback { applying, .. })
            | Self::Destroy(applying) => Some(applying),
            _ => None,
        }
    }

    fn layout(&self) -> Layout {
        match self {
            Self::Plan(plan::Plan { showing, .. }) | Self::Show(show::Show { showing, .. }) => {
                showing.layout()
            }
            _ => self.applying().map(|it| it.showing.layout()).unwrap_or_default(),
        }
    }

    fn format(&self) -> Format {
        match self {
            _ if self.applying().is_some_and(|it| it.json) => Format::Events,
            Self::Plan(plan::Plan { json: true, .. }) => Format::Events,
            Self::Plan(plan::Plan { markdown: true, .. })
            | Self::Show(show::Show { markdown: true, .. }) => Format::Markdown,
            Self::Validate(validate::Validate { json: true, .. }) => Format::Validation,
            _ => Format::Text,
        }
    }

    async fn run(self, session: &Session) -> Outcome<Exit> {
        match self {
            Self::Plan(command) => command.run(session).await,
            Self::Apply(command) => command.run(session).await,
            Self::Destroy(command) => {
                command.run(session, Goal::Destroy, |_| command.auto_approve).await
            }
            Self::History(command) => command.run(session).await,
            Self::Rollback(command) => command.run(session).await,
            Self::Show(command) => command.run(session),
            Self::Stacks(command) => command.run(session).await,
            Self::Completions(command) => command.run(session, Cli::command()),
            Self::Man => about::manual(session, Cli::command()),
            Self::Version(command) => command.run(session),
            Self::Output(command) => command.run(session).await,
            Self::Status(command) => command.run(session).await,
            Self::State(command) => command.run(session).await,
            Self::Validate(command) => command.run(session),
            Self::Render(command) => command.run(session),
            Self::Fmt(command) => command.run(session),
            Self::Convert(command) => command.run(session),
            Self::Console(command) => command.run(session),
            Self::Graph(command) => command.run(session),
            Self::Init(command) => command.run(session),
        }
    }
}
