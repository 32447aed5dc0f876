//! Builds kube's client over our own connections and credentials.

use std::sync::{Arc, Mutex, PoisonError};

use http::header::{AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Request, Response, StatusCode};
use hyper::body::Incoming;
use kube::client::{Body, ConfigExt};
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use super::endpoint::Endpoint;
use super::login::Login;
use crate::network::{Connector, HttpClient, Identity};

const PRODUCT: &str = concat!("hullform/", env!("CARGO_PKG_VERSION"));

pub(super) fn client(endpoint: &Endpoint) -> Result<kube::Client, kube::Error> {
    let Endpoint { config, connector, login, .. } = endpoint;
    let transport = Arc::new(Transport {
        connector: connector.clone(),
        login: login.clone(),
        pool: Mutex::default(),
    });
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .service_fn(move |request| transport.clone().send(request));
    Ok(kube::Client::new(service, &config.default_namespace))
}

struct Transport {
    connector: Connector,
    login: Arc<Login>,
    /// The open connections, and the client certificate that they were made with.
    pool: Mutex<Option<(HttpClient, Option<Identity>)>>,
}

impl Transport {
    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<Incoming>, BoxError> {
        let credentials = self.login.credentials().await?;
        let (mut head, body) = request.into_parts();
        head.headers.insert(USER_AGENT, HeaderValue::from_static(PRODUCT));
        head.headers.extend(credentials.authorization.clone().map(|it| (AUTHORIZATION, it)));
        let request = Request::from_parts(head, body.collect_bytes().await?);
        let response = self.pool_for(&credentials.identity).send(request).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            credentials.refuse();
        }
        Ok(response)
    }

    fn pool_for(&self, identity: &Option<Identity>) -> HttpClient {
        let mut pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        pool.take_if(|(_, made_with)| made_with != identity);
        let connector = || identity.iter().fold(self.connector.clone(), Connector::with_identity);
        pool.get_or_insert_with(|| (HttpClient::new(connector()), identity.clone())).0.clone()
    }
}
