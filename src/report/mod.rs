//! Prints plans, progress and errors as text, JSON and Markdown. No other module prints.
//!
//! A [`Reporter`] receives the engine's events, and a [`View`] is a plan without its secrets.
//! Results go to stdout, and all else to stderr. This module must not know about providers, and
//! decides nothing about a run.

mod details;
mod diagnostic;
mod diff;
mod download;
mod drift;
mod graph;
mod history;
mod json;
mod json_change;
mod json_lines;
mod json_plan;
mod markdown;
mod objects;
mod outputs;
mod plan;
mod progress;
mod status;
mod summary;
mod view;
mod words;

use std::io::Write;
use std::sync::{Arc, Mutex};

use anstream::ColorChoice;
pub use details::Details;
pub use diff::file_diff;
pub use download::DownloadBar;
use foldhash::{HashMap, HashSet};
pub use graph::{GraphFormat, graph};
pub use history::{history, revision};
use itertools::Itertools;
pub use json_plan::TERRAFORM_VERSION;
pub use objects::{ObjectFormat, objects};
pub use outputs::outputs;
pub use plan::Layout;
use progress::{Progress, locked};
use serde_json::json;
pub use status::{stacks, status, status_as_json};
pub use view::View;

use crate::diagnostic::{Diagnostic, Severity};
use crate::engine::{Event, Events, Plan};
use crate::environment::Environment;
use crate::object::Json;

/// The output format of a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    /// The plan as a pull-request comment, and all else as text.
    Markdown,
    /// One line of JSON for each event.
    Events,
    /// One JSON document, at the end, with every diagnostic.
    Validation,
}

/// Prints the events, diagnostics and results of a command.
pub struct Reporter {
    format: Format,
    layout: Layout,
    is_verbose: bool,
    progress: Arc<Progress>,
    /// The diagnostics already printed. A plan and an apply repeat them, as do the instances of a
    /// block.
    printed: Mutex<HashSet<Diagnostic>>,
    /// What each subject was last reported to wait for.
    obstacles: Mutex<HashMap<String, String>>,
    /// The summary of a failed run, which follows its errors.
    summary: Mutex<String>,
}

impl Reporter {
    pub fn new(
        environment: Environment,
        (format, layout): (Format, Layout),
        no_color: bool,
        is_verbose: bool,
    ) -> Arc<Self> {
        if no_color {
            ColorChoice::Never.write_global();
        }
        let reporter = Self {
            format,
            layout,
            is_verbose,
            obstacles: Mutex::default(),
            progress: Progress::new(environment),
            printed: Mutex::default(),
            summary: Mutex::default(),
        };
        reporter
            .emit((format == Format::Events).then(|| json_lines::version(&reporter.environment())));
        reporter.into()
    }

    /// Starts a run, whose secrets are masked from now on.
    pub fn begin(&self, environment: Environment) {
        *locked(&self.progress.environment) = environment;
    }

    fn environment(&self) -> Environment {
        locked(&self.progress.environment).clone()
    }

    pub fn events(self: &Arc<Self>) -> Events {
        let reporter = self.clone();
        Arc::new(move |event| reporter.on(event))
    }

    /// Prints to stdout. A closed pipe is ignored.
    pub fn result(&self, text: &str) {
        self.progress.print_to(std::io::stdout(), text);
    }

