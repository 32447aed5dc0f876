//! Plans, progress and errors as text. This is the only module that prints.
//!
//! Results go to stdout, and all else to stderr.

mod diagnostic;
mod diff;
mod graph;
mod objects;
mod outputs;
mod plan;
mod progress;
mod status;
mod summary;
mod words;

use std::collections::HashSet;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anstream::ColorChoice;
pub use diff::file_diff;
pub use graph::{GraphFormat, graph};
pub use objects::{ObjectFormat, objects};
pub use outputs::outputs;
use progress::Progress;
pub use status::status;

use crate::cluster::Notice;
use crate::diagnostic::Diagnostic;
use crate::engine::{Event, Events};

pub struct Reporter {
    is_verbose: bool,
    progress: Arc<Progress>,
    /// A plan and an apply find the same faults, and the instances of a block do.
    said: Mutex<HashSet<Diagnostic>>,
    /// The summary of a failed run, which follows its errors.
    closing_words: Mutex<String>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reporter {
    pub fn new(no_color: bool, is_verbose: bool) -> Arc<Self> {
        if no_color {
            ColorChoice::Never.write_global();
        }
        Arc::new(Self {
            is_verbose,
            progress: Progress::new(),
            said: Mutex::default(),
            closing_words: Mutex::default(),
        })
    }

    pub fn events(self: &Arc<Self>) -> Events {
        let reporter = self.clone();
        Arc::new(move |event| reporter.on(event))
    }

    /// A reader that has gone away is no reason to stop.
    pub fn result(&self, text: &str) {
        self.progress.aside(|| drop(anstream::stdout().write_all(text.as_bytes())));
    }

    /// For text that another program reads, in which no byte may be taken for a style.
    pub fn verbatim(&self, text: &str) {
        let mut stdout = std::io::stdout();
        drop(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()));
    }

    pub fn remark(&self, text: &str) {
        self.progress.print(text);
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) {
        if locked(&self.said).insert(diagnostic.clone()) {
            self.remark(&diagnostic::render(diagnostic));
        }
    }

    /// In the order of their places in the source.
    pub fn diagnostics(&self, diagnostics: &[Diagnostic]) {
        let mut sorted: Vec<_> = diagnostics.iter().collect();
        sorted.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| &label.span));
        sorted.into_iter().for_each(|diagnostic| self.diagnostic(diagnostic));
    }

    /// Even if they have been said before.
    pub fn again(&self, diagnostics: &[Diagnostic]) {
        locked(&self.said).clear();
        self.diagnostics(diagnostics);
    }

    /// The last words of the program.
    pub fn close(&self, errors: &[Diagnostic]) {
        self.progress.clear();
        self.diagnostics(errors);
        self.result(&locked(&self.closing_words));
    }

    fn on(&self, event: Event) {
        match event {
            Event::Diagnostic(diagnostic) => self.diagnostic(diagnostic),
            Event::Wire(Notice::Warning(text)) => {
                self.diagnostic(&Diagnostic::warning(format!("the server says: {text}")))
            }
            Event::Wire(Notice::Retrying { request, cause }) => {
                self.remark(&words::retrying(&request, &cause))
            }
            Event::Wire(Notice::Answered { request, code, took }) if self.is_verbose => {
                self.remark(&format!("{request}: {code} in {}ms\n", took.as_millis()));
            }
            Event::Wire(Notice::Answered { .. }) => {}
            Event::Planned(plan) => self.result(&plan::render(plan)),
            Event::WaitingForLock { holder } => self
                .remark(&format!("Waiting for the lock, which {} holds\n", words::plain(holder))),
            Event::Outdated => {
                self.remark("Another run has changed the stack, so here is a new plan.\n\n")
            }
            Event::Began { subject, action, identity } => {
                self.progress.began(subject, action, identity)
            }
            Event::Waiting { subject, obstacle } => self.progress.waiting(subject, obstacle),
            Event::Output { subject, line } => self.remark(&format!(
                "{} (local-exec): {}\n",
                words::plain(subject),
                words::plain(line)
            )),
            Event::Finished { subject, action } => self.progress.ended(subject, Some(action)),
            Event::Failed { subject } => self.progress.ended(subject, None),
            Event::RollingBack { subject } => {
                self.remark(&format!("{}: rolling back\n", words::plain(subject)))
            }
            Event::Ended(summary) => *locked(&self.closing_words) = summary::render(summary),
        }
    }
}
