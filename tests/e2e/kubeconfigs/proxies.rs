//! Which proxy is asked, and how.

use base64::prelude::*;

use super::trial::{CLUSTER, Trial, USER, port_of};
use crate::support::network::ForwardProxy;
use crate::support::{Fault, proxy, sandbox};

/// To Go this address is not loopback, though Linux takes it there.
const REMOTE: &str =
    "server: 'https://0.0.0.0:PORT', tls-server-name: localhost, certificate-authority: ../ca.crt";

/// Asserts that each connection of both programs began with all of `words`, or that none was made.
#[track_caller]
fn both_ask(trial: &Trial, tunnel: &ForwardProxy, variables: &[(&str, &str)], words: &[&str]) {
    for program in [trial.kubectl(variables), trial.hullform(variables)] {
        program.run().success();
        let requests = tunnel.take_requests();
        assert_eq!(requests.is_empty(), words.is_empty(), "{variables:?}: {requests:?}");
        let lacks = |word: &&str| requests.iter().any(|request| !request.contains(word));
        assert!(!words.iter().any(lacks), "{variables:?}: {requests:?}");
    }
}

#[test]
fn the_variables() {
    let (trial, server) = (Trial::new(), &sandbox().admin().url);
    let tunnel = ForwardProxy::to(server);
    let (url, with_port) = (tunnel.url("http"), format!("0.0.0.0:{}", port_of(server)));
    for (cluster, variable, no_proxy, is_proxied) in [
        (REMOTE, ("HTTPS_PROXY", &*url), "", true),
        (REMOTE, ("https_proxy", &url["http://".len()..]), "0.0.0.0:1, .0,<local>,", true),
        (REMOTE, ("HTTP_PROXY", &url), "", false),
        (REMOTE, ("HTTPS_PROXY", &url), "corp.test, 0.0.0.0/8,", false),
        (REMOTE, ("HTTPS_PROXY", &url), &with_port, false),
        (REMOTE, ("HTTPS_PROXY", &url), "corp.test,*", false),
        (CLUSTER, ("HTTPS_PROXY", &url), "", false),
    ] {
        let words: &[_] = if is_proxied { &["CONNECT 0.0.0.0:"] } else { &[] };
        both_ask(trial.choose(cluster, USER), &tunnel, &[variable, ("NO_PROXY", no_proxy)], words);
    }
}

#[test]
fn a_proxy_url_holds_for_loopback_and_against_no_proxy() {
    let (trial, wire) = (Trial::with_helm(), proxy(|_| Fault::Pass));
    let basic = &*format!("Basic {}", BASE64_STANDARD.encode("me:p@ss"));
    let secure = &*format!("https://localhost:{}", port_of(&sandbox().admin().url));
    for (server, scheme, words) in [
        (secure, "http", ["CONNECT localhost:", basic]),
        (secure, "socks5", ["socks5", "me:p@ss"]),
        (wire.url(), "http", ["GET http://127.0.0.1:", basic]),
    ] {
        let tunnel = ForwardProxy::to(server);
        let url = tunnel.url(scheme).replace("//", "//me:p%40ss@");
        trial.choose(&format!("{}, proxy-url: '{url}'", CLUSTER.replace("SERVER", server)), USER);
        both_ask(&trial, &tunnel, &[("NO_PROXY", "*")], &words);
    }
}
