//! No kubeconfig causes a panic, or an error that shows a credential.

use std::net::TcpListener;
use std::sync::{Arc, LazyLock};

use http::Method;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::request::Request;
use super::{Cluster, ClusterOverrides, ConnectionSettings};
use crate::environment::Environment;
use crate::object::Json;

const SECRET: &str = "hunter2";

/// A server that hangs up. It is the only one that a generated kubeconfig is used with.
static ADDRESS: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    address
});

/// Mostly one of `likely`, and else something of another type.
fn value(likely: impl Strategy<Value = Json> + 'static) -> BoxedStrategy<Json> {
    let odd = vec![json!(null), json!(""), json!(7), json!(true), json!([SECRET]), json!({"a": 1})];
    prop_oneof![24 => likely, 1 => select(odd)].boxed()
}

fn text(pattern: &str) -> BoxedStrategy<Json> {
    let pattern = pattern.replace("ADDRESS", &regex::escape(&ADDRESS));
    value(prop::string::string_regex(&pattern).unwrap().prop_map(Json::from))
}

/// An object with the first field, and a few of the others.
fn object(fields: Vec<(&'static str, BoxedStrategy<Json>)>) -> BoxedStrategy<Json> {
    let fields = fields.into_iter().enumerate().map(|(position, (name, value))| {
        let chance = if position == 0 { 0.9 } else { 0.2 };
        prop::option::weighted(chance, value.prop_map(move |value| (name, value)))
    });
    value(Vec::from_iter(fields).prop_map(|fields| fields.into_iter().flatten().collect()))
}

fn list(item: BoxedStrategy<Json>) -> BoxedStrategy<Json> {
    value(prop::collection::vec(item, 0..3).prop_map(Json::from))
}

fn cluster() -> BoxedStrategy<Json> {
    object(vec![
        (
            "server",
            text(
                r"( ?https://|HTTPS://|http://|://|ftp://)?(me:hunter2@)?ADDRESS(/.{0,4}|\n)?|.{0,6}",
            ),
        ),
        ("insecure-skip-tls-verify", value(any::<bool>().prop_map(Json::from))),
        ("tls-server-name", text("localhost|.{0,4}")),
        ("certificate-authority", text(r"config|missing|\.|")),
        ("certificate-authority-data", text("[A-Za-z0-9=\n ]{0,8}")),
        ("proxy-url", text("(https?://|socks5://|ftp://)?(.{0,2}:hunter2%0A@)?ADDRESS")),
        ("extensions", list(object(vec![("name", text(".?"))]))),
    ])
}

fn user() -> BoxedStrategy<Json> {
    let secret = || text(r"(?s).?hunter2.?");
    let exec = object(vec![
        ("command", text(r"true|echo|missing|\./config|\x00")),
        ("args", list(text(r#"\{"status": (\{"token": "hunter2(\\n.)?"\}|7|"hunter2")\}|.?"#))),
        ("env", list(object(vec![("name", text("[A=\x00]?")), ("value", secret())]))),
        ("interactiveMode", text("Never|Sometimes")),
        ("provideClusterInfo", value(Just(json!(true)))),
    ]);
    let settings = object(vec![
        (
            "id-token",
            text(r"e30\.(eyJleHAiOjF9|eyJleHAiOi05ZTk5fQ|eyJleHAiOi0zNzc3MDUwMjMyMDF9|.)\."),
        ),
        ("refresh-token", secret()),
        ("idp-issuer-url", text("(https?://)?ADDRESS")),
    ]);
    object(vec![
        ("as", text("[a-z]?|.{0,3}")),
        ("token", secret()),
        ("tokenFile", text(r"config|missing|\.")),
        ("username", text(".{0,3}")),
        ("password", secret()),
        ("client-certificate-data", text("[A-Za-z0-9]{4}")),
        ("client-key-data", secret()),
        ("as-user-extra", value(".{0,3}".prop_map(|key| json!({key: ["\n"]})))),
        ("exec", exec),
        ("auth-provider", object(vec![("name", text("oidc|gcp|azure")), ("config", settings)])),
    ])
}

/// Connects as far as it goes, and returns the error.
async fn connect(kubeconfig: &[u8]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config"), kubeconfig).unwrap();
    let variables = [("KUBECONFIG".into(), "config".into())];
    let environment = Environment::new(folder.path().into(), variables);
    let overrides = ClusterOverrides::new(environment, folder.path().into());
    let attempt = async {
        let endpoint = ConnectionSettings::default().resolve(&overrides).await?;
        let is_ours = endpoint.config.cluster_url.authority().is_some_and(|it| *it == **ADDRESS);
        let cluster = Cluster::new(endpoint, 1, Arc::default(), drop)?;
        assert!(!cluster.server.contains(SECRET));
        if is_ours {
            assert_eq!(cluster.text(&Request::new(Method::GET, "/version".into())).await, None);
        }
        cluster.kubeconfig(folder.path()).await
    };
    attempt.await.err().map(|error| format!("{error:?}"))
}

fn run<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_entries(cluster in cluster(), user in user(), current in text("it")) {
        let kubeconfig = json!({
            "current-context": current,
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": user}],
        });
        let error = run(connect(kubeconfig.to_string().as_bytes())).unwrap_or_default();
        prop_assert!(!error.contains(SECRET), "{error}");
    }

    #[test]
    fn any_text(text in r"((current-context|contexts|users|name|context|a): |[-\[\]{},&*!|'\n ]|---|a|\PC){0,24}") {
        prop_assert!(run(connect(text.as_bytes())).is_some());
    }
}
