//! What is under way: a live display on a terminal, and plain lines elsewhere.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use itertools::Itertools;

use super::locked;
use super::words::{self, DIM, RED, Wording, plain};
use crate::object::Identity;
use crate::plan::Action;

const TICK: Duration = Duration::from_millis(100);
/// An obstacle that passes sooner is not worth a line in a log.
const WORTH_A_LINE: Duration = Duration::from_secs(1);
const HEARTBEAT: Duration = Duration::from_secs(30);
const MOST_LIVE_LINES: usize = 10;

pub struct Progress {
    /// Hidden unless stderr is a terminal.
    display: ProgressBar,
    under_way: Mutex<BTreeMap<String, Activity>>,
    ticker: Once,
}

struct Activity {
    began: Instant,
    state: String,
    /// When the log is next told of `state`.
    due: Instant,
}

impl Progress {
    pub fn new() -> Arc<Self> {
        let display = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        display.set_style(
            ProgressStyle::with_template("{msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner()),
        );
        Arc::new(Self { display, under_way: Mutex::default(), ticker: Once::new() })
    }

    /// Takes the live display off the screen while `write` runs.
    pub fn aside(&self, write: impl FnOnce()) {
        if self.ticker.is_completed() { self.display.suspend(write) } else { write() }
    }

    pub fn print(&self, text: &str) {
        self.aside(|| drop(anstream::stderr().write_all(text.as_bytes())));
    }

    pub fn began(self: &Arc<Self>, subject: &str, action: Action, identity: &Identity) {
        let state = format!("{} {identity}", words::of(action).doing);
        if self.display.is_hidden() {
            self.print(&format!("{}: {}\n", plain(subject), plain(&state)));
        }
        self.set(subject, state, HEARTBEAT);
    }

    pub fn waiting(self: &Arc<Self>, subject: &str, obstacle: &str) {
        self.set(subject, format!("waiting: {obstacle}"), WORTH_A_LINE);
    }

    /// `None` is a failure.
    pub fn ended(&self, subject: &str, action: Option<Action>) {
        let took = locked(&self.under_way).remove(subject).map(|activity| activity.began.elapsed());
        let (style, word) = match action.map(words::of) {
            Some(_) if took.is_none() => return,
            Some(Wording { style, done, .. }) => (style, done),
            None => (RED, "failed"),
        };
        let took = took
            .map(|took| format!(" {DIM}({}){DIM:#}", words::duration(took)))
            .unwrap_or_default();
        self.print(&format!("{}: {style}{word}{style:#}{took}\n", plain(subject)));
    }

    pub fn clear(&self) {
        locked(&self.under_way).clear();
        if self.ticker.is_completed() {
            self.display.finish_and_clear();
        }
    }

    fn set(self: &Arc<Self>, subject: &str, state: String, quiet_for: Duration) {
        self.ticker.call_once(|| {
            let progress = Arc::downgrade(self);
            std::thread::spawn(move || {
                while progress.upgrade().inspect(|progress| progress.tick()).is_some() {
                    std::thread::sleep(TICK);
                }
            });
        });
        let (now, mut under_way) = (Instant::now(), locked(&self.under_way));
        let activity = under_way.entry(subject.to_owned()).or_insert(Activity {
            began: now,
            state: String::new(),
            due: now + HEARTBEAT,
        });
        if activity.state != state {
            (activity.state, activity.due) = (state, activity.due.min(now + quiet_for));
        }
    }

    fn tick(&self) {
        let (now, mut under_way) = (Instant::now(), locked(&self.under_way));
        let line = |subject: &str, activity: &Activity| {
            format!(
                "{}: {} ({})",
                plain(subject),
                plain(&activity.state),
                words::duration(now - activity.began)
            )
        };
        if self.display.is_hidden() {
            for (subject, activity) in
                under_way.iter_mut().filter(|(_, activity)| activity.due <= now)
            {
                activity.due = now + HEARTBEAT;
                self.print(&(line(subject, activity) + "\n"));
            }
        } else if !self.display.is_finished() {
            let oldest =
                under_way.iter().k_smallest_by_key(MOST_LIVE_LINES, |(_, activity)| activity.began);
            let more = under_way
                .len()
                .checked_sub(MOST_LIVE_LINES)
                .filter(|more| *more > 0)
                .map(|more| format!("and {more} more"));
            self.display.set_message(
                oldest.map(|(subject, activity)| line(subject, activity)).chain(more).join("\n"),
            );
        }
    }
}
