//! `local-exec`.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use crate::config::Provision;
use crate::diagnostic::{Diagnostic, Outcome, Severity};
use crate::manifest::Arguments;
use crate::plan::Command;
use crate::provider::{Context, Progress};
use crate::schema::plain_type;
use crate::state::Backend;
use crate::value::Block;

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["/bin/sh", "-c"] };

pub fn arguments(block: &Block) -> Outcome<Arguments> {
    Arguments::new(plain_type("provisioner", "local-exec").unwrap_or_default(), block)
}

pub fn commands(provisions: &[Provision]) -> Outcome<Vec<Command>> {
    let command = |Provision { block, continue_on_failure }: &Provision| {
        let arguments = arguments(block)?;
        let is_known = ["interpreter", "working_dir"]
            .iter()
            .all(|name| !arguments.get(name).contains_unknown());
        Ok(Command {
            text: arguments.text("command").filter(|_| is_known).map(str::to_owned),
            interpreter: arguments.texts("interpreter").into_iter().map(str::to_owned).collect(),
            directory: arguments.setting("working_dir").map(str::to_owned),
            environment: arguments
                .pairs("environment")
                .into_iter()
                .map(|(name, text)| (name.to_owned(), text.to_owned()))
                .collect(),
            is_sensitive: arguments.holds_secrets(),
            is_quiet: arguments.flag("quiet"),
            continue_on_failure: *continue_on_failure,
            header: block.span.clone(),
        })
    };
    provisions.iter().map(command).collect()
}

pub async fn run(backend: &dyn Backend, context: &Context, commands: &[Command]) -> Outcome {
    for command in commands {
        backend.confirm_locks().await?;
        let _busy = context.run.busy.read().await;
        let Err(why) = execute(context, command).await else { continue };
        let mut failure =
            Diagnostic::error(format!("the provisioner failed: {why}")).at(&command.header);
        if !command.continue_on_failure {
            return Err(failure.note("the next run tries it again").into());
        }
        failure.severity = Severity::Warning;
        context.warn(failure);
    }
    Ok(())
}

async fn execute(context: &Context, command: &Command) -> Result<(), String> {
    let text = command.text.as_deref().ok_or("its command is still unknown")?;
    let own: Vec<_> = command.interpreter.iter().map(String::as_str).collect();
    let (program, leading) = own.split_first().unwrap_or((&SHELL[0], &SHELL[1..]));
    let environment = &context.run.environment;
    let mut process = tokio::process::Command::from(environment.command(program));
    process.args(leading).arg(text).envs(command.environment.iter().cloned()).kill_on_drop(true);
    process
        .current_dir(environment.path(command.directory.as_deref().unwrap_or(".")))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    if !command.is_quiet {
        command
            .shown()
            .lines()
            .for_each(|line| (context.emit)(Progress::Output(format!("$ {line}"))));
    }
    let mut child = process.spawn().map_err(|error| format!("it cannot be started: {error}"))?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let mut relay = std::pin::pin!(async {
        tokio::join!(relay(context, command, stdout), relay(context, command, stderr))
    });
    let status = tokio::select! {
        status = child.wait() => {
            // What it left running in the background may keep the pipes open for ever.
            drop(tokio::time::timeout(std::time::Duration::from_millis(200), relay).await);
            status
        }
        _ = &mut relay => child.wait().await,
    };
    let status = status.map_err(|error| error.to_string())?;
    if status.success() { Ok(()) } else { Err(status.to_string()) }
}

async fn relay(context: &Context, command: &Command, stream: Option<impl AsyncRead + Unpin>) {
    let Some(mut lines) = stream.map(|stream| BufReader::new(stream).split(b'\n')) else { return };
    while let Ok(Some(line)) = lines.next_segment().await {
        if !command.is_sensitive {
            (context.emit)(Progress::Output(String::from_utf8_lossy(&line).trim_end().to_owned()));
        }
    }
}
