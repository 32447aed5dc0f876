use std::time::{Duration, Instant};

use clap::Args;
use foldhash::HashSet;

use super::flags::Variables;
use super::state::members;
use super::{Exit, Session, options};
use crate::config::duration;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;
use crate::engine::healths;
use crate::report;

const INTERVAL: Duration = Duration::from_secs(1);

/// Print each member's health from the cluster alone; exit with 1 if any is not ready
#[derive(Args)]
pub struct Status {
    /// Go on printing what changes, until all is ready
    #[arg(long)]
    watch: bool,
    /// Print JSON; with --watch, only at the end
    #[arg(long)]
    json: bool,
    /// How long to watch
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "10m")]
    timeout: Duration,
    #[command(flatten)]
    variables: Variables,
}

impl Status {
    pub(super) async fn run(self, session: &Session) -> Outcome<Exit> {
        let project = session.read_leniently(&self.variables)?;
        let options = options::for_reading(session, &project)?;
        let stack = options.stack.name.clone();
        let (mut run, began, mut shown) =
            (session.lenient_run(&project, options), Instant::now(), HashSet::default());
        loop {
            let members = members(&mut run, &stack).await?;
            let healths = healths(&members).await;
            let unready = healths.iter().filter(|health| !health.verdict.is_ready()).count();
            let goes_on = unready > 0 && self.watch && began.elapsed() < self.timeout;
            let secrets = session.environment.secrets();
            if !self.json {
                let lines = report::status(secrets, &members, &healths);
                let new = lines.iter().filter(|line| !shown.contains(*line));
                session.reporter.result(&new.cloned().collect::<String>());
                shown = lines.into_iter().collect();
            } else if !goes_on {
                let status = report::status_as_json(secrets, &members, &healths);
                session.reporter.verbatim(&format!("{status:#}\n"));
            }
            match unready {
                0 => return Ok(Exit::Success),
                _ if goes_on => tokio::time::sleep(INTERVAL).await,
                _ => {
                    let error = format!("not ready: {unready} of {} members", members.len());
                    return Err(Diagnostic::error(error).into());
                }
            }
        }
    }
}
