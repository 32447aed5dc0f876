//! The Linux namespaces that hold the node. Their root is an unprivileged user outside, so it can
//! change no cgroup or sysctl of the host.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use crate::sandbox::Processes;
use crate::tools::stdout_of;

/// The user and group that the node's root is on the host.
pub const ROOT: u32 = 300_000;
const NAME: &str = "namespaces";
const START_TIMEOUT: Duration = Duration::from_secs(20);

/// It has no rights until its ids are mapped. The inner shell is process 1, and reaps orphans.
const LEADER: &str = r#"
    until grep -q . /proc/self/gid_map; do sleep 0.01; done
    exec unshare --mount --pid --net --ipc --uts --fork --kill-child --mount-proc \
        sh -c 'echo ready; while :; do sleep 3600 & wait; done'
"#;

/// When this is dropped, or its process ends, all processes, mounts and links in them go.
pub struct Namespaces {
    _processes: Processes,
    leader: u32,
}

impl Namespaces {
    pub fn create() -> Result<Self> {
        Self::try_create().context(
            "a real node needs Linux with user namespaces, the programs of util-linux, and root \
             (CAP_SETUID, CAP_SETGID, CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_KILL, CAP_SYS_PTRACE and \
             CAP_SYS_ADMIN); to use another cluster, pass --context",
        )
    }

    fn try_create() -> Result<Self> {
        let unprivileged = |words: &[&str]| {
            let mut command = Command::new("setpriv");
            command.args([format!("--reuid={ROOT}"), format!("--regid={ROOT}")]);
            command.args(["--clear-groups", "unshare", "--user"]).args(words);
            command.env_clear().env("PATH", SYSTEM_PATH);
            command
        };
        stdout_of(&mut unprivileged(&["true"]))?;
        let mut processes = Processes::new(&env::temp_dir())?;
        let leader = processes.spawn(NAME, &mut unprivileged(&["sh", "-c", LEADER]))?;

        let users = |process: &str| fs::read_link(format!("/proc/{process}/ns/user")).ok();
        wait_until(&mut processes, |_| {
            users(&leader.to_string()).is_some_and(|it| Some(it) != users("self"))
        })?;
        for map in ["uid_map", "gid_map"] {
            fs::write(format!("/proc/{leader}/{map}"), format!("0 {ROOT} 65536"))
                .with_context(|| format!("cannot write the {map} of a user namespace"))?;
        }
        wait_until(&mut processes, |it| it.log_tail(NAME).ends_with("ready"))?;
        Ok(Self { _processes: processes, leader })
    }

    /// The id of the process through which they are entered.
    pub fn leader(&self) -> u32 {
        self.leader
    }
}

fn wait_until(processes: &mut Processes, holds: impl Fn(&Processes) -> bool) -> Result<()> {
    let deadline = Instant::now() + START_TIMEOUT;
    while !holds(processes) {
        processes.ensure_running()?;
        ensure!(Instant::now() < deadline, "they did not start. {}", processes.log_tail(NAME));
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

pub const SYSTEM_PATH: &str = "/usr/sbin:/usr/bin:/sbin:/bin";

/// The flag with which `nsenter` enters only the network.
pub fn network_of(leader: u32) -> String {
    format!("--net=/proc/{leader}/ns/net")
}

/// `nsenter` into all of them, as their root.
pub fn enter(leader: u32) -> Command {
    let mut command = Command::new("nsenter");
    command
        .args([format!("--target={leader}"), format!("--pid=/proc/{leader}/ns/pid_for_children")]);
    command.args(["--user", "--mount", "--net", "--ipc", "--uts"]).env_clear();
    command
}
