//! A reverse proxy in front of the real API server, which records requests and injects faults.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use futures::{FutureExt, StreamExt, stream};
use http::{Method, Response, StatusCode, header};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use kube::client::Body;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;

use super::{Sandbox, access, background_runtime, credentials, server};

/// What the proxy does with one request.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Forward it untouched.
    Pass,
    /// Answer with this status code, without forwarding.
    Status(u16),
    /// The same, with a `Retry-After` header.
    RetryAfter { status: u16, seconds: u32 },
    /// Answer with this status, and the same path at `https://127.0.0.1:port`.
    Redirect { status: u16, port: u16 },
    /// Wait, then forward.
    Delay(Duration),
    /// Close the connection without forwarding.
    DropRequest,
    /// Let the server act on it, then close the connection without answering.
    DropReply,
    /// Let the server act on it, and send half of its answer. A watch ends after its first event.
    CutReply,
    /// Answer a watch with the event that says that its resource version is too old.
    Expire,
    /// Rename one word of the API for the client, as if the server were newer.
    Rename { server: &'static str, client: &'static str },
}

/// A request as it reached the proxy.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub path: String,
    /// The query string, without the `?` and not decoded.
    pub query: String,
    pub body: String,
    /// The `Authorization` header, which the proxy replaces.
    pub authorization: String,
    pub time: Instant,
}

impl Request {
    /// Whether it asks to change the cluster: a mutating method, and not a dry run.
    pub fn is_write(&self) -> bool {
        !self.method.is_safe() && !self.is_dry_run()
    }

    pub fn is_watch(&self) -> bool {
        server::parameter(&self.query, "watch").is_some()
    }

    pub fn is_dry_run(&self) -> bool {
        // A delete carries its options in its body.
        let in_body = || self.json()["dryRun"][0].is_string();
        server::parameter(&self.query, "dryRun").is_some()
            || (self.method == Method::DELETE && in_body())
    }

    /// The body as JSON, or null if it is something else.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

/// Serves on loopback until it is dropped. Whoever connects is the administrator.
pub struct Proxy {
    _server: Runtime,
    url: String,
    kubeconfig: NamedTempFile,
    relay: Arc<Relay>,
}

impl Proxy {
    /// Starts a proxy for plain HTTP that asks `decide` about each request, one at a time. `decide`
    /// may block.
    pub fn start(
        sandbox: &Sandbox,
        decide: impl FnMut(&Request) -> Fault + Send + 'static,
    ) -> Result<Self> {
        Self::serve(sandbox, None, Box::new(decide))
    }

    /// The same for HTTPS, over which alone a client sends credentials. `pem` holds the
    /// certificates and the key.
    pub fn start_tls(
        sandbox: &Sandbox,
        pem: &str,
        decide: impl FnMut(&Request) -> Fault + Send + 'static,
    ) -> Result<Self> {
        Self::serve(sandbox, Some(credentials::tls_acceptor(pem)?), Box::new(decide))
    }

