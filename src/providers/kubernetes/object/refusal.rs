//! Reading the server's refusals: what is only missing, what another step could cure, and which
//! fields are at fault.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::cluster::ApiError;
use crate::diagnostic::Diagnostic;
use crate::manifest::magnitude;
use crate::object::{GroupKind, Json, JsonExt, ObjectId, Path};
use crate::plan::{Ground, Prerequisite, Refusal, Secrets, Unchecked};
use crate::providers::kubernetes::custom::is_custom_kind;
use crate::providers::kubernetes::fields;

/// How admission names an object that it cannot find: its kind, whether that is namespaced, and
/// a pattern that captures the name.
const MISSING: &[(&str, bool, &str)] = &[
    (GroupKind::NAMESPACE, false, r#"^namespaces "([^"]+)" not found"#),
    ("ServiceAccount", true, r#"serviceaccount "([^"]+)" not found"#),
    ("PriorityClass.scheduling.k8s.io", false, r"no PriorityClass with name (\S+) was found"),
    ("RuntimeClass.node.k8s.io", false, r#"RuntimeClass "([^"]+)" not found"#),
];

fn pattern(text: &str) -> Option<Regex> {
    Regex::new(text).ok()
}

/// Why the server did not judge `body`, if it did not.
pub fn obstacle(error: &ApiError, body: &Json) -> Option<Unchecked> {
    prerequisite(error, body)
        .map(Unchecked::Awaits)
        .or_else(|| error.is_denied_by_rbac().then(|| Unchecked::Forbidden(error.to_string())))
}

/// What the server lacks, if that is all that is wrong with `body`.
pub fn prerequisite(error: &ApiError, body: &Json) -> Option<Prerequisite> {
    static PATTERNS: LazyLock<Vec<Option<Regex>>> =
        LazyLock::new(|| MISSING.iter().map(|(.., text)| pattern(text)).collect());
    let status = error.status()?;
    if error.is_webhook_down() {
        return Some(Prerequisite::Webhook(
            status.message.trim_start_matches("Internal error occurred: ").to_owned(),
        ));
    }
    let named = MISSING.iter().zip(&*PATTERNS).find_map(|((kind, namespaced, _), pattern)| {
        let name = pattern.as_ref()?.captures(&status.message)?.get(1)?.as_str();
        Some(ObjectId::new(*kind, body.namespace().filter(|_| *namespaced), name))
    });
    match (named, body.get("roleRef")) {
        _ if !error.is_not_found() && !error.is_forbidden() => None,
        (Some(id), _) => Some(Prerequisite::Object(id)),
        _ if error.is_forbidden() => None,
        // Someone who may not bind any role is told that the one named is not found.
        (None, Some(role)) => {
            let kind = format!("{}.rbac.authorization.k8s.io", role["kind"].text());
            let namespace = body.namespace().filter(|_| role["kind"] == "Role");
            Some(Prerequisite::Object(ObjectId::new(kind, namespace, role["name"].text())))
        }
        (None, None) => Some(Prerequisite::Kind {
            kind: GroupKind::of(body)?,
            api_version: body["apiVersion"].text().to_owned(),
        }),
    }
}

/// A refusal of `body` that another step could cure, or else the error. `reported` says it in words.
pub fn curable(error: &ApiError, body: &Json, reported: Diagnostic) -> Result<Refusal, Diagnostic> {
    match ground(error, body) {
        Some(ground) => Ok(Refusal {
            ground,
            object: body.clone(),
            message: error.to_string(),
            error: reported,
        }),
        None => Err(reported),
    }
}

fn ground(error: &ApiError, body: &Json) -> Option<Ground> {
    let (message, causes) = (&error.status()?.message, error.causes());
    let says = |words| message.contains(words);
    let is_only_about =
        |field| !causes.is_empty() && causes.iter().all(|cause| cause.field.contains(field));
    let is_custom = GroupKind::of(body).is_some_and(|kind| is_custom_kind(&kind));
    let is_of_metadata = causes.iter().any(|cause| cause.field.starts_with("metadata."));
    Some(match () {
        () if says("admission webhook") => Ground::Webhook,
        () if says("ValidatingAdmissionPolicy '") => Ground::Admission,
        () if says("exceeded quota") && fits_an_unused_quota(message) => Ground::Quota,
        () if says("is being terminated") || error.is_denied_by_rbac() => return None,
        () if error.is_forbidden() => Ground::Admission,
        () if !error.is_invalid() => return None,
        () if body.is_kind("Service") && says("already allocated") => Ground::Allocation,
        // A LimitRange fills these in before they are validated.
        () if body.is_kind("Pod") && is_only_about(".resources.") => Ground::Admission,
        () if is_custom && !is_of_metadata => Ground::Schema,
        () => return None,
    })
}

/// The message ends as in `requested: cpu=2,pods=1, used: cpu=1,pods=1, limited: cpu=2,pods=1`.
fn fits_an_unused_quota(message: &str) -> bool {
    let amounts = |label: &str| {
        let list = message.split(", ").find_map(|it| it.strip_prefix(label)).unwrap_or_default();
        list.split(',').map(|it| magnitude(it.split_once('=')?.1))
    };
    amounts("requested: ").zip(amounts("limited: ")).all(|(requested, limit)| requested <= limit)
}

/// Masks every spelling in which the server or a container could repeat a secret of `objects`.
pub fn hide_secrets(text: &str, objects: &[&Json], sensitive: &[Path]) -> String {
    Secrets::of(objects, sensitive).hide(&without_dump(text))
}

/// Each field that the server names, with its reason. An unknown field is named only in the text.
pub fn faults(error: &ApiError) -> Vec<(String, String)> {
    static IN_TEXT: LazyLock<Option<Regex>> =
        LazyLock::new(|| pattern(r#"(?m)unknown field "([^"]+)"|[ \n]\.([^\s:]+): ([^\n]+)$"#));
    let causes = error.causes().iter().map(|cause| (cause.field.clone(), cause.message.clone()));
    let text = error.to_string();
    let in_text = IN_TEXT
        .iter()
        .filter(|_| error.causes().is_empty())
        .flat_map(|pattern| pattern.captures_iter(&text));
    let in_text = in_text.filter_map(|found| {
        let reason = found.get(3).map_or("unknown field", |reason| reason.as_str());
        Some((found.get(1).or(found.get(2))?.as_str().to_owned(), reason.to_owned()))
    });
    causes.chain(in_text).unique().collect()
}

/// The server quotes a refused struct in full, which can be a whole pod template.
fn without_dump(reason: &str) -> String {
    match (reason.split_once("Invalid value: "), reason.rsplit_once("}: ")) {
        (Some((before, value)), Some((_, after)))
            if !value.starts_with('"') && value.len() - after.len().min(value.len()) > 80 =>
        {
            format!("{before}Invalid value: {after}")
        }
        _ => reason.to_owned(),
    }
}

pub fn immutable_fields(error: &ApiError) -> Vec<String> {
    let causes = error.causes().iter();
    let causes =
        causes.filter(|it| !it.field.is_empty() && fields::is_immutable_error(&it.message));
    causes.map(|cause| cause.field.clone()).unique().collect()
}

/// Whether the server may have objected only to the stand-ins for unknown values.
pub fn may_pass_once_known(error: &ApiError, unknown: &[Path]) -> bool {
    let is_about_known = |field: &str| {
        !field.is_empty() && !unknown.iter().any(|path| path.overlaps(&Path::parse(field)))
    };
    let is_sure = unknown.iter().all(fields::is_free_text)
        && error.causes().iter().any(|cause| is_about_known(&cause.field));
    !unknown.is_empty() && error.status().is_some() && !is_sure
}
