//! The baseline: the same work as bare concurrent requests, with no ordering and no checks.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::apps::v1::Deployment;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, ResourceExt};
use serde_json::Value;

use super::Figures;
use super::measure::{median, seconds};
use super::program_round::{CHANGED, CREATE, DESTROY, UNCHANGED};
use super::workload::{APPS, Edit, NAMESPACE, Workspace, settle};

/// The number of requests in flight, which is hullform's default.
const IN_FLIGHT: usize = 16;
pub const APPLY: &str = "?fieldManager=floor&force=true";

fn collection(object: &Value) -> String {
    let [version, kind] =
        ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap_or_default());
    format!(
        "/{}/{version}/namespaces/{NAMESPACE}/{}s",
        if version == "v1" { "api" } else { "apis" },
        kind.to_lowercase()
    )
}

pub async fn send_all(
    client: &Client,
    requests: impl Iterator<Item = http::Result<http::Request<Vec<u8>>>>,
) -> Result<()> {
    let answers = stream::iter(requests)
        .map(async |request| anyhow::Ok(client.request_text(request?).await?));
    answers.buffer_unordered(IN_FLIGHT).try_for_each(async |_| Ok(())).await
}

async fn for_each(client: &Client, objects: &[Value], method: &str, query: &str) -> Result<()> {
    let request = |object: &Value| {
        let url = format!(
            "{}/{}{query}",
            collection(object),
            object["metadata"]["name"].as_str().unwrap_or_default()
        );
        let body = if method == "PATCH" { object.to_string().into_bytes() } else { vec![] };
        http::Request::builder()
            .method(method)
            .uri(url)
            .header("content-type", "application/apply-patch+yaml")
            .body(body)
    };
    send_all(client, objects.iter().map(request)).await
}

pub async fn create(client: &Client, objects: &[Value]) -> Result<()> {
    for_each(client, objects, "PATCH", APPLY).await
}

pub async fn dry_run(client: &Client, objects: &[Value], query: &str) -> Result<()> {
    for_each(client, objects, "PATCH", &format!("{query}&dryRun=All")).await
}

pub async fn create_until_ready(client: &Client, objects: &[Value], query: &str) -> Result<()> {
    tokio::try_join!(for_each(client, objects, "PATCH", query), all_ready(client)).map(drop)
}

async fn all_ready(client: &Client) -> Result<()> {
    let mut changes = watcher(
        Api::<Deployment>::namespaced(client.clone(), NAMESPACE),
        watcher::Config::default(),
    )
    .applied_objects()
    .boxed();
    let mut ready = HashSet::new();
    while ready.len() < APPS
        && let Some(deployment) =
            tokio::time::timeout(Duration::from_secs(120), changes.try_next()).await??
    {
        if deployment.status.as_ref().is_some_and(|status| status.available_replicas == Some(1)) {
            ready.insert(deployment.name_any());
        }
    }
    Ok(())
}

pub fn round(hullform: &Path) -> Result<Figures> {
    let (workspace, runtime) = (Workspace::new()?, tokio::runtime::Runtime::new()?);
    let client = runtime.block_on(async { workspace.sandbox.admin().client() })?;
    let objects = |edit| workspace.objects(hullform, edit);
    let (original, changed) = (objects(Edit::None)?, objects(Edit::EveryObject)?);
    let repeated = |once: &dyn Fn() -> Result<()>| {
        anyhow::Ok(median((0..5).map(|_| seconds(once)).collect::<Result<_>>()?))
    };
    settle();
    let created = seconds(|| runtime.block_on(create_until_ready(&client, &original, APPLY)))?;
    let mut figures = vec![(CREATE, created)];
    settle();
    let lists: BTreeSet<_> = original.iter().map(collection).collect();
    figures.push((
        UNCHANGED,
        repeated(&|| {
            runtime.block_on(send_all(
                &client,
                lists.iter().map(|url| http::Request::get(url).body(vec![])),
            ))
        })?,
    ));
    figures.push((CHANGED, repeated(&|| runtime.block_on(dry_run(&client, &changed, APPLY)))?));
    figures
        .push((DESTROY, seconds(|| runtime.block_on(for_each(&client, &original, "DELETE", "")))?));
    Ok(figures)
}
