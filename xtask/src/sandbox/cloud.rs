//! Stands in for a cloud: gives addresses to load balancers and Ingresses, and volumes to claims.

use std::sync::Arc;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Service};
use k8s_openapi::api::networking::v1::Ingress;
use k8s_openapi::api::storage::v1::StorageClass;
use kube::api::PostParams;
use kube::runtime::controller::Action;
use kube::{Api, Client, Resource, ResourceExt, Result};
use serde_json::{Value, json};

use super::controller::{self, api_of, delete_now, set_status};

/// The load balancer or ingress class that never gets an address.
const PENDING_CLASS: &str = "pending";
const PROVISIONER: &str = "sandbox.hullform.dev/volumes";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

pub(super) fn start(client: &Client) {
    controller::spawn(client, "spec.type=LoadBalancer", expose_service);
    controller::spawn(client, "", expose_ingress);
    controller::spawn(client, "", provision);
    controller::spawn(client, "", reclaim);
}

fn address() -> Value {
    json!({ "loadBalancer": { "ingress": [{ "ip": "127.0.0.1" }] } })
}

async fn expose_service(client: Client, service: Arc<Service>) -> Result<Action> {
    let class = service.spec.as_ref().and_then(|spec| spec.load_balancer_class.as_deref());
    if class != Some(PENDING_CLASS) {
        set_status(&api_of(&client, &*service), &service, address()).await?;
    }
    Ok(Action::await_change())
}

async fn expose_ingress(client: Client, ingress: Arc<Ingress>) -> Result<Action> {
    let class = ingress.spec.as_ref().and_then(|spec| spec.ingress_class_name.as_deref());
    if class.or(annotation(&*ingress, "kubernetes.io/ingress.class")) != Some(PENDING_CLASS) {
        set_status(&api_of(&client, &*ingress), &ingress, address()).await?;
    }
    Ok(Action::await_change())
}

async fn provision(client: Client, claim: Arc<PersistentVolumeClaim>) -> Result<Action> {
    // The volume controller asks for a volume by this annotation. If the class waits for a
    // consumer, it does so only once the scheduler has selected a node.
    let asked = annotation(&*claim, "volume.kubernetes.io/storage-provisioner");
    let spec = claim.spec.clone().unwrap_or_default();
    if asked != Some(PROVISIONER) || spec.volume_name.is_some() {
        return Ok(Action::await_change());
    }
    let class_name = spec.storage_class_name.unwrap_or_default();
    let class = Api::<StorageClass>::all(client.clone()).get(&class_name).await?;
    let name = format!("pvc-{}", claim.uid().unwrap_or_default());
    let volume = serde_json::from_value(json!({
        "metadata": { "name": name, "annotations": { PROVISIONED_BY: PROVISIONER } },
        "spec": {
            "claimRef": claim.object_ref(&()),
            "storageClassName": class_name,
            "accessModes": spec.access_modes,
            "volumeMode": spec.volume_mode,
            "capacity": spec.resources.and_then(|resources| resources.requests),
            "persistentVolumeReclaimPolicy": class.reclaim_policy,
            "hostPath": { "path": format!("/never-mounted/{name}") },
        },
    }));
    let volume: PersistentVolume = volume.map_err(kube::Error::SerdeError)?;
    Api::all(client).create(&PostParams::default(), &volume).await?;
    Ok(Action::await_change())
}

async fn reclaim(client: Client, volume: Arc<PersistentVolume>) -> Result<Action> {
    let phase = volume.status.as_ref().and_then(|status| status.phase.as_deref());
    let policy = volume.spec.as_ref().and_then(|s| s.persistent_volume_reclaim_policy.as_deref());
    let owner = annotation(&*volume, PROVISIONED_BY);
    if (owner, phase, policy) == (Some(PROVISIONER), Some("Released"), Some("Delete")) {
        delete_now(&Api::all(client), &*volume).await?;
    }
    Ok(Action::await_change())
}

fn annotation<'a>(object: &'a impl Resource, key: &str) -> Option<&'a str> {
    object.annotations().get(key).map(String::as_str)
}
