//! The health of a stack's members, and a cluster's stacks, as tables.

use anstyle::Style;
use serde_json::json;

use super::words::{GREEN, RED, YELLOW, masked, plain};
use crate::engine::ListedMember;
use crate::environment::KnownSecrets;
use crate::object::Json;
use crate::plan::{ResourceId, SENSITIVE};
use crate::provider::{Health, Verdict};
use crate::state::Overview;

fn wording(verdict: &Verdict) -> (Style, &'static str, Option<&String>) {
    match verdict {
        Verdict::Ready => (GREEN, "ready", None),
        Verdict::ReadyBut(caveat) => (GREEN, "ready", Some(caveat)),
        Verdict::Waiting(obstacle) => (YELLOW, "waiting", Some(obstacle)),
        Verdict::Failed(reason) => (RED, "failed", Some(reason)),
    }
}

pub fn status_as_json(
    secrets: &KnownSecrets,
    members: &[ListedMember],
    healths: &[Health],
) -> Json {
    let fields = |id: &ResourceId, Health { verdict, cause, .. }: &Health| {
        let (_, status, detail) = wording(verdict);
        let [detail, cause] =
            [detail, cause.as_ref()].map(|it| it.map(|it| secrets.hide(it, SENSITIVE)));
        json!({"subject": id.to_string(), "status": status, "detail": detail, "cause": cause})
    };
    let member = |(member, health): (&ListedMember, &Health)| {
        let mut all = fields(&member.id, health);
        all["address"] = json!(member.address.as_ref().map(ToString::to_string));
        all["objects"] = health.parts.iter().map(|(id, it)| fields(id, it)).collect();
        all
    };
    json!({
        "ready": healths.iter().all(|health| health.verdict.is_ready()),
        "members": members.iter().zip(healths).map(member).collect::<Json>(),
    })
}

/// One line for each member and each of its parts, in aligned columns.
pub fn status(secrets: &KnownSecrets, members: &[ListedMember], healths: &[Health]) -> Vec<String> {
    let width = members.iter().map(|member| member.subject().chars().count()).max().unwrap_or(0);
    let line = |subject: &str, what: String, Health { verdict, cause, .. }: &Health| {
        let (style, word, detail) = wording(verdict);
        let details: String =
            detail.into_iter().chain(cause).map(|detail| format!("; {detail}")).collect();
        format!(
            "{style}{word:7}{style:#}  {:width$}  {}\n",
            plain(subject),
            plain(&what) + masked(secrets, &details).as_str()
        )
    };
    let mut lines = vec![];
    for (member, health) in members.iter().zip(healths) {
        lines.push(line(&member.subject(), member.id.to_string(), health));
        // Indented, so that a script can tell the members by their first column.
        lines.extend(
            health.parts.iter().map(|(id, it)| format!("  {}", line("", id.to_string(), it))),
        );
    }
    lines
}

pub fn stacks(stacks: &[Overview]) -> String {
    let row = |it: &Overview| {
        [
            it.namespace.clone(),
            it.name.clone(),
            it.members.map_or("?".to_owned(), |count| count.to_string()),
            it.origin.clone().unwrap_or_default(),
        ]
    };
    let rows: Vec<_> = [["NAMESPACE", "STACK", "MEMBERS", "ORIGIN"].map(str::to_owned)]
        .into_iter()
        .chain(stacks.iter().map(row))
        .collect();
    let [first, second] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    rows.iter()
        .map(|[namespace, name, members, origin]| {
            format!("{namespace:first$}  {name:second$}  {members:>7}  {}\n", plain(origin))
        })
        .collect()
}
