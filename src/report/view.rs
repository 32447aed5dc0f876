//! A plan as it may be shown, in any format. It holds no secret, and a saved plan embeds it.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::drift::{self, DriftEntry};
use super::words;
use crate::engine::{Goal, OutputChange, Plan, Step};
use crate::environment::KnownSecrets;
use crate::object::{Json, ObjectId};
use crate::plan::{Action, Change, Command, Family, ResourceId, SENSITIVE, UNKNOWN, Unchecked};
use crate::value::Value;

/// A plan as it may be shown, without any secret.
#[derive(Serialize, Deserialize)]
pub struct View {
    pub goal: Goal,
    /// The server URL and kubeconfig context of each cluster.
    pub clusters: Vec<(String, Option<String>)>,
    pub stack: String,
    pub home: String,
    pub entries: Vec<Entry>,
    pub outputs: Vec<OutputEntry>,
    /// The counts of the summary line, as Terraform words them. `None` if nothing changes.
    pub tally: Option<String>,
    /// The counts that those hide, such as the replacements.
    #[serde(default)]
    pub further_counts: String,
    #[serde(default)]
    pub drift: Vec<DriftEntry>,
    /// The lines of each warning that came with the plan.
    #[serde(default)]
    pub warnings: Vec<Vec<String>>,
    /// The revision that a rollback returns to.
    #[serde(skip)]
    pub returns_to: Option<u64>,
}

/// One change in a view.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub action: Action,
    pub verb: String,
    pub may_destroy: bool,
    pub address: Option<String>,
    /// Describes the resource that the change acts on.
    pub subject: String,
    /// The source address of its plugin.
    #[serde(default)]
    pub plugin: Option<String>,
    #[serde(default)]
    pub creates_first: bool,
    pub api_version: Option<String>,
    pub kind: Option<String>,
    pub notes: Vec<String>,
    /// What else the change deletes, or may delete. Saved plans of format 1 lack it.
    #[serde(default)]
    pub also_deletes: Vec<String>,
    pub forced_by: Vec<String>,
    pub before: Option<Arc<Json>>,
    pub after: Option<Arc<Json>>,
}

/// One changed output in a view.
#[derive(Serialize, Deserialize)]
pub struct OutputEntry {
    pub name: String,
    pub action: Action,
    pub text: String,
    pub before: Json,
    pub after: Json,
}

impl View {
    pub(super) fn of(plan: &Plan, warnings: Vec<Vec<String>>, secrets: &KnownSecrets) -> Self {
        let (steps, names_clusters) = (plan.steps(), plan.locations().count() > 1);
        Self {
            goal: plan.goal,
            clusters: plan.locations().map(|it| (it.server.clone(), it.context.clone())).collect(),
            stack: plan.stack.name.clone(),
            home: plan.stack.home.clone(),
            entries: steps.iter().map(|step| entry(step, names_clusters, secrets)).collect(),
            outputs: plan.outputs.iter().map(output).collect(),
            tally: plan.has_changes().then(|| tally(&steps)),
            further_counts: further_counts(&steps),
            drift: plan
                .instances()
                .flat_map(|it| drift::entries(it.address, it.change, secrets))
                .collect(),
            warnings,
            returns_to: plan.returns_to,
        }
    }

    /// The message for a plan with no changes.
    pub fn no_changes_message(&self) -> &'static str {
        match self.goal {
            Goal::Converge if self.returns_to.is_some() => {
                "The stack is as it was in that revision."
            }
            Goal::Converge => "Your infrastructure matches the configuration.",
            Goal::Forget => "The stack holds nothing at that address.",
            Goal::Destroy => "There is nothing to destroy.",
        }
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        self.address.as_deref().unwrap_or("a member with no recorded address")
    }
}

fn entry(step: &Step, names_clusters: bool, secrets: &KnownSecrets) -> Entry {
    let Step { address, location, change, side_effects, .. } = step;
    let verb = words::of(change.action).verb;
    let place =
        location.filter(|_| names_clusters).map(|location| format!(" at {}", location.server));
    let typed = |key: &str| {
        let text = change.body[key].as_str().or_else(|| change.live.as_ref()?[key].as_str());
        text.filter(|_| change.plugin.is_none()).map(str::to_owned)
    };
    Entry {
        action: change.action,
        verb: match change.action {
            _ if change.unchecked == Some(Unchecked::UnknownInstances) => "expand later".to_owned(),
            Action::Delete | Action::Forget if change.uncertain => format!("may {verb}"),
            Action::Replace if change.adoption.is_some() => "adopt and replace".to_owned(),
            _ if change.uncertain => format!("{verb}, or may replace"),
            _ => verb.to_owned(),
        },
        may_destroy: step.may_destroy(),
        address: address.map(ToString::to_string),
        subject: subject(step) + place.as_deref().unwrap_or_default(),
        plugin: change.plugin.clone(),
        creates_first: change.creates_first,
        api_version: typed("apiVersion"),
        kind: typed("kind"),
        notes: notes(step, secrets),
        also_deletes: side_effects.losses.iter().map(|loss| lost(&loss.id, secrets)).collect(),
        forced_by: change.forced_by.clone(),
        before: change.diff.before.clone(),
        after: change.diff.after.clone(),
    }
}

fn output(OutputChange { name, before, after }: &OutputChange) -> OutputEntry {
    let is_secret = before.iter().chain(after).any(Value::contains_sensitive);
    let json = |side: &Option<Value>| match side {
        Some(_) if is_secret => SENSITIVE.into(),
        Some(value) if value.contains_unknown() => UNKNOWN.into(),
        side => side.as_ref().map(Value::to_json).unwrap_or_default(),
    };
    OutputEntry {
        name: name.clone(),
        action: match (before, after) {
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Update,
        },
        text: if is_secret {
            SENSITIVE.to_owned()
        } else {
            before.iter().chain(after).join(" -> ")
        },
        before: json(before),
        after: json(after),
    }
}

