//! The summary at the end of a run.

use itertools::Itertools;

use super::outputs;
use super::words::{BOLD, GREEN, RED, of, plain};
use crate::engine::{Goal, Summary};
use crate::plan::Action;

/// The counts of the line, in order. Terraform's three are always shown, in its words.
const COUNTS: [(Action, &str, bool); 6] = [
    (Action::Adopt, "adopted", false),
    (Action::Forget, "forgotten", false),
    (Action::Create, "added", true),
    (Action::Update, "changed", true),
    (Action::Replace, "replaced", false),
    (Action::Delete, "destroyed", true),
];
/// A list shows this many items, and counts the rest.
const MAX_LISTED: usize = 20;

pub fn render(summary: &Summary) -> String {
    let is_destroy = summary.goal == Goal::Destroy;
    let counts = COUNTS.into_iter().filter_map(|(action, words, is_always_shown)| {
        let count = summary.done.get(&action).copied().unwrap_or(0);
        (count > 0
            || is_always_shown
                && (summary.goal == Goal::Converge || is_destroy && action.is_destructive()))
        .then(|| format!("{count} {words}"))
    });
    let (style, verdict) =
        if summary.is_success { (GREEN.bold(), "complete!") } else { (RED.bold(), "failed.") };
    let command = if is_destroy { "Destroy" } else { "Apply" };
    let counts = Some(counts.format(", ").to_string())
        .filter(|counts| !counts.is_empty())
        .unwrap_or_else(|| "none".to_owned());
    let mut text = format!("\n{style}{command} {verdict}{style:#} Resources: {}.\n", counts);
    if !summary.is_success {
        text += &list("Ready", summary.ready.iter().sorted().cloned().collect());
    }
    text += &list("Not finished", summary.unfinished.iter().sorted().cloned().collect());
    text += &list("Failed", summary.failed.iter().sorted().cloned().collect());
    text += &list(
        "Skipped",
        summary
            .skipped
            .iter()
            .sorted()
            .map(|(it, cause)| format!("{it}, because of {cause}"))
            .collect(),
    );
    text += &list("Rolled back", summary.rolled_back.iter().sorted().cloned().collect());
    text += &list(
        "Not rolled back",
        summary
            .left
            .iter()
            .sorted()
            .map(|(it, action)| format!("{it}, which was {}", of(*action).done))
            .collect(),
    );
    if summary.unpruned > 0 {
        text +=
            &format!("Not pruned: {}, which a run that succeeds will remove.\n", summary.unpruned);
    }
    let is_left_broken = !summary.is_success && !is_destroy && summary.rolled_back.is_empty();
    if let Some(number) = summary.previous_revision.filter(|_| is_left_broken) {
        text += &format!("To return to revision {number}, run `hullform rollback`.\n");
    }
    if summary.is_success && !summary.outputs.is_empty() {
        text += &format!("\n{BOLD}Outputs:{BOLD:#}\n\n{}", outputs(&summary.outputs));
    }
    text
}

fn list(title: &str, items: Vec<String>) -> String {
    let more = items
        .len()
        .checked_sub(MAX_LISTED)
        .filter(|more| *more > 0)
        .map(|more| format!("and {more} more"));
    let lines: String = items
        .into_iter()
        .take(MAX_LISTED)
        .chain(more)
        .map(|item| format!("  {}\n", plain(&item)))
        .collect();
    if lines.is_empty() { lines } else { format!("{title}:\n{lines}") }
}
