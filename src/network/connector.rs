//! Opens a connection: TCP, then a proxy's tunnel, then TLS.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use http::Uri;
use hyper_rustls::{
    FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder, MaybeHttpsStream,
};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use rustls::ClientConfig;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::sign::SingleCertAndKey;
use tower::{BoxError, Service, ServiceExt, service_fn};

use super::identity::Identity;
use super::proxy::{Proxies, Proxy};
use super::stream::Stream;
use super::trust::{Trust, provider};

/// client-go's time for connecting, and between keep-alive probes.
const PATIENCE: Duration = Duration::from_secs(30);

/// Opens connections to any server, with one choice of proxies and certificates.
#[derive(Clone)]
pub struct Connector {
    pub(super) proxies: Proxies,
    tls: Arc<ClientConfig>,
    /// The name that certificates must have, if that is not the host's.
    server_name: Option<ServerName<'static>>,
}

impl Connector {
    pub fn new(
        proxies: Proxies,
        trust: Trust,
        server_name: Option<ServerName<'static>>,
    ) -> Result<Self, rustls::Error> {
        let tls = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?;
        let tls =
            tls.dangerous().with_custom_certificate_verifier(Arc::new(trust)).with_no_client_auth();
        Ok(Self { proxies, tls: tls.into(), server_name })
    }

    /// A connector that shows this client certificate, and resumes no session of another.
    pub fn with_identity(mut self, Identity(key): &Identity) -> Self {
        let tls = Arc::make_mut(&mut self.tls);
        tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(key.clone()));
        tls.resumption = Default::default();
        self
    }

    /// The chain that an `https` server shows, beginning with its own certificate.
    pub async fn certificates_of(
        self,
        server: Uri,
    ) -> Result<Vec<CertificateDer<'static>>, BoxError> {
        let MaybeHttpsStream::Https(stream) = self.oneshot(server).await? else {
            return Ok(vec![]);
        };
        Ok(stream.inner().get_ref().1.peer_certificates().unwrap_or_default().to_vec())
    }

    /// Adds TLS to the connections of `inner`, for an `https` address.
    fn secured<C>(&self, inner: C) -> HttpsConnector<C> {
        let mut tls =
            HttpsConnectorBuilder::new().with_tls_config((*self.tls).clone()).https_or_http();
        if let Some(name) = self.server_name.clone() {
            tls = tls.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        tls.enable_http1().wrap_connector(inner)
    }

    async fn reach(self, target: Uri) -> Result<Stream, BoxError> {
        let Some(proxy) = self.proxies.choose(&target) else {
            return Ok(Stream::to_server(tcp().oneshot(target).await?));
        };
        self.reach_through(proxy, target).await.map_err(|error| {
            let error = anyhow::Error::from_boxed(error);
            format!("the proxy at {} failed: {}", proxy.address, error.root_cause()).into()
        })
    }

    async fn reach_through(&self, proxy: &Proxy, target: Uri) -> Result<Stream, BoxError> {
        let address = proxy.address.clone();
        if proxy.is_socks() {
            let mut socks = SocksV5::new(address, tcp());
            if let Some((user, password)) = proxy.login.clone() {
                socks = socks.with_auth(user, password);
            }
            return Ok(Stream::to_server(socks.oneshot(target).await?));
        }
        if proxy.forwards_to(&target) {
            return Ok(Stream::to_proxy(self.secured(tcp()).oneshot(address).await?));
        }
        let tunnel = Tunnel::new(address, self.secured(tcp()));
        let tunnel = proxy.authorization().into_iter().fold(tunnel, Tunnel::with_auth);
        Ok(Stream::to_server(tunnel.oneshot(target).await?))
    }
}

impl Service<Uri> for Connector {
    type Response = MaybeHttpsStream<Stream>;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Self::Response, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        self.secured(service_fn(|target| self.clone().reach(target))).call(target)
    }
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    // Nagle's algorithm would hold the first request until the server acknowledges the handshake:
    // 40 ms and a round trip.
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(PATIENCE));
    tcp.set_keepalive(Some(PATIENCE));
    tcp
}