fn subject(Step { previous, change, .. }: &Step) -> String {
    let previous = previous.filter(|_| change.action == Action::Replace && !change.creates_first);
    match (previous, change.subject()) {
        (Some(old), Some(new)) => format!("{old} -> {new}"),
        (Some(old), None) => format!("{old} -> a new name"),
        (None, Some(subject)) => subject,
        _ if change.family == Family::Data => {
            change.target.as_ref().map_or_else(|| "a data source".to_owned(), ObjectId::to_string)
        }
        _ => format!("{}, named after apply", change.body["kind"].as_str().unwrap_or("an object")),
    }
}

/// Names a lost resource. An object's name is shown even if it is sensitive, but a file's is not.
fn lost(id: &ResourceId, secrets: &KnownSecrets) -> String {
    match id {
        ResourceId::File(_) => secrets.hide(&id.to_string(), SENSITIVE),
        _ => id.to_string(),
    }
}

fn notes(Step { change, side_effects, .. }: &Step, secrets: &KnownSecrets) -> Vec<String> {
    let unchecked = change.unchecked.as_ref().map(|unchecked| match unchecked {
        Unchecked::UnknownValues => {
            "checked in full during the apply, when its values are known".to_owned()
        }
        Unchecked::UnknownCluster => {
            "checked during the apply, when its provider's settings are known".to_owned()
        }
        Unchecked::ProviderNotReady => {
            "checked during the apply, when its provider is ready".to_owned()
        }
        Unchecked::UnknownInstances => "its `count` or `for_each` is known after apply; each \
                                        instance will look like this"
            .to_owned(),
        Unchecked::Forbidden(_) => {
            "approximate: you may not write it, so the server did not check this".to_owned()
        }
        Unchecked::Awaits(missing) => {
            format!("checked in full during the apply; as of now, {missing}")
        }
    });
    let is_removal = matches!(change.action, Action::Delete | Action::Forget);
    let notes = [
        (!change.forced_by.is_empty())
            .then(|| format!("forced by {}", change.forced_by.join(", "))),
        (change.action == Action::Adopt && change.diff.before == change.diff.after)
            .then(|| "its content stays as it is".to_owned()),
        (change.action == Action::Read)
            .then(|| "read during the apply, after what it depends on".to_owned()),
        (change.action == Action::Forget && change.family != Family::Addressed)
            .then(|| "it stays in the cluster".to_owned()),
        (is_removal && change.uncertain).then(|| {
            "it stays if a block that is not fully known yet turns out to name it".to_owned()
        }),
        unchecked,
    ];
    let runs =
        |when: &'static str| move |command: &Command| format!("runs {when}: {}", command.shown());
    let commands = side_effects.destroy_commands.iter().map(runs("first"));
    let commands = commands.chain(side_effects.commands.iter().map(runs("afterwards")));
    let losses = side_effects.losses.iter().map(|loss| {
        let verb = if loss.is_certain { "also deletes" } else { "may also delete" };
        format!("{verb} {}", lost(&loss.id, secrets))
    });
    let unseen = side_effects.unseen.iter().map(|what| format!("could not look at {what}"));
    let reverted = change.drift.iter().filter(|it| it.is_reverted);
    let notes = (notes.into_iter().flatten())
        .chain(reverted.map(|it| format!("drift: {}", drift::note(it, change, secrets))))
        .chain(change.notes.clone())
        .chain(losses)
        .chain(unseen)
        .chain(commands);
    notes.flat_map(|note| note.lines().map(str::to_owned).collect_vec()).collect()
}

fn is_unexpanded(change: &Change) -> bool {
    change.unchecked == Some(Unchecked::UnknownInstances)
}

/// How many steps are certain to take one of these actions.
fn count(steps: &[Step], actions: &[Action]) -> usize {
    let is_doubtful =
        |it: &Change| it.uncertain && matches!(it.action, Action::Delete | Action::Forget);
    let certain = steps.iter().filter(|it| !is_unexpanded(it.change) && !is_doubtful(it.change));
    certain.filter(|it| actions.contains(&it.change.action)).count()
}

/// Atlantis and tfcmt parse this, so it has no word that Terraform lacks.
fn tally(steps: &[Step]) -> String {
    let adopted = || steps.iter().map(|step| step.change).filter(|it| it.adoption.is_some());
    let imports = match adopted().count() {
        0 => String::new(),
        count => format!("{count} to import, "),
    };
    let altered = adopted().filter(|it| it.action == Action::Adopt && it.alters_content());
    format!(
        "{imports}{} to add, {} to change, {} to destroy",
        count(steps, &[Action::Create, Action::Replace]),
        count(steps, &[Action::Update]) + altered.count(),
        count(steps, &[Action::Delete, Action::Replace]),
    )
}

fn further_counts(steps: &[Step]) -> String {
    let changes = || steps.iter().map(|step| step.change);
    let counts = [
        (count(steps, &[Action::Replace]), "to replace"),
        (count(steps, &[Action::Forget]), "to forget"),
        (changes().filter(|it| is_unexpanded(it)).count(), "to expand later"),
        (changes().filter(|it| it.uncertain).count(), "that may be destroyed"),
    ];
    let shown = counts.into_iter().filter(|(count, _)| *count > 0);
    shown.map(|(count, words)| format!("{count} {words}")).join(", ")
}
