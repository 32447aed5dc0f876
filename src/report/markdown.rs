//! A plan as a pull-request comment.

use itertools::Itertools;

use super::plan::{self, Layout};
use super::view::{Entry, View};
use super::words::plain;

/// GitHub refuses a comment of more than 65,536 characters. The margin is for text that a pipeline
/// adds.
const MAX_LENGTH: usize = 64_000;
const MAX_DIFF_LENGTH: usize = 12_000;
const MAX_LIST_LENGTH: usize = 8_000;

pub fn render(view: &View, layout: Layout) -> String {
    let headline = view.tally.as_ref().map_or_else(
        || format!("No changes. {}", view.no_changes_message()),
        |tally| format!("Plan: {tally}."),
    );
    let clusters = view
        .clusters
        .iter()
        .map(|(server, context)| code(context.as_ref().unwrap_or(server)))
        .join(", ");
    let mut text =
        format!("### {}\n\nStack {} on {clusters}\n\n", plain(&headline), code(&view.stack));
    if !view.further_counts.is_empty() {
        text += &(plan::further_counts(view) + "\n");
    }
    let (destructive, others): (Vec<_>, Vec<_>) =
        view.entries.iter().partition(|entry| entry.may_destroy);
    if !destructive.is_empty() {
        text += &format!(
            "> [!WARNING]\n> This plan may destroy {} of the stack's members. They come first.\n\n",
            destructive.len()
        );
    }
    let warnings =
        view.warnings.iter().map(|lines| lines.iter().map(|it| escaped(it)).join("<br>"));
    text += &list("Warnings", warnings.collect());
    let drift = view
        .drift
        .iter()
        .map(|it| format!("{}: the apply {}", code(&it.address), escaped(&it.note)));
    text += &list("Changed outside hullform", drift.collect());
    if !(view.entries.is_empty() || view.warnings.is_empty() && view.drift.is_empty()) {
        text += "#### Changes\n\n";
    }
    let entries = destructive.into_iter().chain(others).collect_vec();
    // Every entry is named before any diff is shown.
    let mut room = MAX_LENGTH.saturating_sub(text.len() + 200);
    let mut fits = |length: usize| room.checked_sub(length).map(|rest| room = rest).is_some();
    let titles = entries
        .iter()
        .map(|entry| title(entry))
        .take_while(|title| fits(title.len() + 3))
        .collect_vec();
    let mut is_cut = titles.len() < entries.len();
    let outputs =
        (!view.outputs.is_empty()).then(|| ("Changes to outputs".to_owned(), plan::outputs(view)));
    for (title, details) in titles
        .iter()
        .cloned()
        .zip(entries.iter().map(|entry| plan::details(entry, layout)))
        .chain(outputs)
    {
        let folded = folded(&title, &details);
        let is_shown = !details.is_empty() && fits(folded.len() - title.len());
        is_cut |= !is_shown && !details.is_empty();
        text += &if is_shown { folded } else { format!("- {title}\n") };
    }
    if is_cut {
        text += &format!(
            "\nCut to fit a comment: {} of {} changes are named. The pipeline's log has them \
             all.\n",
            titles.len(),
            entries.len()
        );
    }
    text
}

fn list(heading: &str, items: Vec<String>) -> String {
    let mut text = String::new();
    for (position, item) in items.iter().enumerate() {
        if text.len() + item.len() > MAX_LIST_LENGTH {
            text += &format!("- {} more, which the pipeline's log has\n", items.len() - position);
            break;
        }
        text += &format!("- {item}\n");
    }
    if items.is_empty() { text } else { format!("#### {heading}\n\n{text}\n") }
}

fn title(entry: &Entry) -> String {
    let verb = if entry.may_destroy {
        format!("<b>{}</b>", escaped(&entry.verb))
    } else {
        escaped(&entry.verb)
    };
    format!("{verb} {} ({})", code(entry.name()), escaped(&entry.subject))
}

fn folded(title: &str, details: &str) -> String {
    let bare = anstream::adapter::strip_str(details).to_string();
    let mut lines: String = bare
        .lines()
        .map(|line| format!("{}\n", line.strip_prefix("    ").unwrap_or(line)))
        .collect();
    if lines.len() > MAX_DIFF_LENGTH {
        lines.truncate(lines.floor_char_boundary(MAX_DIFF_LENGTH));
        lines += "\n# ... cut\n";
    }
    // The fence is longer than any run of backticks in the diff, so no value can close it.
    let fence =
        "`".repeat(lines.split(|letter| letter != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!(
        "\n<details><summary>{title}</summary>\n\n{fence}diff\n{lines}{fence}\n\n</details>\n\n"
    )
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

/// Escapes HTML, Markdown and user mentions.
fn escaped(text: &str) -> String {
    let escape = |letter: char| {
        if "<>&`*[]\\@~|".contains(letter) {
            format!("&#{};", u32::from(letter))
        } else {
            letter.to_string()
        }
    };
    plain(text).chars().map(escape).collect()
}
