//! A store of JSON objects on loopback, for the restapi provider to work on.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use http::{Method, Request, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use kube::client::Body;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{background_runtime, server};

/// `POST /OWNER/things` creates `/OWNER/things/ID`. As a cloud does, it refuses a second object of
/// one id, and the deletion of an object that another names as its `parent`.
pub struct RestApi {
    _server: Runtime,
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// By path, each with the position in `log` of its creation.
    objects: BTreeMap<String, (Value, usize)>,
    /// The method and path of each change.
    log: Vec<(Method, String)>,
    unanswered: HashSet<String>,
}

impl RestApi {
    pub fn start() -> Result<Self> {
        let (runtime, state) = (background_runtime()?, Arc::<Mutex<State>>::default());
        let shared = state.clone();
        let port = runtime.block_on(server::spawn(None, move |it| answer(shared.clone(), it)))?;
        Ok(Self { _server: runtime, url: format!("http://127.0.0.1:{port}"), state })
    }

    /// An owner's objects by id, each with a number that no other object ever has.
    pub fn objects(&self, owner: &str) -> BTreeMap<String, (Value, usize)> {
        let (state, prefix) = (lock(&self.state), format!("/{owner}/things/"));
        let own = state.objects.iter();
        own.filter_map(|(path, it)| Some((path.strip_prefix(&prefix)?.into(), it.clone())))
            .collect()
    }

    /// Changes an object as another client would. Null deletes it.
    pub fn set(&self, owner: &str, id: &str, object: Value) {
        let (mut state, path) = (lock(&self.state), format!("/{owner}/things/{id}"));
        match object {
            Value::Null => _ = state.objects.remove(&path),
            _ => state.objects.entry(path).or_default().0 = object,
        }
    }

    /// An owner's changes so far, such as `POST a`.
    pub fn log(&self, owner: &str) -> Vec<String> {
        let (state, prefix) = (lock(&self.state), format!("/{owner}/things/"));
        let log = state.log.iter();
        log.filter_map(|(method, path)| Some(format!("{method} {}", path.strip_prefix(&prefix)?)))
            .collect()
    }

    /// A creation of this object is carried out, and not answered until `answer` is called.
    pub fn leave_unanswered(&self, owner: &str, id: &str) {
        lock(&self.state).unanswered.insert(format!("/{owner}/things/{id}"));
    }

    pub fn answer(&self, owner: &str, id: &str) {
        lock(&self.state).unanswered.remove(&format!("/{owner}/things/{id}"));
    }
}

async fn answer(state: Arc<Mutex<State>>, request: Request<Incoming>) -> Result<Response<Body>> {
    let (head, body) = request.into_parts();
    let body: Value = serde_json::from_slice(&body.collect().await?.to_bytes()).unwrap_or_default();
    let mut path = head.uri.path().to_owned();
    if head.method == Method::POST {
        path = format!("{path}/{}", body["id"].as_str().unwrap_or_default());
    }
    let (status, reply) = lock(&state).change(&head.method, &path, body);
    while head.method == Method::POST && lock(&state).unanswered.contains(&path) {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    Ok(Response::builder().status(status).body(reply.to_string().into_bytes().into())?)
}

impl State {
    fn change(&mut self, method: &Method, path: &str, body: Value) -> (u16, Value) {
        let (folder, id) = path.rsplit_once('/').unwrap_or_default();
        let mut others = self.objects.iter().filter(|(path, _)| path.starts_with(folder));
        let is_used = others.any(|(_, (it, _))| it["parent"] == id);
        match (method, self.objects.get_mut(path)) {
            (&Method::GET, Some((object, _))) => return (200, object.clone()),
            (&Method::POST, None) => {
                _ = self.objects.insert(path.into(), (body.clone(), self.log.len()))
            }
            (&Method::POST, Some(_)) => return (409, "it exists already".into()),
            (&Method::PUT, Some((object, _))) => *object = body.clone(),
            (&Method::DELETE, Some(_)) if is_used => return (409, "it is in use".into()),
            (&Method::DELETE, Some(_)) => _ = self.objects.remove(path),
            _ => return (404, "there is no such object".into()),
        }
        self.log.push((method.clone(), path.into()));
        (200, body)
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
