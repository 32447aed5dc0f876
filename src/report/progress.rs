//! The progress of a run: a live display on a terminal, and plain lines elsewhere.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use itertools::Itertools;
use terminal_size::{Height, Width};

use super::words::{self, DIM, RED, Wording, plain};
use crate::environment::Environment;
use crate::plan::Action;

const TICK: Duration = Duration::from_millis(100);
/// A wait that ends sooner is not logged.
const MIN_LOGGED_WAIT: Duration = Duration::from_secs(1);
const HEARTBEAT: Duration = Duration::from_secs(30);
const MAX_LIVE_LINES: usize = 12;
const MAX_STATE_LINES: usize = 3;
/// With more changes than this, a terminal gets a count and not a line for each.
const MAX_LISTED_CHANGES: usize = 40;

/// The changes that are in progress, and their live display.
pub struct Progress {
    /// The environment of the current run, whose secrets are masked.
    pub environment: Mutex<Environment>,
    /// The live display, which is hidden unless stderr is a terminal.
    display: ProgressBar,
    in_progress: Mutex<BTreeMap<String, Activity>>,
    ticker: Once,
    /// How many changes have ended, and how many were planned.
    count: Mutex<(usize, usize)>,
}

struct Activity {
    began: Instant,
    state: String,
    /// When `state` is next logged.
    due: Instant,
}

impl Progress {
    pub fn new(environment: Environment) -> Arc<Self> {
        let is_automated = environment.text_variable("TF_IN_AUTOMATION").is_some();
        let display = ProgressBar::with_draw_target(
            None,
            if is_automated { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() },
        );
        display.set_style(
            ProgressStyle::with_template("{msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner()),
        );
        Arc::new(Self {
            environment: Mutex::new(environment),
            display,
            in_progress: Mutex::default(),
            ticker: Once::new(),
            count: Mutex::default(),
        })
    }

    pub fn expect(&self, changes: usize) {
        *locked(&self.count) = (0, changes);
    }

    /// Takes the live display off the screen meanwhile. A closed pipe is ignored.
    pub fn print_to(&self, mut stream: impl RawStream + AsLockedWrite, text: &str) {
        let text = words::without_ci_commands(text);
        let write = move || match AutoStream::choice(&stream) {
            // An `AutoStream` would make a system call for each piece between two colours.
            ColorChoice::Never => stream.write_all(strip_str(&text).to_string().as_bytes()),
            choice => AutoStream::new(stream, choice).write_all(text.as_bytes()),
        };
        drop(if self.ticker.is_completed() { self.display.suspend(write) } else { write() });
    }

    pub fn print(&self, text: &str) {
        self.print_to(std::io::stderr(), text);
    }

    pub fn began(self: &Arc<Self>, subject: &str, action: Action, what: &str) {
        let state = format!("{} {what}", words::of(action).doing);
        if self.display.is_hidden() {
            self.print(&format!("{}: {}\n", plain(subject), plain(&state)));
        }
        self.set(subject, state, HEARTBEAT);
    }

    pub fn waiting(self: &Arc<Self>, subject: &str, obstacle: &str) {
        self.set(subject, format!("waiting: {obstacle}"), MIN_LOGGED_WAIT);
    }

    /// Reports the end of a change. `action` is `None` for a failure.
    pub fn ended(&self, subject: &str, action: Option<Action>) {
        let took =
            locked(&self.in_progress).remove(subject).map(|activity| activity.began.elapsed());
        let is_only_counted = {
            let mut count = locked(&self.count);
            count.0 += usize::from(action != Some(Action::Keep));
            count.1 > MAX_LISTED_CHANGES && !self.display.is_hidden()
        };
        let (style, word) = match action.map(words::of) {
            Some(_) if took.is_none() || is_only_counted => return,
            Some(Wording { style, done, .. }) => (style, done),
            None => (RED, "failed"),
        };
        let took = took
            .map(|took| format!(" {DIM}({}){DIM:#}", words::duration(took)))
            .unwrap_or_default();
        self.print(&format!("{}: {style}{word}{style:#}{took}\n", plain(subject)));
    }

    pub fn clear(&self) {
        locked(&self.in_progress).clear();
        if self.ticker.is_completed() {
            self.display.set_message("");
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
        let (now, mut in_progress) = (Instant::now(), locked(&self.in_progress));
        let activity = in_progress.entry(subject.to_owned()).or_insert(Activity {
            began: now,
            state: String::new(),
            due: now + HEARTBEAT,
        });
        if activity.state != state {
            (activity.state, activity.due) = (state, activity.due.min(now + quiet_for));
        }
    }

    fn tick(&self) {
        let (now, mut in_progress) = (Instant::now(), locked(&self.in_progress));
        let line = |subject: &str, activity: &Activity| {
            format!(
                "{}: {} ({})",
                plain(subject),
                words::masked(locked(&self.environment).secrets(), &activity.state),
                words::duration(now - activity.began)
            )
        };
        if self.display.is_hidden() {
            for (subject, activity) in
                in_progress.iter_mut().filter(|(_, activity)| activity.due <= now)
            {
                activity.due = now + HEARTBEAT;
                self.print(&(line(subject, activity) + "\n"));
            }
        } else {
            let (columns, rows) = terminal_size::terminal_size_of(std::io::stderr())
                .map_or((80, 24), |(Width(columns), Height(rows))| (columns.into(), rows.into()));
            let shown = MAX_LIVE_LINES.min(usize::saturating_sub(rows, 3));
            let oldest =
                in_progress.iter().k_smallest_by_key(shown, |(_, activity)| activity.began);
            let (done, planned) = *locked(&self.count);
            let tally = (!in_progress.is_empty() && planned > 1).then(|| {
                format!("{} of {planned} done, {} under way", done.min(planned), in_progress.len())
            });
            let lines = oldest
                .flat_map(|(subject, activity)| wrapped(&line(subject, activity), columns))
                .take(shown)
                .chain(tally)
                .join("\n");
            if lines != self.display.message() {
                self.display.set_message(lines);
            }
        }
    }
}

/// Wraps a long line after its address, since wrapping by the terminal would make the display jump.
/// The address is cut at its start, and the state at its end.
fn wrapped(line: &str, columns: usize) -> Vec<String> {
    let (subject, state) = match line.split_once(": ") {
        Some(parts) if line.chars().count() >= columns => parts,
        _ => return vec![line.to_owned()],
    };
    let width = columns.saturating_sub(3).max(1);
    let subject = match subject.chars().count().saturating_sub(width) {
        0 => format!("{subject}:"),
        excess => format!("…{}:", subject.chars().skip(excess).join("")),
    };
    let rows = state.chars().chunks(width);
    let rows = rows.into_iter().take(MAX_STATE_LINES).map(|mut row| format!("  {}", row.join("")));
    [subject].into_iter().chain(rows).collect()
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn a_narrow_terminal_still_shows_the_obstacle() {
        let line = "module.shop.kubernetes_pod_v1.web: cannot pull the image (2s)";
        assert_eq!(wrapped(line, 80), [line]);
        assert_eq!(
            wrapped(line, 24),
            ["…kubernetes_pod_v1.web:", "  cannot pull the image", "   (2s)"]
        );
    }
}
