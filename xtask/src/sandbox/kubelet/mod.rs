//! A simulated kubelet. It runs nothing: it reports what each container's image says would happen.

mod container;
mod environment;
mod image;
mod logs;
mod pod;
mod timeline;

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Event, Node, Pod};
use kube::api::PostParams;
use kube::runtime::controller::Action;
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::json;
use tokio_rustls::TlsAcceptor;

use super::controller::{self, api_of, delete_now, set_status};
use super::server;
use container::{Run, after_deletion};
use pod::{Admission, Snapshot};

const NODE_NAME: &str = "sandbox";
const NODE_ADDRESS: &str = "127.0.0.1";
/// Pod addresses are made up, and never dialled. Endpoints refuse loopback addresses, so these
/// come from a range that is reserved for benchmarks.
const POD_NETWORK: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);

pub(super) async fn start(client: &Client, tls: TlsAcceptor) -> anyhow::Result<()> {
    let reader = client.clone();
    let port = server::spawn(Some(tls), move |request| logs::serve(reader.clone(), request));
    register_node(client, port.await?).await?;
    let kubelet = Arc::new(Kubelet::default());
    let selector = format!("spec.nodeName={NODE_NAME}");
    controller::spawn(client, &selector, move |client, pod| Arc::clone(&kubelet).sync(client, pod));
    Ok(())
}

async fn register_node(client: &Client, port: u16) -> anyhow::Result<()> {
    let labels = json!({
        "kubernetes.io/hostname": NODE_NAME,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
    });
    let capacity =
        json!({ "cpu": "100k", "memory": "1Pi", "ephemeral-storage": "1Pi", "pods": "100k" });
    let node: Node = serde_json::from_value(json!({
        "metadata": { "name": NODE_NAME, "labels": labels },
        "status": {
            "capacity": capacity,
            "allocatable": capacity,
            "addresses": [{ "type": "InternalIP", "address": NODE_ADDRESS }],
            "daemonEndpoints": { "kubeletEndpoint": { "Port": port } },
            "conditions": [{ "type": "Ready", "status": "True", "reason": "KubeletReady" }],
        },
    }))?;
    Api::all(client.clone()).create(&PostParams::default(), &node).await?;
    Ok(())
}

#[derive(Default)]
struct Kubelet {
    /// By the pod's uid. Entries stay, so their number gives each pod an address of its own.
    admissions: Mutex<HashMap<Option<String>, Admission>>,
}

impl Kubelet {
    async fn sync(self: Arc<Self>, client: Client, pod: Arc<Pod>) -> kube::Result<Action> {
        let api = api_of(&client, &*pod);
        let phase = pod.status.as_ref().and_then(|status| status.phase.as_deref());
        let finished = matches!(phase, Some("Succeeded" | "Failed"));
        if pod.metadata.deletion_timestamp.is_some() {
            // Only the holder of a finalizer, such as a Job, gets to see how the pod ended.
            if !finished && !pod.finalizers().is_empty() {
                let (mut status, live) = (json!({ "phase": "Failed" }), json!(pod.status));
                for list in ["initContainerStatuses", "containerStatuses"] {
                    let statuses = live[list].as_array().into_iter().flatten();
                    status[list] =
                        statuses.map(|it| after_deletion(it, Timestamp::now())).collect();
                }
                set_status(&api, &pod, status).await?;
            }
            delete_now(&api, &pod).await?;
        }
        if finished || pod.metadata.deletion_timestamp.is_some() {
            return Ok(Action::await_change());
        }

        if phase == Some("Pending")
            && let Some(status) = environment::missing_config_status(&client, &pod).await?
        {
            if status["containerStatuses"] != json!(pod.status)["containerStatuses"] {
                set_status(&api, &pod, status).await?;
            }
            return Ok(Action::requeue(std::time::Duration::from_millis(500)));
        }
        let admission = self.admit(&pod);
        let now = Timestamp::now();
        let snapshot = Snapshot::new(&pod, admission, now);
        if let Some(status) = snapshot.status_change() {
            // First, so that whoever sees the status finds its explanation. Events are best effort.
            for run in snapshot.runs() {
                _ = warn(&client, &pod, run).await;
            }
            set_status(&api, &pod, status).await?;
        }
        Ok(match snapshot.runs().filter_map(|run| run.moment.until).min() {
            Some(time) => Action::requeue(time.duration_since(now).unsigned_abs()),
            None => Action::await_change(),
        })
    }

    fn admit(&self, pod: &Pod) -> Admission {
        let mut admissions = self.admissions.lock().unwrap_or_else(PoisonError::into_inner);
        let address = Ipv4Addr::from_bits(POD_NETWORK.to_bits() + admissions.len() as u32 + 1);
        *admissions.entry(pod.uid()).or_insert(Admission { time: Timestamp::now(), address })
    }
}

/// Records the Event with which a real kubelet explains a container's trouble, if it has any.
async fn warn(client: &Client, pod: &Pod, run: &Run<'_>) -> kube::Result<()> {
    let Some((reason, message)) = run.warning() else { return Ok(()) };
    let mut subject = pod.object_ref(&());
    subject.field_path = Some(run.field_path());
    let now = Timestamp::now();
    let event = serde_json::from_value(json!({
        "metadata": { "generateName": format!("{}-", pod.name_any()), "namespace": pod.namespace() },
        "involvedObject": subject,
        "type": "Warning",
        "reason": reason,
        "message": message,
        "count": 1,
        "firstTimestamp": now,
        "lastTimestamp": now,
        "source": { "component": "kubelet", "host": NODE_NAME },
    }));
    let event: Event = event.map_err(kube::Error::SerdeError)?;
    api_of(client, &event).create(&PostParams::default(), &event).await.map(drop)
}
