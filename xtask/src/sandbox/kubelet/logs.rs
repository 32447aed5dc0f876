//! Serves container logs to the API server.

use anyhow::Result;
use http::{Request, Response, StatusCode, Uri};
use hyper::body::Incoming;
use k8s_openapi::api::core::v1::Pod;
use kube::client::Body;
use kube::{Api, Client};

use super::image;
use crate::sandbox::server::parameter;

pub async fn serve(client: Client, request: Request<Incoming>) -> Result<Response<Body>> {
    let (status, text) = answer(client, request.uri()).await?;
    Ok(Response::builder().status(status).body(text.into_bytes().into())?)
}

async fn answer(client: Client, uri: &Uri) -> Result<(StatusCode, String)> {
    let segments: Vec<_> = uri.path().split('/').collect();
    let ["", "containerLogs", namespace, pod, container] = segments[..] else {
        return Ok((StatusCode::NOT_FOUND, "the simulated kubelet serves only logs".into()));
    };
    let query = uri.query().unwrap_or_default();
    let subject = format!("container {container:?} in pod {pod:?}");
    let refuse = |message| Ok((StatusCode::BAD_REQUEST, message));

    let pod = Api::<Pod>::namespaced(client, namespace).get(pod).await?.status.unwrap_or_default();
    let mut statuses =
        pod.init_container_statuses.into_iter().chain(pod.container_statuses).flatten();
    let Some(status) = statuses.find(|status| status.name == container) else {
        return refuse(format!("{subject} is not available"));
    };
    if status.restart_count == 0 {
        if parameter(query, "previous") == Some("true") {
            return refuse(format!("previous terminated {subject} not found"));
        }
        if let Some(reason) = status.state.and_then(|state| state.waiting?.reason) {
            let reason = match reason.as_str() {
                "ErrImagePull" => "image can't be pulled",
                "ImagePullBackOff" => "trying and failing to pull image",
                other => other,
            };
            return refuse(format!("{subject} is waiting to start: {reason}"));
        }
    }
    let (_, lines) = image::look_up(&status.image);
    let tail = parameter(query, "tailLines").and_then(|count| count.parse().ok());
    let skipped = lines.len().saturating_sub(tail.unwrap_or(usize::MAX));
    Ok((StatusCode::OK, lines.iter().skip(skipped).flat_map(|line| [line, "\n"]).collect()))
}
