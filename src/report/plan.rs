//! A plan as text.

use itertools::Itertools;

use super::words::{self, BOLD, DIM, TALLY, Wording, plain};
use super::{diff, outputs};
use crate::engine::{Goal, Plan, Step};
use crate::object::{Identity, JsonExt};
use crate::plan::{Action, Change, Command, LAST_APPLIED, Role, Unchecked};

pub fn render(plan: &Plan) -> String {
    let mut text = String::new();
    for cluster in plan.clusters() {
        let context = cluster
            .context
            .as_ref()
            .map(|name| format!(" (context {})", plain(name)))
            .unwrap_or_default();
        text += &format!("{BOLD}Cluster:{BOLD:#} {}{context}\n", cluster.server);
    }
    text += &format!(
        "{BOLD}Stack:{BOLD:#}   {} (in namespace {})\n\n",
        plan.stack.name, plan.stack.home
    );
    let steps = plan.steps();
    let names_clusters = plan.clusters().count() > 1;
    text.extend(steps.iter().map(|step| entry(step, names_clusters)));
    if !plan.outputs.is_empty() {
        text +=
            &format!("{BOLD}Changes to outputs:{BOLD:#}\n{}\n", outputs::changes(&plan.outputs));
    }
    text + &match plan.goal {
        _ if plan.has_changes() => format!("{BOLD}Plan:{BOLD:#} {}.\n", tally(&steps)),
        Goal::Converge => {
            format!("{BOLD}No changes.{BOLD:#} The cluster matches the configuration.\n")
        }
        Goal::LetGo => {
            format!("{BOLD}No changes.{BOLD:#} The stack holds nothing at that address.\n")
        }
        Goal::Destroy => format!("{BOLD}No changes.{BOLD:#} There is nothing to destroy.\n"),
    }
}

fn entry(Step { address, cluster, change }: &Step, names_clusters: bool) -> String {
    let Wording { sign, style, verb, .. } = words::of(change.action);
    let verb = match change.action {
        _ if change.unchecked == Some(Unchecked::UnknownInstances) => "expand later".to_owned(),
        Action::Delete | Action::Release if change.uncertain => format!("may {verb}"),
        Action::Replace if change.adopts => "adopt and replace".to_owned(),
        _ if change.uncertain => format!("{verb}, or may replace"),
        _ => verb.to_owned(),
    };
    let address =
        address.map_or_else(|| "a member with no recorded address".to_owned(), ToString::to_string);
    let cluster = cluster
        .filter(|_| names_clusters)
        .map(|cluster| format!(" at {}", cluster.server))
        .unwrap_or_default();
    let notes: String =
        notes(change).iter().map(|note| format!("    {DIM}# {}{DIM:#}\n", plain(note))).collect();
    let title = format!(
        "{style}{sign} {verb}{style:#} {BOLD}{}{BOLD:#} ({}{cluster})",
        plain(&address),
        plain(&subject(change))
    );
    format!("{title}\n{notes}{}\n", diff::render(&change.diff))
}

fn subject(change: &Change) -> String {
    match (change.live.as_deref().and_then(Identity::of), &change.identity) {
        (Some(old), Some(new)) if old != new.whole() => format!("{old} -> {new}"),
        (_, Some(identity)) => identity.to_string(),
        _ if change.role == Role::Query => {
            change.target.as_ref().map_or_else(|| "a data source".to_owned(), Identity::to_string)
        }
        (Some(old), None) => format!("{old} -> a new name"),
        (_, None) => {
            format!("{}, named after apply", change.body["kind"].as_str().unwrap_or("an object"))
        }
    }
}

fn notes(change: &Change) -> Vec<String> {
    let unchecked = change.unchecked.as_ref().map(|unchecked| match unchecked {
        Unchecked::UnknownValues => {
            "checked in full during the apply, when its values are known".to_owned()
        }
        Unchecked::UnknownCluster => {
            "checked during the apply, when its provider's settings are known".to_owned()
        }
        Unchecked::UnknownInstances => {
            "its `count` or `for_each` is known after apply; each instance will look like this"
                .to_owned()
        }
        Unchecked::Awaits(missing) => {
            format!("checked in full during the apply; as of now, {missing}")
        }
    });
    let is_removal = matches!(change.action, Action::Delete | Action::Release);
    let notes = [
        (!change.forced_by.is_empty())
            .then(|| format!("forced by {}", change.forced_by.join(", "))),
        (!change.reverts.is_empty())
            .then(|| format!("drift: takes back what {} changed", change.reverts.join(" and "))),
        (change.action == Action::Adopt && change.diff.before == change.diff.after)
            .then(|| "its content stays as it is".to_owned()),
        (change.action == Action::Read)
            .then(|| "read during the apply, after what it depends on".to_owned()),
        change
            .keeps_pods
            .then(|| "its pods and their claims stay, and the new one takes them in".to_owned()),
        (change.adopts
            && change.live.as_ref().is_some_and(|live| live.annotation(LAST_APPLIED).is_some()))
        .then(|| format!("drops the annotation {LAST_APPLIED}")),
        (change.action == Action::Release && change.role != Role::Value)
            .then(|| "it stays in the cluster".to_owned()),
        (is_removal && change.uncertain).then(|| {
            "it stays if a block that is not fully known yet turns out to name it".to_owned()
        }),
        unchecked,
    ];
    let runs =
        |when: &'static str| move |command: &Command| format!("runs {when}: {}", command.shown());
    let commands = change
        .farewell
        .iter()
        .map(runs("first"))
        .chain(change.commands.iter().map(runs("afterwards")));
    let notes = notes.into_iter().flatten().chain(change.remark.clone()).chain(commands);
    notes.flat_map(|note| note.lines().map(str::to_owned).collect_vec()).collect()
}

fn tally(steps: &[Step]) -> String {
    let is_open = |change: &Change| change.unchecked == Some(Unchecked::UnknownInstances);
    let is_doubtful = |change: &Change| {
        change.uncertain && matches!(change.action, Action::Delete | Action::Release)
    };
    let count =
        |test: &dyn Fn(&Change) -> bool| steps.iter().filter(|step| test(step.change)).count();
    let certain = TALLY.into_iter().map(|(action, words, _, is_always_shown)| {
        (
            count(&|change| change.action == action && !is_open(change) && !is_doubtful(change)),
            words,
            is_always_shown,
        )
    });
    let open = [
        (count(&is_open), "to expand later", false),
        (count(&|change| change.uncertain), "that may be destroyed", false),
    ];
    let shown =
        certain.chain(open).filter(|(count, _, is_always_shown)| *is_always_shown || *count > 0);
    shown.map(|(count, words, _)| format!("{count} {words}")).join(", ")
}
