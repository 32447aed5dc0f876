//! A plan as it may be shown, in any format. It holds no secret, and a saved plan embeds it.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::words::{self, COUNTS};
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
    /// The counts of the summary line. `None` if nothing changes.
    pub tally: Option<String>,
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
    pub fn of(plan: &Plan, secrets: &KnownSecrets) -> Self {
        let (steps, names_clusters) = (plan.steps(), plan.locations().count() > 1);
        Self {
            goal: plan.goal,
            clusters: plan.locations().map(|it| (it.server.clone(), it.context.clone())).collect(),
            stack: plan.stack.name.clone(),
            home: plan.stack.home.clone(),
            entries: steps.iter().map(|step| entry(step, names_clusters, secrets)).collect(),
            outputs: plan.outputs.iter().map(output).collect(),
            tally: plan.has_changes().then(|| tally(&steps)),
        }
    }

    /// The message for a plan with no changes.
    pub fn no_changes_message(&self) -> &'static str {
        match self.goal {
            Goal::Converge => "The cluster matches the configuration.",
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
    let notes = (notes.into_iter().flatten())
        .chain(change.notes.clone())
        .chain(losses)
        .chain(unseen)
        .chain(commands);
    notes.flat_map(|note| note.lines().map(str::to_owned).collect_vec()).collect()
}

fn tally(steps: &[Step]) -> String {
    let is_open = |change: &Change| change.unchecked == Some(Unchecked::UnknownInstances);
    let is_doubtful = |change: &Change| {
        change.uncertain && matches!(change.action, Action::Delete | Action::Forget)
    };
    let count =
        |test: &dyn Fn(&Change) -> bool| steps.iter().filter(|step| test(step.change)).count();
    let certain = COUNTS.into_iter().map(|(action, words, _, is_always_shown)| {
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
