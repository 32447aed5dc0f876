//! Sending one request: a bound on requests in flight, a deadline, and retries.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE, DATE, RETRY_AFTER, WARNING};
use http_body_util::BodyExt;
use jiff::Timestamp;
use jiff::fmt::rfc2822;
use tokio::sync::Semaphore;

use super::documents::Documents;
use super::endpoint::Endpoint;
use super::error::causes;
use super::login::LoginError;
use super::request::Request;
use super::watch::{Subscription, WatchCache, Watches};
use super::{Api, ApiError, Gate, on_a_worker, transport};
use crate::diagnostic::Diagnostic;
use crate::network::is_untrusted;
use crate::object::Json;

#[derive(Clone, Copy)]
struct Limits {
    /// The timeout of one attempt.
    deadline: Duration,
    /// How long further attempts may be started.
    retry_period: Duration,
}

/// Before the first response, a failure is more likely a wrong address than a transient error.
const FIRST_CONTACT: Limits =
    Limits { deadline: Duration::from_secs(8), retry_period: Duration::from_secs(3) };
/// The server gives up on a request after a minute, and a restart takes about as long.
const ESTABLISHED: Limits =
    Limits { deadline: Duration::from_secs(70), retry_period: Duration::from_secs(60) };
/// For the head of a stream that the run can do without, and its first moment.
const OPTIONAL_STREAM: Duration = Duration::from_secs(1);
const FIRST_BACKOFF: Duration = Duration::from_millis(50);
const MAX_BACKOFF: Duration = Duration::from_secs(4);

/// An event of the HTTP client that the user may want to see. It never holds a body.
#[derive(Clone, Debug)]
pub enum Notice {
    Answered {
        request: String,
        code: u16,
        took: Duration,
    },
    Retrying {
        request: String,
        cause: String,
    },
    /// The text of a `Warning` header.
    Warning(String),
}

/// A client of one API server, with its discovery cache and its watches.
pub struct Cluster {
    pub server: String,
    pub context: Option<String>,
    pub gate: Arc<Gate>,
    endpoint: Endpoint,
    client: kube::Client,
    pub(super) documents: Documents,
    watches: Watches,
    slots: Semaphore,
    has_answered: AtomicBool,
    /// The `Date` of an answer, and when that came.
    clock: OnceLock<(Timestamp, Instant)>,
    notify: Box<dyn Fn(Notice) + Send + Sync>,
}

