//! Real servers on loopback, for the provider plugins to work on.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::Processes;
use crate::offline;
use crate::tools::{program, stdout_of};

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// A PostgreSQL server that trusts the user `postgres`, and asks all others for their password.
pub struct Postgres {
    _processes: Processes,
    pub port: u16,
}

/// A stand-in for AWS.
pub struct Moto {
    _processes: Processes,
    pub url: String,
}

impl Postgres {
    pub fn start() -> Result<Self> {
        let mut processes = Processes::new(&std::env::temp_dir())?;
        let data = processes.folder().join("data");
        let flags = ["--username=postgres", "--auth=trust", "--no-sync", "--locale=C"];
        stdout_of(not_as_root("initdb")?.args(flags).arg(&data))?;
        let rules = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 password\n";
        std::fs::write(data.join("pg_hba.conf"), rules)?;
        let (mut server, port) = (not_as_root("postgres")?, free_port()?);
        server.arg("-D").arg(&data).args([
            "-F",
            "-h",
            "127.0.0.1",
            "-k",
            "",
            "-p",
            &port.to_string(),
        ]);
        // System V memory would outlast a server that is killed.
        server.args(["-c", "dynamic_shared_memory_type=mmap"]);
        processes.spawn("postgres", &mut server)?;
        wait_until(&mut processes, || query(port, "postgres", "", "select 1").is_ok())?;
        Ok(Self { _processes: processes, port })
    }

    /// The rows that a statement returns, one a line.
    pub fn query(&self, statement: &str) -> Result<String> {
        query(self.port, "postgres", "", statement)
    }

    pub fn accepts(&self, user: &str, password: &str) -> bool {
        query(self.port, user, password, "select 1").is_ok()
    }
}

fn query(port: u16, user: &str, password: &str, statement: &str) -> Result<String> {
    let mut psql = Command::new(program("psql")?);
    psql.env_clear().env("PGPASSWORD", password).args(["-h", "127.0.0.1", "-p", &port.to_string()]);
    stdout_of(psql.args(["-U", user, "-d", "postgres", "-XAtwc", statement]))
}

/// PostgreSQL refuses to run as root. In a user namespace it is someone else, with the same files.
fn not_as_root(name: &str) -> Result<Command> {
    let is_root = stdout_of(Command::new("id").arg("-u"))?.trim() == "0";
    let mut command = Command::new(if is_root { "unshare".into() } else { program(name)? });
    if is_root {
        command
            .args(["--user", "--map-user=1000", "--map-group=1000", "--ipc"])
            .arg(program(name)?);
    }
    Ok(command)
}

impl Moto {
    pub fn start() -> Result<Self> {
        ensure!(offline::is_inside(), "moto runs only with no route out: run `cargo xtask aws`");
        let (mut processes, port) = (Processes::new(&std::env::temp_dir())?, free_port()?);
        let mut server = Command::new(program("moto_server")?);
        server.env_clear().args(["-H", "127.0.0.1", "-p", &port.to_string()]);
        processes.spawn("moto", &mut server)?;
        wait_until(&mut processes, || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok())?;
        Ok(Self { _processes: processes, url: format!("http://127.0.0.1:{port}") })
    }

    /// Sends one action of IAM's query API, as a person would with the console.
    pub fn iam(&self, parameters: &str) -> Result<String> {
        let scope =
            "Authorization: AWS4-HMAC-SHA256 Credential=dummy/20300101/us-east-1/iam/aws4_request";
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--fail", "--noproxy", "*", "--header", scope]);
        stdout_of(curl.args(["--data", &format!("Version=2010-05-08&{parameters}"), &self.url]))
    }
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

fn wait_until(processes: &mut Processes, is_ready: impl Fn() -> bool) -> Result<()> {
    let deadline = Instant::now() + START_TIMEOUT;
    while !is_ready() {
        processes.ensure_running()?;
        ensure!(Instant::now() < deadline, "a server is not ready after {START_TIMEOUT:?}");
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
