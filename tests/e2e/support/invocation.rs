//! One run of a program, cut off from the developer's environment and bounded in time.

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use tempfile::NamedTempFile;

use super::terminal::Terminal;
use super::{Output, PATIENCE, Project, Proxy, eventually};

/// What Rust prints when any thread panics.
const PANIC: &str = "panicked at";

#[must_use = "nothing happens until `run`"]
pub struct Invocation<'a> {
    project: &'a Project,
    command: Command,
    terminal: Option<Terminal>,
}

impl<'a> Invocation<'a> {
    pub(super) fn new(project: &'a Project, program: &Path, args: &[&str]) -> Self {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = project.search_path.iter().cloned().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .args(args.iter().map(|arg| project.expand(arg)))
            .current_dir(project.directory())
            .stdin(Stdio::null())
            .env_clear()
            // kubectl, Helm and the plugins then start with less work.
            .envs([("GOGC", "400"), ("GOMAXPROCS", "1")])
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("HOME", project.home());
        Self { project, command, terminal: None }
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

    /// Puts stdin and stderr on a terminal, at which `text` is typed.
    pub fn typing(mut self, text: &str) -> Self {
        self.terminal = Some(Terminal::attach(&mut self.command, text));
        self.env("TERM", "xterm")
    }

    #[track_caller]
    pub fn run(self) -> Output {
        self.start().finish()
    }

    pub fn start(mut self) -> Running<'a> {
        // Files, unlike pipes, never fill up while we wait.
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        self.command.stdout(stdout.reopen().unwrap());
        if self.terminal.is_none() {
            self.command.stderr(stderr.reopen().unwrap());
        }
        let child = self.command.spawn().unwrap();
        Running { project: self.project, child, stdout, stderr, terminal: self.terminal }
    }
}

/// Dropping it kills it, as `kill -9` does.
pub struct Running<'a> {
    project: &'a Project,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    terminal: Option<Terminal>,
}

impl Running<'_> {
    /// Waits until it has printed `text`.
    #[track_caller]
    pub fn shows(&self, text: &str) {
        let text = self.project.expand(text);
        let printed =
            || [&self.stdout, &self.stderr].map(|file| fs::read_to_string(file).unwrap()).concat();
        eventually(&text, || {
            assert!(
                !self.has_ended() || printed().contains(&text),
                "it ended without {text:?}\n{}",
                printed()
            );
            printed().contains(&text)
        });
    }

    pub fn has_ended(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&self.child)), options).unwrap().is_some()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Kills it, and gives its stdout.
    #[track_caller]
    pub fn kill(mut self) -> String {
        self.end().1
    }

    #[track_caller]
    pub fn finish(mut self) -> Output {
        let deadline = Instant::now() + PATIENCE;
        while self.child.try_wait().unwrap().is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        let (status, stdout, stderr) = self.end();
        let Some(code) = status.code() else {
            panic!("it crashed or ran for over {PATIENCE:?} ({status})\n{stdout}{stderr}");
        };
        Output::new(self.project, code, stdout, stderr)
    }

    /// Kills it if need be, and gives its status, stdout and stderr. Fails the test if it panicked,
    /// which the status does not tell: that is 1, or anything when only a task panicked.
    #[track_caller]
    fn end(&mut self) -> (ExitStatus, String, String) {
        self.child.kill().unwrap();
        let status = self.child.wait().unwrap();
        let [stdout, stderr] = [&self.stdout, &self.stderr]
            .map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned());
        let stderr = self.terminal.take().map_or(stderr, Terminal::screen);
        let has_panicked = stdout.contains(PANIC) || stderr.contains(PANIC);
        assert!(!has_panicked, "the program panicked ({status})\n{stdout}{stderr}");
        (status, stdout, stderr)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            // A second panic would abort every test.
            drop(self.child.kill().and_then(|()| self.child.wait()));
        } else {
            self.end();
        }
    }
}
