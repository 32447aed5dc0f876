//! A plan as text.

use super::diff;
use super::view::{Entry, OutputEntry, View};
use super::words::{self, BOLD, DIM, Wording, plain, plain_lines};

/// In a plan of more entries, the destructive ones are named again at the end.
const MAX_WITHOUT_RECAP: usize = 5;

/// How much of a plan is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// A line for each resource, and for each thing that goes with it.
    Summary,
    /// The diffs, without what nobody reviews.
    #[default]
    Folded,
    Unfolded,
}

pub fn render(view: &View, layout: Layout) -> String {
    let mut text = String::new();
    for (server, context) in &view.clusters {
        let context =
            context.as_ref().map(|name| format!(" (context {})", plain(name))).unwrap_or_default();
        text += &format!("{BOLD}Cluster:{BOLD:#} {}{context}\n", plain(server));
    }
    text += &format!(
        "{BOLD}Stack:{BOLD:#}   {} (in namespace {})\n",
        plain(&view.stack),
        plain(&view.home)
    );
    text.extend(view.returns_to.map(|it| format!("{BOLD}Back to:{BOLD:#} revision {it}\n")));
    let is_summary = layout == Layout::Summary;
    let entries = view.entries.iter().map(|it| format!("{}\n{}", title(it), details(it, layout)));
    let entries = entries.collect::<Vec<_>>().join(if is_summary { "" } else { "\n" });
    text += &if entries.is_empty() { "\n".to_owned() } else { format!("\n{entries}\n") };
    if !view.outputs.is_empty() {
        text += &format!("{BOLD}Changes to Outputs:{BOLD:#}\n{}\n", outputs(view));
    }
    let destructive = view
        .entries
        .iter()
        .filter(|entry| entry.may_destroy && !is_summary && view.entries.len() > MAX_WITHOUT_RECAP);
    let recap: String = destructive.map(|entry| format!("  {}\n", title(entry))).collect();
    if !recap.is_empty() {
        text += &format!("{BOLD}Destructive changes:{BOLD:#}\n{recap}\n");
    }
    text + &match &view.tally {
        Some(tally) => format!("{BOLD}Plan:{BOLD:#} {}.\n{}", plain(tally), further_counts(view)),
        None => format!("{BOLD}No changes.{BOLD:#} {}\n", view.no_changes_message()),
    }
}

pub fn further_counts(view: &View) -> String {
    match view.further_counts.as_str() {
        "" => String::new(),
        counts => format!("In detail: {}.\n", plain(counts)),
    }
}

fn title(entry: &Entry) -> String {
    let Wording { sign, style, .. } = words::of(entry.action);
    format!(
        "{style}{sign} {}{style:#} {BOLD}{}{BOLD:#} ({})",
        plain(&entry.verb),
        plain(entry.name()),
        plain(&entry.subject)
    )
}

/// An entry's notes and diff, indented by four spaces.
pub fn details(entry: &Entry, layout: Layout) -> String {
    let line = |note: &String| format!("    {DIM}# {}{DIM:#}\n", plain(note));
    if layout == Layout::Summary {
        let is_loss = |note: &&String| entry.also_deletes.iter().any(|it| note.ends_with(it));
        return entry.notes.iter().filter(is_loss).map(line).collect();
    }
    let diff =
        diff::render(entry.before.as_deref(), entry.after.as_deref(), layout == Layout::Folded);
    entry.notes.iter().map(line).chain([diff]).collect()
}

/// The changes to outputs, indented by four spaces.
pub fn outputs(view: &View) -> String {
    let line = |OutputEntry { name, action, text, .. }: &OutputEntry| {
        let Wording { sign, style, .. } = words::of(*action);
        format!(
            "    {style}{sign}{style:#} {} = {}\n",
            plain(name),
            plain_lines(text).replace('\n', "\n      ")
        )
    };
    view.outputs.iter().map(line).collect()
}
