//! `cargo xtask sandbox`: a sandbox that stays up between commands, one for each checkout.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Result, bail, ensure};

use super::Sandbox;
use crate::{tools, workspace_root};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Action {
    /// Start the cluster unless it is up, and print the line that points kubectl at it
    Up,
    /// Stop the cluster and remove its data
    Down,
    /// What `up` runs in the background
    #[command(hide = true)]
    Serve,
}

pub fn run(action: Action) -> Result<()> {
    let folder = workspace_root().join("target/sandbox");
    fs::create_dir_all(&folder)?;
    let lock = File::create(folder.join("lock"))?;
    let state = State { kubeconfig: folder.join("kubeconfig"), lock, folder };
    match action {
        Action::Up => state.up(),
        Action::Down => state.down(),
        Action::Serve => state.serve(),
    }
}

struct State {
    folder: PathBuf,
    /// The server stops when this goes, so `cargo clean` too leaves nothing running.
    kubeconfig: PathBuf,
    /// Held for as long as the server lives.
    lock: File,
}

impl State {
    fn up(&self) -> Result<()> {
        // Installs in the foreground, where the developer sees it.
        let kubectl = tools::program("kubectl")?;
        if !self.is_serving()? {
            self.spawn_server()?;
        }
        ensure!(self.kubeconfig.exists(), "the sandbox is starting or stopping; try again");
        eprintln!("The sandbox is up. Its kubectl is {}", kubectl.display());
        let quoted = self.kubeconfig.display().to_string().replace('\'', r"'\''");
        println!("export KUBECONFIG='{quoted}'");
        Ok(())
    }

    fn spawn_server(&self) -> Result<()> {
        let log = self.folder.join("server.log");
        let (ready, server_stdout) = std::io::pipe()?;
        let mut server = Command::new(env::current_exe()?)
            .args(["sandbox", "serve"])
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(server_stdout)
            .stderr(File::create(&log)?)
            .spawn()?;
        if BufReader::new(ready).lines().next().is_none() {
            server.wait()?;
            bail!("the sandbox did not start\n{}", fs::read_to_string(log)?);
        }
        Ok(())
    }

    fn serve(&self) -> Result<()> {
        ensure!(self.lock.try_lock().is_ok(), "this checkout's sandbox is up already");
        let sandbox = Sandbox::start_in(&self.folder)?;
        fs::copy(sandbox.kubeconfig(), &self.kubeconfig)?;
        fs::set_permissions(&self.kubeconfig, Permissions::from_mode(0o600))?;
        println!("ready");
        while self.kubeconfig.exists() {
            thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    fn down(&self) -> Result<()> {
        // A server that is still starting has yet to write its kubeconfig.
        while self.kubeconfig.exists() || self.is_serving()? {
            if self.kubeconfig.exists() {
                fs::remove_file(&self.kubeconfig)?;
            }
            thread::sleep(POLL_INTERVAL);
        }
        eprintln!("The sandbox is down.");
        Ok(fs::remove_dir_all(&self.folder)?)
    }

    fn is_serving(&self) -> Result<bool> {
        match self.lock.try_lock() {
            Ok(()) => Ok(self.lock.unlock().map(|()| false)?),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(error) => Err(error.into()),
        }
    }
}
