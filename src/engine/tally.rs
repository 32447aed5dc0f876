//! Counting how each step of an apply ends, and reporting that.

use std::cell::{RefCell, RefMut};

use super::event::{Event, Summary};
use super::plan::Goal;
use super::services::Services;
use crate::plan::Action;

/// Builds the [`Summary`] of an apply.
pub struct Tally<'a> {
    services: &'a Services,
    summary: RefCell<Summary>,
}

impl<'a> Tally<'a> {
    pub fn new(services: &'a Services, goal: Goal) -> Self {
        Self { services, summary: Summary { goal, ..Summary::default() }.into() }
    }

    pub fn summary(&self) -> RefMut<'_, Summary> {
        self.summary.borrow_mut()
    }

    pub fn finished(&self, subject: String, action: Action) {
        self.services.run.note_progress();
        self.services.emit(Event::Finished { subject: &subject, action });
        let mut summary = self.summary();
        *summary.done.entry(action).or_default() += 1;
        match action {
            Action::Keep => {}
            Action::Delete | Action::Forget => summary.removed.push(subject),
            _ => summary.ready.push(subject),
        }
    }

    pub fn failed(&self, subject: String) {
        self.services.emit(Event::Failed { subject: &subject });
        self.summary().failed.push(subject);
    }

    /// For a resource that has been counted as finished.
    pub fn failed_later(&self, subject: String, action: Action) {
        self.summary().ready.retain(|ready| *ready != subject);
        self.summary().done.entry(action).and_modify(|count| *count = count.saturating_sub(1));
        self.failed(subject);
    }

    pub fn end(&self, is_success: bool) {
        self.services.emit(Event::Ended(&Summary { is_success, ..self.summary.take() }));
    }
}
