//! Reading the logs of containers. They are optional, so each request gets one attempt.

use std::time::Duration;

use http::Method;
use percent_encoding::utf8_percent_encode;

use super::request::Request;
use super::url::RESERVED;
use super::{Api, Cluster};
use crate::object::{Json, JsonExt};

/// The runtime stores a long line as several of 16 KiB, and the kubelet counts those. A limit in
/// bytes would cut off the end.
const LINES: usize = 24;
/// The kubelet answers with this, and no error, once the container has been removed.
const REMOVED: &str = "unable to retrieve container logs for ";
/// The kubelet asks the runtime once between the head of its answer and the end.
const TIME_TO_END: Duration = Duration::from_millis(50);

fn request(namespace: &str, pod: &str, container: &str, query: &str) -> Option<Request> {
    let url = Api::pods().item(Some(namespace), pod).ok()?;
    let url = format!("{url}/log?container={}&{query}", utf8_percent_encode(container, RESERVED));
    Some(Request { accept: "*/*", ..Request::new(Method::GET, url) })
}

impl Cluster {
    /// The last lines of a container's log.
    pub async fn log(
        &self,
        namespace: &str,
        pod: &str,
        container: &str,
        is_previous: bool,
    ) -> Option<String> {
        let query = format!("previous={is_previous}&tailLines={LINES}");
        let text = self.text(&request(namespace, pod, container, &query)?).await;
        text.filter(|text| !text.starts_with(REMOVED))
    }

    /// Whether a container's log is seen to end, as it does once the container has exited.
    pub async fn has_log_ended(&self, pod: &Json, container: &str) -> bool {
        let (namespace, name) =
            (pod.namespace().unwrap_or_default(), pod.name().unwrap_or_default());
        match request(namespace, name, container, "follow=true&tailLines=1") {
            Some(request) => self.ends_within(&request, TIME_TO_END).await,
            None => false,
        }
    }
}
