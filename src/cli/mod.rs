//! Arguments, prompts, signals and exit codes. Each command has a file.

mod apply;
mod console;
mod convert;
mod flags;
mod fmt;
mod graph;
mod init;
mod input;
mod output;
mod plan;
mod prompt;
mod render;
mod session;
mod spelling;
mod state;
mod status;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use flags::Globals;
use session::Session;

use crate::diagnostic::Diagnostic;
use crate::engine::Goal;
use crate::report::Reporter;
use crate::resource::Outcome;

/// Expressions are parsed and evaluated by recursion, within limits that this much stack holds.
const STACK_BYTES: usize = 64 << 20;

/// Apply Terraform-style HCL to Kubernetes, with no state file.
///
/// Every flag also works with one dash, as in Terraform: -auto-approve, -var 'a=b', -chdir=dir.
#[derive(Parser)]
#[command(name = "hullform", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Subcommand)]
enum Command {
    Plan(plan::Plan),
    /// Make the cluster match the configuration, and wait until it is ready
    Apply(apply::Apply),
    /// Delete all of the stack's objects, and its record
    Destroy(apply::Apply),
    Output(output::Output),
    Status(status::Status),
    State(state::State),
    Validate(validate::Validate),
    Render(render::Render),
    Fmt(fmt::Fmt),
    Convert(convert::Convert),
    Console(console::Console),
    Graph(graph::Graph),
    Init(init::Init),
}

/// How a command ends when nothing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Success,
    /// For `--detailed-exitcode`.
    Changes,
    /// For `fmt --check`, with Terraform's code.
    Unformatted,
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_on_this_thread);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

/// The one place where errors become exit codes. Bad usage is 1 as well, since 2 means "changes".
fn run_on_this_thread() -> ExitCode {
    let Cli { command, globals } =
        match Cli::try_parse_from(spelling::normalize(std::env::args_os(), Cli::command())) {
            Ok(cli) => cli,
            Err(usage) => {
                drop(usage.print());
                return if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
            }
        };
    let reporter = Reporter::new(globals.no_color, globals.verbose);
    let outcome = Session::start(globals, reporter.clone())
        .and_then(|session| block_on(command.run(&session)));
    reporter.close(outcome.as_ref().err().map_or(&[], |errors| errors));
    match outcome {
        Ok(Exit::Success) => ExitCode::SUCCESS,
        Ok(Exit::Changes) => ExitCode::from(2),
        Ok(Exit::Unformatted) => ExitCode::from(3),
        Err(_) => ExitCode::FAILURE,
    }
}

/// The walk stays on this thread. Workers serve connections, watches and the lock's renewal.
fn block_on(command: impl Future<Output = Outcome<Exit>>) -> Outcome<Exit> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(|error| Diagnostic::error(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(command);
    // An interrupted prompt is still reading.
    runtime.shutdown_background();
    outcome
}

impl Command {
    async fn run(self, session: &Session) -> Outcome<Exit> {
        match self {
            Self::Plan(command) => command.run(session).await,
            Self::Apply(command) => command.run(session, Goal::Converge).await,
            Self::Destroy(command) => command.run(session, Goal::Destroy).await,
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
