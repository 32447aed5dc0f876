//! Sends requests over pooled connections, and follows redirects.

use http::header::{AUTHORIZATION, LOCATION, PROXY_AUTHORIZATION};
use http::{Method, Request, Response, Uri};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use tower::BoxError;
use url::Url;

use super::connector::Connector;
use super::proxy::Proxies;

const MAX_REDIRECTS: usize = 10;

/// An HTTP client. Its clones share their connections.
#[derive(Clone)]
pub struct HttpClient {
    connections: Client<Connector, Full<Bytes>>,
    proxies: Proxies,
}

impl HttpClient {
    pub fn new(connector: Connector) -> Self {
        let proxies = connector.proxies.clone();
        let mut pool = Client::builder(TokioExecutor::new());
        Self { connections: pool.pool_timer(TokioTimer::new()).build(connector), proxies }
    }

    /// As in client-go, the credentials go along to wherever the server redirects, but here never in
    /// the clear. Go would turn a redirected write into a GET, whose success would pass for the write's.
    pub async fn send(&self, mut request: Request<Bytes>) -> Result<Response<Incoming>, BoxError> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send_once(request.clone()).await?;
            let is_redirect = match response.status().as_u16() {
                301 | 302 | 307 | 308 => true,
                303 => request.method() == Method::GET,
                _ => false,
            };
            let Some(location) = response.headers().get(LOCATION).filter(|_| is_redirect) else {
                return Ok(response);
            };
            let next = Url::parse(&request.uri().to_string())?.join(location.to_str()?)?;
            if next.scheme() != "https" {
                request.headers_mut().remove(AUTHORIZATION);
            }
            *request.uri_mut() = next.as_str().parse::<Uri>()?;
        }
        Err(format!("it redirects more than {MAX_REDIRECTS} times").into())
    }

    async fn send_once(&self, mut request: Request<Bytes>) -> Result<Response<Incoming>, BoxError> {
        let proxy = self.proxies.choose(request.uri()).filter(|it| it.forwards_to(request.uri()));
        if let Some(login) = proxy.and_then(|proxy| proxy.authorization()) {
            request.headers_mut().insert(PROXY_AUTHORIZATION, login);
        }
        Ok(self.connections.request(request.map(Full::new)).await?)
    }
}
