//! The numbered revisions of a stack. They are part of the record, so nothing here is secret.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::plan::Action;

/// The revisions that a stack keeps, the oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// `None` for the default. It is stored for the runs that have no `hullform.hcl` at hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<usize>,
    pub revisions: Vec<Revision>,
}

/// One run that changed a stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub number: u64,
    /// When it began to write.
    pub time: Timestamp,
    pub user: String,
    pub commit: Option<String>,
    pub operation: Operation,
    /// The revision that a rollback returned to.
    pub returns_to: Option<u64>,
    pub result: RunResult,
    /// How many resources were to go through each action.
    pub counts: BTreeMap<Action, usize>,
    /// Those of a very large run are not all listed.
    pub changes: Vec<RecordedChange>,
    /// The names of the outputs that changed.
    pub outputs: Vec<String>,
    /// The addresses that failed, with or without a change.
    pub failed: Vec<String>,
    /// Its content is stored, so a rollback can return to it.
    pub restorable: bool,
}

/// The command that made a revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Apply,
    Destroy,
    Forget,
    Rollback,
}

/// How a revision's run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunResult {
    Succeeded,
    Failed,
    /// It is still at work, or was interrupted or killed.
    Unfinished,
}

/// One step of a revision's plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedChange {
    pub address: String,
    pub action: Action,
    /// The first few fields that an update changed. Never their values.
    pub fields: Vec<String>,
    /// It was carried out, and became ready.
    pub done: bool,
}

impl History {
    pub const DEFAULT_LIMIT: usize = 10;

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(Self::DEFAULT_LIMIT)
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = Some(limit).filter(|limit| *limit != Self::DEFAULT_LIMIT);
    }

    pub fn get(&self, number: u64) -> Option<&Revision> {
        self.revisions.iter().find(|revision| revision.number == number)
    }

    pub fn next_number(&self) -> u64 {
        self.revisions.last().map_or(1, |last| last.number.saturating_add(1))
    }

    pub fn has_succeeded_last(&self) -> bool {
        self.revisions.last().is_some_and(|last| last.result == RunResult::Succeeded)
    }

    pub fn last_restorable(&self) -> Option<&Revision> {
        self.revisions.iter().rfind(|revision| revision.restorable)
    }

    /// What `rollback` returns to unless it is given a number.
    pub fn previous(&self) -> Option<&Revision> {
        self.revisions.iter().rev().skip(1).find(|revision| revision.restorable)
    }

    /// Whether a revision after `number` may have changed what is at the address.
    pub fn has_changed_since(&self, number: u64, address: &str) -> bool {
        (number.saturating_add(1)..self.next_number()).any(|later| {
            self.get(later).is_none_or(|Revision { changes, counts, .. }| {
                changes.len() < counts.values().sum()
                    || changes.iter().any(|change| change.address == address)
            })
        })
    }

    /// Drops the revisions beyond the limit, and returns their numbers. No series of failures pushes
    /// out the last one that a rollback can return to.
    pub fn expire(&mut self) -> Vec<u64> {
        let spared = self.last_restorable().map(|it| it.number).filter(|_| self.limit() > 0);
        let excess = self.revisions.len().saturating_sub(self.limit());
        let expired = self.revisions.extract_if(..excess, |it| Some(it.number) != spared);
        expired.map(|revision| revision.number).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `+` is a revision that succeeded, and `-` one that failed.
    fn history(results: &str, limit: usize) -> History {
        let revisions = results.chars().zip(1..).map(|(sign, number)| Revision {
            number,
            time: Timestamp::UNIX_EPOCH,
            user: String::new(),
            commit: None,
            operation: Operation::Apply,
            returns_to: None,
            result: if sign == '+' { RunResult::Succeeded } else { RunResult::Failed },
            counts: BTreeMap::new(),
            changes: vec![],
            outputs: vec![],
            failed: vec![],
            restorable: sign == '+',
        });
        History { limit: Some(limit), revisions: revisions.collect() }
    }

    #[test]
    fn the_previous_revision_is_the_last_good_one_before_this() {
        for (results, expected) in
            [("++", Some(1)), ("++--", Some(2)), ("+-+", Some(1)), ("-+", None)]
        {
            assert_eq!(history(results, 10).previous().map(|it| it.number), expected, "{results}");
        }
    }

    #[test]
    fn the_last_good_revision_outlasts_any_number_of_failures() {
        assert_eq!(history("++++", 2).expire(), [1, 2]);
        assert_eq!(history("++", 0).expire(), [1, 2]);
        let mut failing = history("++---", 2);
        assert!(!failing.has_changed_since(2, "a.b"));
        assert_eq!(failing.expire(), [1, 3]);
        assert!(failing.has_changed_since(2, "a.b"));
    }
}
