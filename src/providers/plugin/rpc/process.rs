//! One running plugin.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use prost::Message;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::{sleep, timeout};

use super::grpc::Channel;
use super::log::Log;
use super::method::{Method, Protocol};
use crate::config::{ProviderAddress, duration};
use crate::diagnostic::Diagnostic;
use crate::environment::{Environment, Watchdog};

/// A plugin exits at once unless it is given this. It is no secret.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const PATIENCE_VARIABLE: &str = "HULLFORM_PLUGIN_PATIENCE";
const DEFAULT_PATIENCE: Duration = Duration::from_mins(1);
/// How long a plugin that is ending may take to do so.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const LONGEST_HANDSHAKE: u64 = 8 << 10;

/// What it takes to start a plugin.
#[derive(Clone)]
pub struct Launch {
    pub environment: Environment,
    pub address: ProviderAddress,
    pub binary: PathBuf,
}

/// A plugin that has answered the handshake. It is killed when this is dropped.
pub struct Process {
    pub protocol: Protocol,
    channel: Channel,
    child: Supervised,
}

/// The child process, as far as it can be seen without talking to it.
struct Supervised {
    address: ProviderAddress,
    log: Log,
    /// Ends with the exit status, once all of the stderr is read.
    exit: Shared<BoxFuture<'static, String>>,
    /// How long it may go without a sign of life.
    patience: Duration,
    _watchdog: Watchdog,
}

impl Process {
    pub async fn start(launch: &Launch) -> Result<Self, Diagnostic> {
        let (child, stdout) = Supervised::spawn(launch).map_err(|error| {
            Diagnostic::error(format!("cannot start the provider {}: {error}", launch.address))
                .note(format!("its plugin is {}", launch.binary.display()))
        })?;
        match timeout(child.patience, handshake(stdout)).await {
            Ok(Ok((protocol, channel))) => Ok(Self { protocol, channel, child }),
            Ok(Err(error)) => Err(child.failure("its start", &error).await),
            Err(_) => Err(child.hang("its start")),
        }
    }

    /// Waits for as long as the plugin shows that it is alive.
    pub async fn call<R: Message + Default>(
        &self,
        method: Method,
        request: &impl Message,
    ) -> Result<R, Diagnostic> {
        let (path, request) = (method.path(self.protocol), request.encode_to_vec());
        let during = format!("{method:?}");
        let call = async { Ok(R::decode(self.channel.call(&path, &request).await?)?) };
        tokio::select! {
            biased;
            reply = call => match reply {
                Ok(reply) => Ok(reply),
                Err(error) => Err(self.child.failure(&during, &error).await),
            },
            () = self.silence() => Err(self.child.hang(&during)),
        }
    }

    /// Like `call`, but for no longer than `limit`.
    pub async fn call_within<R: Message + Default>(
        &self,
        limit: Duration,
        method: Method,
        request: &impl Message,
    ) -> Result<R, Diagnostic> {
        let reply = timeout(limit, self.call(method, request)).await;
        reply.unwrap_or_else(|_| Err(self.overdue(method, limit)))
    }

    pub fn overdue(&self, method: Method, limit: Duration) -> Diagnostic {
        let (address, seconds) = (&self.child.address, limit.as_secs());
        Diagnostic::error(format!("the provider {address} did not finish {method:?} in {seconds}s"))
            .note(self.child.log.describe())
            .hint("to wait longer, pass --timeout")
    }

    /// Returns once a health check goes unanswered. A call may rightly take an hour.
    async fn silence(&self) {
        loop {
            sleep(self.child.patience / 4).await;
            let check = self.channel.call("/grpc.health.v1.Health/Check", &[]);
            if timeout(self.child.patience, check).await.is_err() {
                return;
            }
        }
    }

    /// Asks the plugin to end the calls that are under way, which then return what they have.
    pub async fn stop_calls(&self) {
        _ = self.call::<()>(Method::StopProvider, &()).await;
    }

    /// Lets the plugin clean up and exit.
    pub async fn shut_down(&self) {
        let exit = async {
            _ = self.channel.call("/plugin.GRPCController/Shutdown", &[]).await;
            self.child.exit.clone().await
        };
        _ = timeout(EXIT_GRACE, exit).await;
    }
}