impl Cluster {
    /// Builds a client. It sends no request, and runs no credential plugin.
    pub fn new(
        endpoint: Endpoint,
        parallelism: usize,
        gate: Arc<Gate>,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Arc<Self>, Diagnostic> {
        let server = endpoint.server();
        let client = transport::client(&endpoint).map_err(|error| {
            ApiError::Credentials { server: server.clone(), cause: causes(&error) }
                .while_trying_to("connect")
        })?;
        Ok(Arc::new(Self {
            server,
            context: endpoint.context.clone(),
            gate,
            endpoint,
            client,
            documents: Documents::default(),
            watches: Watches::default(),
            slots: Semaphore::new(parallelism),
            has_answered: AtomicBool::new(false),
            clock: OnceLock::new(),
            notify: Box::new(notify),
        }))
    }

    /// Watches one object, through a watch that all objects with these labels share.
    pub fn subscribe(
        &self,
        api: &Api,
        namespace: Option<&str>,
        labels: &str,
        name: &str,
    ) -> Subscription {
        self.watches.subscribe(|| self.client.clone(), api, namespace, labels, name)
    }

    /// Watches all objects of a kind in a namespace. The cache stays empty if the watch is refused.
    pub async fn watch_all(&self, api: &Api, namespace: &str, fields: &'static str) -> WatchCache {
        self.watches.watch_all(|| self.client.clone(), api, namespace, fields).await
    }

    /// A kubeconfig for one run of another program, which has `folder` to itself.
    pub async fn kubeconfig(&self, folder: &Path) -> Result<Json, Diagnostic> {
        let kubeconfig = self.endpoint.kubeconfig(folder).await;
        kubeconfig.map_err(|error| self.not_logged_in(&error).while_trying_to("log in"))
    }

    pub(super) async fn send(&self, request: &Request) -> Result<Json, ApiError> {
        // The slot is kept through the pauses, so a struggling server gets fewer requests.
        let _slot = if request.is_urgent { None } else { Some(self.slots.acquire().await) };
        let (started, mut backoff, mut may_log_in) = (Instant::now(), FIRST_BACKOFF, true);
        loop {
            let credentials = self.endpoint.login.credentials().await;
            let is_renewable =
                credentials.map_err(|error| self.not_logged_in(&error))?.is_renewable;
            let guard = match request {
                _ if request.is_urgent => None,
                _ if request.is_write() => Some(self.gate.pass_to_write().await?),
                _ => Some(self.gate.pass().await),
            };
            let attempt = tokio::time::timeout(self.limits().deadline, self.attempt(request)).await;
            drop(guard);
            let (error, retry_after) = match attempt {
                Ok(Ok(json)) => return Ok(json),
                Ok(Err(failure)) => failure,
                Err(_) => (self.unreachable("no answer in time".to_owned()), None),
            };
            if matches!(error, ApiError::Credentials { .. })
                && is_renewable
                && std::mem::take(&mut may_log_in)
            {
                continue;
            }
            let retry_period = self.limits().retry_period;
            if !error.is_transient() || started.elapsed() > retry_period {
                return Err(error);
            }
            if self.has_answered.load(Ordering::Relaxed) {
                (self.notify)(Notice::Retrying {
                    request: request.to_string(),
                    cause: error.to_string(),
                });
            }
            tokio::time::sleep(retry_after.unwrap_or(backoff).min(retry_period)).await;
            backoff = (backoff * 2).min(MAX_BACKOFF);
        }
    }

    /// Fetches optional plain text, with one attempt.
    pub(super) async fn text(&self, request: &Request) -> Option<String> {
        let reply = tokio::time::timeout(FIRST_CONTACT.deadline, self.exchange(request))
            .await
            .ok()?
            .ok()?;
        reply.status().is_success().then(|| String::from_utf8_lossy(reply.body()).into_owned())
    }

    /// Whether an optional stream ends within `time` of its head. It is not sent unless a slot is free.
    pub(super) async fn ends_within(&self, request: &Request, time: Duration) -> bool {
        let Ok(_slot) = self.slots.try_acquire() else { return false };
        let ask = async {
            let request = http::Request::get(&request.url).body(vec![].into()).ok()?;
            let reply =
                self.client.send(request).await.ok().filter(|it| it.status().is_success())?;
            tokio::time::timeout(time, reply.into_body().collect()).await.ok()?.ok()
        };
        tokio::time::timeout(OPTIONAL_STREAM, ask).await.is_ok_and(|body| body.is_some())
    }

    /// The time by the server's clock, to within a second. Ours may be far from the cluster's.
    pub fn now(&self) -> Timestamp {
        let by_server =
            self.clock.get().and_then(|(time, seen)| time.checked_add(seen.elapsed()).ok());
        by_server.unwrap_or_else(Timestamp::now)
    }

    /// Sends the request once. An error comes with the server's `Retry-After`.
    async fn attempt(&self, request: &Request) -> Result<Json, (ApiError, Option<Duration>)> {
        let started = Instant::now();
        let reply = self.exchange(request).await.map_err(|error| (error, None))?;
        self.has_answered.store(true, Ordering::Relaxed);
        let code = reply.status().as_u16();
        (self.notify)(Notice::Answered {
            request: request.to_string(),
            code,
            took: started.elapsed(),
        });
        let headers = |name| {
            reply.headers().get_all(name).into_iter().filter_map(|value| value.to_str().ok())
        };
        if self.clock.get().is_none()
            && let Some(date) = headers(DATE).find_map(|it| rfc2822::parse(it).ok())
        {
            _ = self.clock.set((date.timestamp(), Instant::now()));
        }
        // Reads cover kinds that the user never named, so only the warnings of writes are shown.
        for warning in headers(WARNING).filter(|_| request.method != Method::GET) {
            // `299 - "text"`, where the text is quoted as in JSON.
            let quoted = warning.find('"').map_or(warning, |start| &warning[start..]);
            (self.notify)(Notice::Warning(
                serde_json::from_str(quoted).unwrap_or_else(|_| warning.to_owned()),
            ));
        }
        let error = match code {
            200..300 => match (request.parse)(reply.body()) {
                Ok(json) => return Ok(json),
                Err(_) => ApiError::from_reply(
                    code,
                    b"with something that is not JSON: is it a Kubernetes API server?",
                ),
            },
            401 => ApiError::Credentials {
                server: self.server.clone(),
                cause: "the server does not accept the credentials".to_owned(),
            },
            _ => ApiError::from_reply(code, reply.body()),
        };
        Err((
            error,
            headers(RETRY_AFTER).find_map(|seconds| seconds.parse().ok()).map(Duration::from_secs),
        ))
    }

    async fn exchange(&self, request: &Request) -> Result<http::Response<Vec<u8>>, ApiError> {
        let mut builder = http::Request::builder()
            .method(&request.method)
            .uri(&request.url)
            .header(ACCEPT, request.accept);
        let mut bytes = vec![];
        if let Some((content_type, body)) = &request.body {
            builder = builder.header(CONTENT_TYPE, *content_type);
            bytes.clone_from(body);
        }
        let failed = |error: kube::Error| match error {
            kube::Error::Auth(error) => self.not_logged_in(&error),
            kube::Error::Service(error) if error.is::<LoginError>() => self.not_logged_in(&*error),
            error => {
                let is_untrusted = is_untrusted(&error);
                let cause = anyhow::Error::new(error).root_cause().to_string();
                match is_untrusted {
                    true => ApiError::Untrusted { server: self.server.clone(), cause },
                    false => self.unreachable(cause),
                }
            }
        };
        let request =
            builder.body(bytes.into()).map_err(|error| failed(kube::Error::HttpError(error)))?;
        let client = self.client.clone();
        // On the thread that drives the connections, the request's many small steps wake no other
        // thread.
        let reply = on_a_worker(async move {
            let (head, body) = client.send(request).await?.into_parts();
            Ok(http::Response::from_parts(head, body.collect().await?.to_bytes().into()))
        });
        reply.await.map_err(failed)
    }

    fn limits(&self) -> Limits {
        if self.has_answered.load(Ordering::Relaxed) { ESTABLISHED } else { FIRST_CONTACT }
    }

    fn not_logged_in(&self, error: &dyn std::error::Error) -> ApiError {
        ApiError::Credentials { server: self.server.clone(), cause: causes(error) }
    }

    fn unreachable(&self, cause: String) -> ApiError {
        ApiError::Unreachable { server: self.server.clone(), cause }
    }
}
