//! Reading the live objects of a release, with few requests.

use foldhash::HashMap;
use futures::future::try_join_all;
use itertools::Itertools;

use super::drift;
use super::part::Part;
use crate::cluster::{Api, ApiError, Cluster, Detail, Filter};
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt};
use crate::providers::kubernetes::release_labels::MANAGED_BY_HELM;

/// Fewer objects of one kind are read one by one.
const WORTH_A_LIST: usize = 3;
/// Other releases may match a list's labels too, so it is cut at this multiple of what is sought.
const LIST_MARGIN: usize = 16;

/// What the cluster has under a part's name.
#[derive(Clone)]
pub enum Live {
    Present(Json),
    Missing,
    /// The user may not read it, or its API is down. It holds the server's words.
    Unreadable(String),
}

/// A part and its live object, in the API version of the manifest.
#[derive(Clone)]
pub struct Observed {
    pub part: Part,
    /// `None` if the cluster does not serve that version of its kind.
    pub api: Option<Api>,
    pub live: Live,
}

impl Observed {
    pub fn present(&self) -> Option<&Json> {
        if let Live::Present(object) = &self.live { Some(object) } else { None }
    }

    /// Whether an edit could outlast an upgrade. Removing a field leaves no writer behind.
    pub fn may_stay_edited(&self) -> bool {
        self.present().is_some_and(|live| self.part.is_custom() || drift::has_other_writers(live))
    }
}

/// Keeps the order of `parts`.
pub async fn observe(cluster: &Cluster, parts: Vec<Part>) -> Result<Vec<Observed>, Diagnostic> {
    let groups = parts.into_iter().enumerate().into_group_map_by(|(_, Part { id, object })| {
        (object["apiVersion"].text().to_owned(), id.kind.clone(), id.namespace.clone())
    });
    let read = async |group: Vec<(usize, Part)>| {
        let (positions, parts): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        Ok::<_, Diagnostic>(positions.into_iter().zip(observe_kind(cluster, parts).await?))
    };
    let all = try_join_all(groups.into_values().map(read)).await?.into_iter().flatten();
    Ok(all.sorted_by_key(|(position, _)| *position).map(|(_, observed)| observed).collect())
}

/// The same, with no request for what has been `seen` under another revision's manifest.
pub async fn observe_again(
    cluster: &Cluster,
    parts: Vec<Part>,
    seen: Vec<Observed>,
) -> Result<Vec<Observed>, Diagnostic> {
    let key = |part: &Part| (part.id.clone(), part.object["apiVersion"].text().to_owned());
    let mut seen: HashMap<_, _> = seen.into_iter().map(|it| (key(&it.part), it)).collect();
    let (mut unseen, mut all) = (vec![], vec![]);
    for part in parts {
        match seen.remove(&key(&part)) {
            Some(old) => all.push(Some(Observed { part, ..old })),
            None => {
                all.push(None);
                unseen.push(part);
            }
        }
    }
    let mut fresh = observe(cluster, unseen).await?.into_iter();
    Ok(all.into_iter().filter_map(|it| it.or_else(|| fresh.next())).collect())
}

/// The `parts` share their API version, kind and namespace.
async fn observe_kind(cluster: &Cluster, parts: Vec<Part>) -> Result<Vec<Observed>, Diagnostic> {
    let Some(Part { id, object }) = parts.first() else { return Ok(vec![]) };
    let api = cluster.api(object["apiVersion"].text(), &id.kind.kind).await;
    let mut listed = match &api {
        Ok(Some(api)) if api.namespaced && parts.len() >= WORTH_A_LIST => {
            list(cluster, api, &parts).await
        }
        _ => HashMap::default(),
    };
    let one = async |(listed, part): (Option<Json>, Part)| {
        let id = &part.id;
        let live = match &api {
            _ if listed.is_some() => Ok(listed),
            Ok(Some(api)) => cluster.get(api, id.namespace.as_deref(), &id.name).await,
            other => other.clone().map(|_| None),
        };
        let live = match live {
            Ok(live) => live.map_or(Live::Missing, Live::Present),
            Err(error) if is_unreadable(&error) => Live::Unreadable(error.to_string()),
            // No object can have that name, as the check of its creation will say.
            Err(error) if error.is_invalid() => Live::Missing,
            Err(error) => return Err(error.while_trying_to(format!("read {id}"))),
        };
        Ok(Observed { part, api: api.clone().ok().flatten(), live })
    };
    try_join_all(parts.into_iter().map(|part| (listed.remove(&part.id.name), part)).map(one)).await
}

fn is_unreadable(error: &ApiError) -> bool {
    error.is_forbidden() || error.is_unavailable()
}

/// By name. It only saves requests: whatever it lacks, for whatever reason, is asked for by name.
async fn list(cluster: &Cluster, api: &Api, parts: &[Part]) -> HashMap<String, Json> {
    let labels = parts[0].object["metadata"]["labels"].as_object().into_iter().flatten();
    let shared = labels
        .filter(|(key, value)| parts.iter().all(|it| it.object.label(key) == Some(value.text())))
        .map(|(key, value)| (key.as_str(), value.text()))
        .filter(|(key, _)| *key != MANAGED_BY_HELM.0);
    let labels = &shared.chain([MANAGED_BY_HELM]).map(|(key, it)| format!("{key}={it}")).join(",");
    let filter = Filter { labels, limit: Some(parts.len() * LIST_MARGIN), ..Filter::default() };
    let listed = cluster.select(api, parts[0].id.namespace.as_deref(), filter, Detail::Whole).await;
    let named = |object: Json| Some((object.name()?.to_owned(), object));
    listed.into_iter().flatten().filter_map(named).collect()
}