    /// Prints to stdout byte for byte, for text that another program reads.
    pub fn verbatim(&self, text: &str) {
        let mut stdout = std::io::stdout();
        drop(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()));
    }

    pub fn to_stderr(&self, text: &str) {
        self.progress.print(text);
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) {
        match self.format {
            _ if !locked(&self.printed).insert(diagnostic.clone()) => {}
            Format::Text | Format::Markdown => {
                self.to_stderr(&diagnostic::render(self.environment().secrets(), diagnostic))
            }
            Format::Events => self.emit([json_lines::line(
                &self.environment(),
                "diagnostic",
                &diagnostic.message,
                json!({"diagnostic": json::diagnostic(self.environment().secrets(), diagnostic)}),
            )]),
            Format::Validation => {}
        }
    }

    fn emit(&self, lines: impl IntoIterator<Item = Json>) {
        // The escape keeps a pipeline from reading a command, and means the same in JSON.
        lines
            .into_iter()
            .for_each(|line| self.verbatim(&format!("{line}\n").replace("##", r"#\u0023")));
    }

    pub fn plan(&self, view: &View) {
        match self.format {
            Format::Markdown => self.result(&markdown::render(view, self.layout)),
            Format::Events => self.emit(json_lines::planned(&self.environment(), view)),
            Format::Text | Format::Validation => self.result(&plan::render(view, self.layout)),
        }
    }

    pub fn plan_as_json(&self, view: &View, details: &Details, lists_no_ops: bool) {
        self.emit([json_plan::plan(view, details, lists_no_ops)]);
    }

    /// The plan as it may be shown, with the warnings that have been printed so far.
    pub fn view(&self, plan: &Plan) -> View {
        let (environment, printed) = (self.environment(), locked(&self.printed));
        let lines = |it: &Diagnostic| {
            let place = it.labels.first().map(|label| format!(" ({})", label.span));
            let title = it.message.clone() + place.as_deref().unwrap_or_default();
            let lines =
                [&title].into_iter().chain(&it.notes).chain(&it.hints).flat_map(|it| it.lines());
            lines.map(|line| words::masked(environment.secrets(), line)).collect_vec()
        };
        let warnings = printed.iter().filter(|it| it.severity == Severity::Warning).map(lines);
        View::of(plan, warnings.sorted().collect(), environment.secrets())
    }

    /// Prints diagnostics in source order.
    pub fn diagnostics(&self, diagnostics: &[Diagnostic]) {
        let mut sorted: Vec<_> = diagnostics.iter().collect();
        sorted.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| &label.span));
        sorted.into_iter().for_each(|diagnostic| self.diagnostic(diagnostic));
    }

    /// Prints diagnostics even if they have been printed before.
    pub fn diagnostics_again(&self, diagnostics: &[Diagnostic]) {
        locked(&self.printed).clear();
        self.diagnostics(diagnostics);
    }

    /// Prints the errors and the summary that end a run. Another run may follow.
    pub fn close(&self, errors: &[Diagnostic]) {
        self.progress.clear();
        self.diagnostics(errors);
        self.result(&std::mem::take(&mut *locked(&self.summary)));
        let printed = std::mem::take(&mut *locked(&self.printed));
        if self.format == Format::Validation {
            let all = printed.into_iter().sorted_by_key(|it| {
                (it.labels.first().map(|label| label.span.clone()), it.message.clone())
            });
            self.verbatim(&format!(
                "{:#}\n",
                json::validation(self.environment().secrets(), &all.collect_vec())
            ));
        }
    }

    fn is_new(&self, event: &Event) -> bool {
        let Event::Waiting { subject, obstacle } = *event else { return true };
        locked(&self.obstacles).insert(subject.to_owned(), obstacle.to_owned()).as_deref()
            != Some(obstacle)
    }

    fn on(&self, event: Event) {
        match event {
            Event::Diagnostic(diagnostic) => self.diagnostic(diagnostic),
            Event::Planned(plan) => {
                let view = self.view(plan);
                self.progress.expect(view.entries.len());
                self.plan(&view);
            }
            _ if self.format == Format::Events => {
                if self.is_new(&event) {
                    self.emit(json_lines::event(&self.environment(), &event));
                }
            }
            Event::Retrying { request, cause } => {
                self.to_stderr(&words::retrying(self.environment().secrets(), request, cause))
            }
            Event::Answered { request, code, took } if self.is_verbose => {
                self.to_stderr(&format!("{request}: {code} in {}ms\n", took.as_millis()));
            }
            Event::Answered { .. } => {}

            Event::WaitingForLock { holder } => self.to_stderr(&format!(
                "Waiting for the lock, which {} holds\n",
                words::plain(holder)
            )),
            Event::Stopping => self.to_stderr(
                "Stopping once the writes in flight have ended. Interrupt again to exit at once.\n",
            ),
            Event::Outdated => {
                self.to_stderr("Another run has changed the stack, so here is a new plan.\n\n")
            }
            Event::Began { subject, action, what } => self.progress.began(subject, action, what),
            Event::Waiting { subject, obstacle } => self.progress.waiting(subject, obstacle),
            Event::Output { subject, line } => self.to_stderr(&format!(
                "{} (local-exec): {}\n",
                words::plain(subject),
                words::masked(self.environment().secrets(), line)
            )),
            Event::Finished { subject, action } => self.progress.ended(subject, Some(action)),
            Event::Failed { subject } => self.progress.ended(subject, None),
            Event::Settling(duration) => self.to_stderr(&(words::settling(duration) + "\n")),
            Event::RollingBack { subject } => {
                self.to_stderr(&format!("{}: rolling back\n", words::plain(subject)))
            }
            Event::Ended(summary) => *locked(&self.summary) = summary::render(summary),
        }
    }
}
