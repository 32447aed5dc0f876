//! Child processes and their folder, which never outlive their owner.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};

/// Leads the process group. Its stdin closes however the owner ends, even by SIGKILL. It then ends
/// the others with SIGHUP, which it can outlive, so that nothing writes to the folder once it is
/// removed. SIGKILL is for any that ignored that.
const WATCHDOG: &str = r#"
    read -r _
    trap '' HUP
    kill -s HUP 0
    rm -rf -- "$1" || rm -rf -- "$1"
    kill -s KILL 0
"#;

const LOG_TAIL_LINES: usize = 15;

/// The processes of one cluster, and the folder that they run in.
pub struct Processes {
    folder: PathBuf,
    watchdog: Child,
    children: Vec<(&'static str, Child)>,
}

impl Processes {
    /// Makes a private folder under `parent`, and starts watching over it.
    pub fn new(parent: &Path) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("hullform-sandbox-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let watchdog = Command::new("sh")
            .args(["-c", WATCHDOG, "watchdog"])
            .arg(folder.path())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run sh")?;
        Ok(Self { folder: folder.keep(), watchdog, children: Vec::new() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Starts `command` in the folder, with its output going to `<name>.log`. Returns its id.
    pub fn spawn(&mut self, name: &'static str, command: &mut Command) -> Result<u32> {
        let log = File::create(self.log_path(name))?;
        let child = command
            .current_dir(&self.folder)
            .process_group(self.watchdog.id().try_into()?)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()
            .with_context(|| format!("cannot start {name}"))?;
        let id = child.id();
        self.children.push((name, child));
        Ok(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.children.iter().map(|(_, child)| child.id())
    }

    pub fn kill(&mut self, name: &str) -> Result<()> {
        for (_, mut child) in self.children.extract_if(.., |(own, _)| *own == name) {
            child.kill()?;
            child.wait()?;
        }
        Ok(())
    }

    /// Fails with the end of its log if any process has exited.
    pub fn ensure_running(&mut self) -> Result<()> {
        for (name, child) in &mut self.children {
            if let Some(status) = child.try_wait()? {
                let name = *name;
                bail!("{name} stopped ({status}). {}", self.log_tail(name));
            }
        }
        Ok(())
    }

    pub fn log_tail(&self, name: &str) -> String {
        let log = fs::read(self.log_path(name)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        let tail = &lines[lines.len().saturating_sub(LOG_TAIL_LINES)..];
        format!("Its log ends:\n{}", tail.join("\n"))
    }

    fn log_path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.log"))
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        for (_, child) in &mut self.children {
            _ = child.kill();
            _ = child.wait();
        }
        // Waiting closes its stdin first.
        _ = self.watchdog.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_stops_is_reported_with_the_end_of_its_log() {
        let parent = tempfile::tempdir().unwrap();
        let mut processes = Processes::new(parent.path()).unwrap();
        let script = "seq 100; echo port is taken >&2; exit 3";
        processes.spawn("server", Command::new("sh").args(["-c", script])).unwrap();
        processes.children[0].1.wait().unwrap();

        let error = processes.ensure_running().unwrap_err().to_string();
        assert!(error.starts_with("server stopped (exit status: 3). Its log ends:\n87\n"));
        assert!(error.ends_with("100\nport is taken"));

        drop(processes);
        assert_eq!(fs::read_dir(&parent).unwrap().count(), 0);
    }
}
