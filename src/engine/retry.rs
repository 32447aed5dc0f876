//! How long, and how often, a step is tried again.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::diagnostic::Outcome;
use crate::plan::Refusal;
use crate::provider::{Context, Retry};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// For a controller to catch up with the step that cures a refusal.
const CONTROLLER_LAG: Duration = Duration::from_secs(30);
/// For the server's own caches to catch up with any other step.
const CACHE_LAG: Duration = Duration::from_secs(3);

/// The growing pauses between the attempts at one step.
pub struct Backoff {
    began: Instant,
    pause: Duration,
}

impl Backoff {
    pub fn new() -> Self {
        Self { began: Instant::now(), pause: Duration::ZERO }
    }

    /// Waits for the next attempt, or fails if the patience is used up.
    pub async fn pause(&mut self, Retry { patience, errors }: Retry) -> Outcome {
        if self.began.elapsed() >= patience {
            return Err(errors);
        }
        sleep(self.pause).await;
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        Ok(())
    }
}

/// `follows_cure` says that the run has taken a step which should cure the refusals.
pub fn after_refusals(refusals: Vec<Refusal>, context: &Context, follows_cure: bool) -> Retry {
    refusals.iter().take(1).for_each(|refusal| context.waiting_for(refusal.words()));
    let lag = if follows_cure { CONTROLLER_LAG } else { CACHE_LAG };
    Retry {
        patience: lag.min(context.policy.timeout_or_default(None)),
        errors: refusals.into_iter().map(|refusal| refusal.error).collect(),
    }
}
