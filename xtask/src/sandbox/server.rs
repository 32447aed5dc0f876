//! A small HTTP server on a free loopback port.

use std::error::Error;
use std::net::Ipv4Addr;

use anyhow::Result;
use http::{Request, Response};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

/// Serves in the background, and returns the port. An error from `handle` drops the connection.
pub async fn spawn<F, B>(
    tls: Option<TlsAcceptor>,
    handle: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
) -> Result<u16>
where
    F: Future<Output = Result<Response<B>>> + Send + 'static,
    B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + 'static,
{
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let port = listener.local_addr()?.port();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (tls, service) = (tls.clone(), service_fn(handle.clone()));
            tokio::spawn(async move {
                stream.set_nodelay(true)?;
                let http = http1::Builder::new();
                match tls {
                    Some(tls) => {
                        let stream = tls.accept(stream).await?;
                        http.serve_connection(TokioIo::new(stream), service).await?;
                    }
                    None => http.serve_connection(TokioIo::new(stream), service).await?,
                }
                anyhow::Ok(())
            });
        }
    });
    Ok(port)
}

/// The value of a parameter in a query string, not decoded.
pub fn parameter<'a>(query: &'a str, name: &str) -> Option<&'a str> {
    query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}
