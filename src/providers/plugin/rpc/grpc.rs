//! gRPC calls with one request, over plain HTTP/2.

use anyhow::{Context, Result, bail, ensure};
use bytes::{Buf, BufMut, Bytes, BytesMut};
use h2::RecvStream;
use h2::client::SendRequest;
use http::{HeaderMap, Request, Response};
use tokio::io::{AsyncRead, AsyncWrite};

/// Large enough for a schema to arrive with few round trips.
const WINDOW: u32 = 8 << 20;
/// The same limit as Terraform's.
const LARGEST_MESSAGE: usize = 256 << 20;
/// A flag for compression, and the message's length.
const PREFIX_LENGTH: usize = 5;

/// A connection to a plugin. Its clones share it.
#[derive(Clone)]
pub struct Channel(SendRequest<Bytes>);

impl Channel {
    pub async fn open(
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> Result<Self> {
        let (sender, connection) = h2::client::Builder::new()
            .initial_window_size(WINDOW)
            .initial_connection_window_size(WINDOW)
            .handshake(socket)
            .await?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    /// Returns the encoded reply.
    pub async fn call(&self, path: &str, message: &[u8]) -> Result<Bytes> {
        let (head, mut body) = self.send(path, message).await?.into_parts();
        let mut reply = BytesMut::new();
        while let Some(chunk) = next_chunk(&mut body).await? {
            ensure!(reply.len() + chunk.len() <= LARGEST_MESSAGE, "its reply is too large");
            reply.put(chunk);
        }
        // A call that fails at once has its status among the headers.
        check_status(&body.trailers().await?.unwrap_or(head.headers))?;
        ensure!(reply.len() >= PREFIX_LENGTH, "its reply is empty");
        reply.advance(PREFIX_LENGTH);
        Ok(reply.freeze())
    }

    /// Reads a stream of replies to its end, and keeps none.
    pub async fn discard(&self, path: &str) -> Result<()> {
        let mut body = self.send(path, &[]).await?.into_body();
        while next_chunk(&mut body).await?.is_some() {}
        Ok(())
    }

    async fn send(&self, path: &str, message: &[u8]) -> Result<Response<RecvStream>> {
        let request = Request::post(format!("http://localhost{path}"))
            .header("content-type", "application/grpc")
            .header("te", "trailers")
            .body(())?;
        let mut framed = BytesMut::with_capacity(PREFIX_LENGTH + message.len());
        framed.put_u8(0);
        framed.put_u32(message.len().try_into().context("the request is too large")?);
        framed.put(message);
        let (response, mut stream) = self.0.clone().ready().await?.send_request(request, false)?;
        stream.send_data(framed.freeze(), true)?;
        Ok(response.await?)
    }
}

async fn next_chunk(body: &mut RecvStream) -> Result<Option<Bytes>> {
    let Some(chunk) = body.data().await.transpose()? else { return Ok(None) };
    body.flow_control().release_capacity(chunk.len())?;
    Ok(Some(chunk))
}

fn check_status(headers: &HeaderMap) -> Result<()> {
    let text = |name| {
        let bytes = headers.get(name).map(|it| it.as_bytes()).unwrap_or_default();
        percent_encoding::percent_decode(bytes).decode_utf8_lossy()
    };
    match &*text("grpc-status") {
        "0" => Ok(()),
        status => bail!("{} (gRPC status {status})", text("grpc-message")),
    }
}
