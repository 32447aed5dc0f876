//! One type for a connection, whichever way it was made.

use std::io::{IoSlice, Result};
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};

trait Io: Read + Write + Send {}

impl<T: Read + Write + Send> Io for T {}

/// A connection to a server, or to a proxy that leads there.
pub struct Stream {
    io: Pin<Box<dyn Io>>,
    /// The other end is a proxy, so each request must name the server.
    is_forwarded: bool,
}

impl Stream {
    pub(super) fn to_server(io: impl Read + Write + Send + 'static) -> Self {
        Self { io: Box::pin(io), is_forwarded: false }
    }

    pub(super) fn to_proxy(io: impl Read + Write + Send + 'static) -> Self {
        Self { io: Box::pin(io), is_forwarded: true }
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_forwarded)
    }
}

impl Read for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        to: ReadBufCursor,
    ) -> Poll<Result<()>> {
        self.io.as_mut().poll_read(cx, to)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<Result<usize>> {
        self.io.as_mut().poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<Result<usize>> {
        self.io.as_mut().poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<()>> {
        self.io.as_mut().poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<()>> {
        self.io.as_mut().poll_shutdown(cx)
    }
}
