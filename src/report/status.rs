//! The health of a stack's members, as a table.

use super::words::{GREEN, RED, YELLOW, plain};
use crate::engine::Member;
use crate::readiness::Verdict;
use crate::resource::Health;

/// One line for each, in columns that fit them all.
pub fn status(members: &[Member], healths: &[Health]) -> Vec<String> {
    let width = members.iter().map(|member| member.subject().chars().count()).max().unwrap_or(0);
    let line = |(member, Health { verdict, cause }): (&Member, &Health)| {
        let (style, word, detail) = match verdict {
            Verdict::Ready => (GREEN, "ready", None),
            Verdict::ReadyBut(caveat) => (GREEN, "ready", Some(caveat)),
            Verdict::Waiting(obstacle) => (YELLOW, "waiting", Some(obstacle)),
            Verdict::Failed(reason) => (RED, "failed", Some(reason)),
        };
        let what = member.identity.to_string();
        let details: String =
            detail.into_iter().chain(cause).map(|detail| format!("; {detail}")).collect();
        format!(
            "{style}{word:7}{style:#}  {:width$}  {}\n",
            plain(&member.subject()),
            plain(&(what + &details))
        )
    };
    members.iter().zip(healths).map(line).collect()
}
