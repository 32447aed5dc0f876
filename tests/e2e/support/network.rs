//! Certificates, credentials and proxies for the ways of reaching the cluster.

use std::fs;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::{Fault, Project, Proxy, Request, sandbox};

/// The arguments of `openssl req` for a user who may do everything.
pub const CLIENT: &str = "-subj /O=system:masters/CN=tester -CA ca.crt -CAkey ca.key";

/// Like `proxy`, but for HTTPS, with the API server's own certificate.
pub fn secure_proxy(decide: impl FnMut(&Request) -> Fault + Send + 'static) -> Proxy {
    let read = |name| fs::read_to_string(sandbox().folder().join(name)).unwrap();
    Proxy::start_tls(sandbox(), &(read("serving.crt") + &read("serving.key")), decide).unwrap()
}

/// What a credential plugin prints.
pub fn exec_credential(status: Value) -> String {
    let version = "client.authentication.k8s.io/v1";
    json!({"apiVersion": version, "kind": "ExecCredential", "status": status}).to_string()
}

impl Project {
    /// Makes `NAME.crt` and `NAME.key`. The sandbox's authority is `ca.crt`, with `ca.key`.
    pub fn issue_certificate(&self, name: &str, curve: &str, arguments: &str) {
        for file in ["ca.crt", "ca.key"] {
            fs::copy(sandbox().folder().join(file), self.directory().join(file)).unwrap();
        }
        self.openssl(&format!(
            "req -x509 -config /dev/null -nodes -newkey ec -pkeyopt ec_paramgen_curve:{curve} \
             -keyout {name}.key -out {name}.crt {arguments}"
        ));
    }

    #[track_caller]
    pub fn openssl(&self, line: &str) -> String {
        let arguments: Vec<_> = line.split_whitespace().collect();
        self.invocation(Path::new("openssl"), &arguments).run().success().stdout
    }
}

/// An HTTP and SOCKS5 proxy that leads to one server, whichever it is asked for.
pub struct ForwardProxy {
    port: u16,
    asked: Arc<Mutex<Vec<String>>>,
}

impl ForwardProxy {
    pub fn to(url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let this = Self { port: listener.local_addr().unwrap().port(), asked: Arc::default() };
        let (server, asked) = (url.split_once("//").unwrap().1.to_owned(), this.asked.clone());
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let (server, asked) = (server.clone(), asked.clone());
                thread::spawn(move || {
                    let mut server = TcpStream::connect(server)?;
                    let request = greet(&mut client, &mut server)?;
                    asked.lock().unwrap().push(request);
                    let backward = (server.try_clone()?, client.try_clone()?);
                    thread::spawn(move || relay(backward.0, backward.1));
                    relay(client, server)
                });
            }
        });
        this
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.port)
    }

    /// How each connection since the last call began: with an HTTP head, or `socks5 USER:PASSWORD`.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    pub fn was_used(&self) -> bool {
        !self.take_requests().is_empty()
    }
}

fn relay(mut from: TcpStream, mut to: TcpStream) -> io::Result<()> {
    to.set_nodelay(true)?;
    io::copy(&mut from, &mut to)?;
    to.shutdown(Shutdown::Write)
}

fn take(stream: &mut TcpStream, length: u8) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length.into()];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

/// Reads bytes that follow their own length.
fn take_counted(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let length = take(stream, 1)?[0];
    take(stream, length)
}

fn greet(client: &mut TcpStream, server: &mut TcpStream) -> io::Result<String> {
    let mut head = take(client, 1)?;
    if head == [5] {
        return greet_socks(client);
    }
    while !head.ends_with(b"\r\n\r\n") {
        head.extend(take(client, 1)?);
    }
    match head.starts_with(b"CONNECT") {
        true => client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?,
        false => server.write_all(&head)?,
    }
    Ok(String::from_utf8_lossy(&head).into_owned())
}

/// RFC 1928, with the login of RFC 1929, for a target that is given by its name.
fn greet_socks(client: &mut TcpStream) -> io::Result<String> {
    take_counted(client)?;
    client.write_all(&[5, 2])?;
    take(client, 1)?;
    let login = [take_counted(client)?, take_counted(client)?].join(&b':');
    client.write_all(&[1, 0])?;
    take(client, 4)?;
    take_counted(client)?;
    take(client, 2)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(format!("socks5 {}", String::from_utf8_lossy(&login)))
}
