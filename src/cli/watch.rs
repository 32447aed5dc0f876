//! `apply --watch`.

use std::cell::Cell;
use std::time::Duration;

use futures::FutureExt;
use tokio::time::sleep;

use super::applying::Applying;
use super::signals::wait_for_signals;
use super::{Exit, Session};
use crate::diagnostic::Outcome;
use crate::engine::{Goal, Plan};

const INTERVAL: Duration = Duration::from_millis(200);

pub(super) async fn watch(flags: &Applying, session: &Session) -> Outcome<Exit> {
    let has_approval = Cell::new(flags.auto_approve);
    // A half-saved file looks like one from which blocks were removed, so a delete always needs
    // approval.
    let is_approved = |plan: &Plan| {
        has_approval.get()
            && plan.steps().iter().all(|step| {
                !step.may_destroy() && (step.change.adoption.is_none() || flags.auto_approve)
            })
    };
    loop {
        let session = &session.next_run();
        session.environment.begin_watching();
        let outcome = flags.run(session, Goal::Converge, is_approved).await;
        session.close().await;
        if wait_for_signals(1).now_or_never().is_some() {
            return outcome;
        }
        has_approval.update(|had| had || outcome.is_ok());
        session.reporter.close(outcome.as_ref().err().map_or(&[], |errors| errors));
        session.pins.close();
        session.reporter.to_stderr("\nWatching for changes. Ctrl-C stops.\n");
        let path = loop {
            let changed = session.environment.changed();
            // After a change, this lets an editor finish saving.
            tokio::select! {
                () = sleep(INTERVAL) => {}
                () = wait_for_signals(1) => return Ok(Exit::Success),
            }
            if let Some(path) = changed {
                break path;
            }
        };
        session.reporter.to_stderr(&format!("\n{path:?} has changed.\n\n"));
    }
}
