//! A request, in a form that can be sent again.

use http::Method;

use crate::object::Json;

pub(super) struct Request {
    pub method: Method,
    pub url: String,
    pub accept: &'static str,
    /// Reads a successful reply.
    pub parse: fn(&[u8]) -> serde_json::Result<Json>,
    /// The request bypasses the queue and the gate.
    pub is_urgent: bool,
    /// The content type and the body.
    pub body: Option<(&'static str, Vec<u8>)>,
}

impl Request {
    pub fn new(method: Method, url: String) -> Self {
        let parse = |bytes: &[u8]| serde_json::from_slice(bytes);
        Self { method, url, accept: "application/json", parse, is_urgent: false, body: None }
    }

    pub fn is_write(&self) -> bool {
        self.method != Method::GET && !self.url.ends_with("dryRun=All")
    }

    pub fn with_body(self, content_type: &'static str, body: &Json) -> Self {
        Self { body: Some((content_type, body.to_string().into_bytes())), ..self }
    }
}

impl std::fmt::Display for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.method, self.url)
    }
}
