//! A stack's revisions as text.

use itertools::Itertools;

use super::words::{self, BOLD, Wording, plain};
use crate::state::{Operation, RecordedChange, Revision, RunResult};

const SHORT_COMMIT: usize = 8;

pub fn history(revisions: &[Revision]) -> String {
    let row = |it: &Revision| {
        let commit = it.commit.as_ref().map(|it| it.chars().take(SHORT_COMMIT).collect());
        let commit = commit.unwrap_or_else(|| "-".to_owned());
        [it.number.to_string(), time(it), it.user.clone(), commit, result(it).to_owned(), what(it)]
    };
    let header = ["REVISION", "TIME", "USER", "COMMIT", "RESULT", "CHANGES"].map(str::to_owned);
    let rows = [header].into_iter().chain(revisions.iter().map(row));
    let rows = rows.map(|row| row.map(|cell| plain(&cell).into_owned())).collect_vec();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let line = |row: &[String; 6]| {
        let cell = |(column, text)| format!("{text:0$}", width(column).unwrap_or(0));
        format!("{}\n", row.iter().enumerate().map(cell).join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn revision(it: &Revision) -> String {
    let list = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
    let fields = [
        ("Revision:", Some(it.number.to_string())),
        ("Time:", Some(time(it))),
        ("User:", Some(it.user.clone())),
        ("Commit:", it.commit.clone()),
        ("Result:", Some(result(it).to_owned())),
        ("Failed:", list(&it.failed)),
        ("Changes:", Some(what(it))),
        ("Outputs:", list(&it.outputs)),
    ];
    let line = |(name, value): (&str, Option<String>)| {
        Some(format!("{BOLD}{name:10}{BOLD:#}{}\n", plain(&value?)))
    };
    let mut text: String = fields.into_iter().filter_map(line).collect();
    if !it.changes.is_empty() {
        text += &format!("\n{}", it.changes.iter().map(change).join(""));
    }
    match it.counts.values().sum::<usize>().saturating_sub(it.changes.len()) {
        0 => text,
        more => format!("{text}and {more} more\n"),
    }
}

fn change(RecordedChange { address, action, fields, done }: &RecordedChange) -> String {
    let Wording { sign, style, verb, .. } = words::of(*action);
    let fields = if fields.is_empty() { String::new() } else { format!(": {}", fields.join(", ")) };
    let caveat = if *done { "" } else { " (not done)" };
    format!("{style}{sign} {verb}{style:#} {}{}{caveat}\n", plain(address), plain(&fields))
}

fn time(revision: &Revision) -> String {
    revision.time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

fn result(revision: &Revision) -> &'static str {
    match revision.result {
        RunResult::Succeeded => "succeeded",
        RunResult::Failed => "failed",
        RunResult::Unfinished => "unfinished",
    }
}

fn what(revision: &Revision) -> String {
    let mut counts = revision
        .counts
        .iter()
        .map(|(action, count)| format!("{count} to {}", words::of(*action).verb));
    let counts = match counts.join(", ") {
        counts if !counts.is_empty() => counts,
        _ if revision.outputs.is_empty() => "none".to_owned(),
        _ => "only outputs".to_owned(),
    };
    match (revision.operation, revision.returns_to) {
        (_, Some(number)) => format!("rollback to {number}: {counts}"),
        (Operation::Destroy, _) => format!("destroy: {counts}"),
        _ => counts,
    }
}
