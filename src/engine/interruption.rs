//! What ends an apply early: a signal or, under `--watch`, an edit of the files.

use std::path::PathBuf;
use std::time::Duration;

use tokio::time::sleep;

use super::event::Event;
use super::services::Services;
use crate::diagnostic::Diagnostic;

const INTERVAL: Duration = Duration::from_millis(200);
/// A run that is still moving may be about to end, or may have written the file itself.
const STANDSTILL: Duration = Duration::from_secs(1);

/// Returns the error that the run ends with, once the writes under way have ended.
pub async fn stop_when_asked(services: &Services, signal: impl Future<Output = ()>) -> Diagnostic {
    tokio::select! {
        () = signal => {
            services.emit(Event::Stopping);
            services.stop().await;
            Diagnostic::error("interrupted").hint("run again to go on from here")
        }
        path = edit(services) => {
            services.stop().await;
            Diagnostic::error(format!("stopped waiting, because {path:?} has changed"))
        }
    }
}

/// Never returns unless the files are being watched.
async fn edit(Services { run, .. }: &Services) -> PathBuf {
    loop {
        sleep(INTERVAL).await;
        let is_waiting = run.last_progress.get().is_none_or(|it| it.elapsed() >= STANDSTILL);
        if is_waiting
            && run.busy.try_write().is_ok()
            && let Some(path) = run.environment.changed()
        {
            return path;
        }
    }
}
