//! Serves container logs to the API server.

use std::convert::Infallible;

use anyhow::Result;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use http::{Request, Response, StatusCode, Uri};
use http_body_util::StreamBody;
use hyper::body::{Bytes, Frame, Incoming};
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, Client};

use super::image::{self, Behaviour};
use crate::sandbox::server::parameter;

/// A log that is followed stays open for as long as its container really runs.
pub async fn serve(client: Client, request: Request<Incoming>) -> Result<Response<Body>> {
    let (status, text, is_running) = answer(client, request.uri()).await?;
    let is_followed =
        parameter(request.uri().query().unwrap_or_default(), "follow") == Some("true");
    let rest =
        if is_followed && is_running { stream::pending().boxed() } else { stream::empty().boxed() };
    let frames = stream::iter([Ok(Frame::data(text.into()))]).chain(rest);
    Ok(Response::builder().status(status).body(StreamBody::new(frames.boxed()))?)
}

type Body = StreamBody<BoxStream<'static, Result<Frame<Bytes>, Infallible>>>;

async fn answer(client: Client, uri: &Uri) -> Result<(StatusCode, String, bool)> {
    let segments: Vec<_> = uri.path().split('/').collect();
    let ["", "containerLogs", namespace, pod, container] = segments[..] else {
        return Ok((StatusCode::NOT_FOUND, "the simulated kubelet serves only logs".into(), false));
    };
    let query = uri.query().unwrap_or_default();
    let subject = format!("container {container:?} in pod {pod:?}");
    let refuse = |message| Ok((StatusCode::BAD_REQUEST, message, false));

    let pod = Api::<Pod>::namespaced(client, namespace).get(pod).await?.status.unwrap_or_default();
    let mut statuses =
        pod.init_container_statuses.into_iter().chain(pod.container_statuses).flatten();
    let Some(status) = statuses.find(|status| status.name == container) else {
        return refuse(format!("{subject} is not available"));
    };
    let (behaviour, lines) = image::look_up(&status.image);
    let exits_at_once =
        matches!(behaviour, Behaviour::Exits(it) if it.after.is_zero() && !it.recovers);
    let is_running = status.state.as_ref().is_some_and(|it| it.running.is_some()) && !exits_at_once;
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
    let tail = parameter(query, "tailLines").and_then(|count| count.parse().ok());
    let skipped = lines.len().saturating_sub(tail.unwrap_or(usize::MAX));
    Ok((
        StatusCode::OK,
        lines.iter().skip(skipped).flat_map(|line| [line, "\n"]).collect(),
        is_running,
    ))
}