impl Supervised {
    fn spawn(launch: &Launch) -> anyhow::Result<(Self, ChildStdout)> {
        let Launch { environment, address, binary } = launch;
        let patience = environment.text_variable(PATIENCE_VARIABLE).map(duration).transpose();
        let patience = patience.map_err(|why| anyhow::anyhow!("{PATIENCE_VARIABLE}: {why}"))?;
        let watchdog = Watchdog::start("hullform-")?;
        let own_log = format!("TF_LOG_PROVIDER_{}", address.type_name.replace('-', "_"));
        let mut command = Command::from(environment.command(binary));
        command
            .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
            .env("PLUGIN_PROTOCOL_VERSIONS", "5,6")
            .env("PLUGIN_UNIX_SOCKET_DIR", watchdog.folder())
            .env_remove("PLUGIN_CLIENT_CERT")
            .envs(["TF_LOG_SDK", "TF_LOG_SDK_PROTO", &own_log.to_uppercase()].map(|it| (it, "off")))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        watchdog.watch(&mut command);
        let mut child = command.spawn()?;
        let stdout = child.stdout.take().context("it has no stdout")?;
        let log = Log::default();
        let exit = tokio::spawn(wait(child, log.clone())).map(Result::unwrap_or_default);
        let child = Self {
            address: address.clone(),
            log,
            exit: exit.boxed().shared(),
            patience: patience.unwrap_or(DEFAULT_PATIENCE),
            _watchdog: watchdog,
        };
        Ok((child, stdout))
    }

    async fn failure(&self, during: &str, error: &anyhow::Error) -> Diagnostic {
        let what = match timeout(EXIT_GRACE, self.exit.clone()).await {
            Ok(status) => format!("crashed during {during} ({status})"),
            Err(_) => format!("failed during {during}: {error:#}"),
        };
        Diagnostic::error(format!("the provider {} {what}", self.address)).note(self.log.describe())
    }

    fn hang(&self, during: &str) -> Diagnostic {
        let (address, seconds) = (&self.address, self.patience.as_secs());
        Diagnostic::error(format!("the provider {address} hangs during {during}"))
            .note(format!("it has not answered for {seconds}s; {PATIENCE_VARIABLE} sets that time"))
            .note(self.log.describe())
    }
}

async fn wait(mut child: Child, log: Log) -> String {
    let stderr = child.stderr.take();
    let reading = stderr.map(|stderr| tokio::spawn(async move { log.follow(stderr).await }));
    let status = child.wait().await;
    if let Some(reading) = reading {
        // A child of the plugin may hold the pipe open.
        _ = timeout(EXIT_GRACE / 4, reading).await;
    }
    status.map_or_else(|error| error.to_string(), |status| status.to_string())
}

/// The plugin's first line reads `1|PROTOCOL|unix|SOCKET|grpc|`.
async fn handshake(stdout: ChildStdout) -> anyhow::Result<(Protocol, Channel)> {
    let (mut stdout, mut line) = (BufReader::new(stdout), String::new());
    (&mut stdout).take(LONGEST_HANDSHAKE).read_line(&mut line).await?;
    tokio::spawn(async move { tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await });
    let ["1", version, network, socket, ..] = line.trim().split('|').collect::<Vec<_>>()[..] else {
        bail!("it is not a provider plugin, since its first line is {:?}", line.trim());
    };
    let protocol = version.parse().ok().and_then(Protocol::of).with_context(|| {
        format!("it speaks protocol {version}, and not 5 or 6; use a later version of it")
    })?;
    let channel = connect(network, socket).await?;
    // What the plugin prints from now on comes this way, and would block it if nobody read that.
    let output = channel.clone();
    tokio::spawn(async move { output.discard("/plugin.GRPCStdio/StreamStdio").await });
    Ok((protocol, channel))
}

/// Only a Unix socket is private without TLS.
async fn connect(network: &str, socket: &str) -> anyhow::Result<Channel> {
    #[cfg(unix)]
    if network == "unix" {
        return Channel::open(tokio::net::UnixStream::connect(socket).await?).await;
    }
    bail!("it listens on {network} {socket}, which other users could reach; on Windows, use WSL")
}