    fn serve(sandbox: &Sandbox, tls: Option<TlsAcceptor>, decide: Decide) -> Result<Self> {
        let runtime = background_runtime()?;
        let relay = Arc::new(Relay {
            upstream: runtime.block_on(async { sandbox.admin().client() })?,
            decide: Mutex::new(decide),
            requests: Mutex::default(),
        });
        let shared = Arc::clone(&relay);
        let handle = move |request| Arc::clone(&shared).handle(request);
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://127.0.0.1:{}", runtime.block_on(server::spawn(tls, handle))?);
        let mut kubeconfig = NamedTempFile::with_prefix_in("proxy-", sandbox.folder())?;
        write!(kubeconfig, "{}", access::kubeconfig_text(json!({ "server": url }), json!({})))?;
        Ok(Self { _server: runtime, url, kubeconfig, relay })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// The path of a kubeconfig that leads through this proxy.
    pub fn kubeconfig(&self) -> &Path {
        self.kubeconfig.path()
    }

    /// Every request so far, in order of arrival, whatever became of it.
    pub fn requests(&self) -> Vec<Request> {
        self.relay.requests.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The requests that asked to change the cluster.
    pub fn writes(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_write).collect()
    }
}

type Reply = Response<UnsyncBoxBody<Bytes, kube::Error>>;
type Decide = Box<dyn FnMut(&Request) -> Fault + Send>;

struct Relay {
    upstream: kube::Client,
    decide: Mutex<Decide>,
    requests: Mutex<Vec<Request>>,
}

impl Relay {
    async fn handle(self: Arc<Self>, request: http::Request<Incoming>) -> Result<Reply> {
        let (mut head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let record = Request {
            method: head.method.clone(),
            path: head.uri.path().into(),
            query: head.uri.query().unwrap_or_default().into(),
            body: String::from_utf8_lossy(&body).into(),
            authorization: head
                .headers
                .remove(header::AUTHORIZATION)
                .and_then(|it| Some(it.to_str().ok()?.to_owned()))
                .unwrap_or_default(),
            time: Instant::now(),
        };
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).push(record.clone());
        let (relay, asked) = (Arc::clone(&self), record.clone());
        let fault = tokio::task::spawn_blocking(move || relay.fault_for(&asked)).await??;

        head.headers.remove(header::HOST);
        let mut body = body.to_vec();
        if let Fault::Rename { server, client } = fault {
            body = record.body.replace(client, server).into_bytes();
            head.headers.remove(header::CONTENT_LENGTH);
            head.headers.remove(header::ACCEPT_ENCODING);
        }
        let forward = self.upstream.send(http::Request::from_parts(head, body.into()));
        let reply = match fault {
            Fault::Pass => Ok(forward.await?),
            Fault::Status(status) => refusal(status, None),
            Fault::RetryAfter { status, seconds } => refusal(status, Some(seconds)),
            Fault::Redirect { status, port } => {
                let location = format!("https://127.0.0.1:{port}{}?{}", record.path, record.query);
                Ok(Response::builder()
                    .status(status)
                    .header(header::LOCATION, location)
                    .body(Body::empty())?)
            }
            Fault::Delay(delay) => {
                tokio::time::sleep(delay).await;
                Ok(forward.await?)
            }
            Fault::Rename { server, client } => {
                let (mut head, body) = forward.await?.into_parts();
                head.headers.remove(header::CONTENT_LENGTH);
                let text = String::from_utf8_lossy(&body.collect().await?.to_bytes())
                    .replace(server, client);
                Ok(Response::from_parts(head, text.into_bytes().into()))
            }
            Fault::CutReply => return cut(forward.await?).await,
            Fault::Expire => {
                let status = json!({
                    "kind": "Status",
                    "status": "Failure",
                    "reason": "Expired",
                    "code": 410,
                    "message": "too old resource version",
                });
                Ok(Response::new(
                    format!("{}\n", json!({"type": "ERROR", "object": status})).into_bytes().into(),
                ))
            }
            Fault::DropRequest => bail!("request dropped"),
            Fault::DropReply => {
                forward.await?;
                bail!("reply dropped")
            }
        };
        Ok(reply?.map(BodyExt::boxed_unsync))
    }

    fn fault_for(&self, request: &Request) -> Result<Fault> {
        let mut decide = self.decide.lock().map_err(|_| anyhow!("the fault closure panicked"))?;
        Ok(decide(request))
    }
}

/// Announces the first frame of `reply`, and sends half of it.
async fn cut(reply: Response<Body>) -> Result<Reply> {
    let (mut head, mut body) = reply.into_parts();
    let first = body.frame().await.transpose()?.and_then(|frame| frame.into_data().ok());
    let first = first.unwrap_or_default();
    head.headers.remove(header::TRANSFER_ENCODING);
    head.headers.insert(header::CONTENT_LENGTH, first.len().into());
    let half = stream::iter([Ok(Frame::data(first.slice(..first.len() / 2)))]);
    // hyper drops what it has not flushed when a body ends short.
    let flushed = tokio::time::sleep(Duration::from_millis(10)).into_stream();
    let frames = half.chain(flushed.filter_map(async |()| None));
    Ok(Response::from_parts(head, StreamBody::new(frames).boxed_unsync()))
}

/// An error in the API server's own format.
fn refusal(code: u16, retry_after: Option<u32>) -> Result<Response<Body>> {
    let status = StatusCode::from_u16(code)?;
    let reason = match code {
        422 => "Invalid".into(),
        500 => "InternalError".into(),
        504 => "Timeout".into(),
        _ => status.canonical_reason().unwrap_or_default().replace(' ', ""),
    };
    let body = json!({
        "apiVersion": "v1",
        "kind": "Status",
        "status": "Failure",
        "code": code,
        "reason": reason,
        "message": "fault injected by the sandbox proxy",
    });
    let mut response =
        Response::builder().status(status).header(header::CONTENT_TYPE, "application/json");
    if let Some(seconds) = retry_after {
        response = response.header(header::RETRY_AFTER, seconds);
    }
    Ok(response.body(body.to_string().into_bytes().into())?)
}
