//! One run of a program, cut off from the developer's environment and bounded in time.

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::{Output, PATIENCE, Project, Proxy};

#[must_use = "nothing happens until `run`"]
pub struct Invocation<'a> {
    project: &'a Project,
    command: Command,
}

impl<'a> Invocation<'a> {
    pub(super) fn new(project: &'a Project, program: &Path, args: &[&str]) -> Self {
        let mut command = Command::new(program);
        command
            .args(args.iter().map(|arg| project.expand(arg)))
            .current_dir(project.directory())
            .stdin(Stdio::null())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("HOME", project.home());
        Self { project, command }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, self.project.expand(value.as_ref().to_str().unwrap()));
        self
    }

    /// Sends its requests through the proxy.
    pub fn via(self, proxy: &Proxy) -> Self {
        self.env("KUBECONFIG", proxy.kubeconfig())
    }

    pub fn stdin(mut self, text: &str) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(self.project.expand(text).as_bytes()).unwrap();
        file.rewind().unwrap();
        self.command.stdin(file);
        self
    }

    #[track_caller]
    pub fn run(mut self) -> Output {
        // Files, unlike pipes, never fill up while we wait.
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        self.command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let mut child = self.command.spawn().unwrap();
        let deadline = Instant::now() + PATIENCE;
        while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        child.kill().unwrap();
        let status = child.wait().unwrap();

        let [stdout, stderr] = [stdout, stderr].map(|file| fs::read_to_string(file).unwrap());
        let Some(code) = status.code() else {
            let args: Vec<_> = self.command.get_args().collect();
            panic!("{args:?} crashed or ran for over {PATIENCE:?} ({status})\n{stdout}{stderr}");
        };
        Output::new(self.project, code, stdout, stderr)
    }
}
