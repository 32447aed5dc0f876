//! Running `helm`. Whatever could be secret reaches it through a private file or its input.

use std::path::{Path, PathBuf};

use serde_json::json;
use tokio::process::Command;
use tokio::sync::OwnedSemaphorePermit;

use crate::diagnostic::Diagnostic;
use crate::environment::{Environment, Watchdog};
use crate::manifest::Arguments;
use crate::object::Json;
use crate::post_renderer::PostRenderer;
use crate::providers::builtin::program::{Failure, output_of};
use crate::providers::helm::block::settings::Settings;
use crate::providers::helm::context::{HelmContext, HelmVersion};

/// Without `--dry-run`, these may wait for minutes on hooks.
const WRITING_VERBS: [&str; 4] = ["install", "upgrade", "rollback", "uninstall"];
/// The provider gives these no effect on `helm`, or they would send it to another cluster.
const WITHHELD: [&str; 5] =
    ["HELM_KUBE", "HELM_NAMESPACE", "HELM_DRIVER", "HELM_DEBUG", "HELM_MAX_HISTORY"];
const POST_RENDERER_LOG: &str = "post-renderer.log";

/// One run of `helm`, with a folder that only this user can read.
pub struct HelmCommand {
    command: Command,
    watchdog: Watchdog,
    _turn: Option<OwnedSemaphorePermit>,
    pub version: HelmVersion,
    pub is_4: bool,
}

pub fn private_folder() -> Result<Watchdog, Diagnostic> {
    Watchdog::start("hullform-helm-")
        .map_err(|error| Diagnostic::error(format!("cannot make a folder for helm: {error}")))
}

pub fn save(path: PathBuf, contents: impl AsRef<[u8]>) -> Result<PathBuf, Diagnostic> {
    let saved = std::fs::create_dir_all(path.parent().unwrap_or(&path))
        .and_then(|()| std::fs::write(&path, contents));
    saved
        .map(|()| path)
        .map_err(|error| Diagnostic::error(format!("cannot write a file for helm: {error}")))
}

/// Go's garbage collector and idle threads are two fifths of what a short run of `helm` costs.
fn tune_go(command: &mut Command) {
    for (variable, value) in [("GOGC", "400"), ("GOMAXPROCS", "1")] {
        if command.as_std().get_envs().all(|(name, _)| name != variable) {
            command.env(variable, value);
        }
    }
}

async fn version(environment: &Environment) -> Result<HelmVersion, Diagnostic> {
    let (mut command, watchdog) = (Command::from(environment.command("helm")), private_folder()?);
    tune_go(&mut command);
    watchdog.watch(command.args(["version", "--short"]));
    let missing = |why: String| {
        Diagnostic::error(format!("a Helm release needs `helm` on the PATH, but {why}"))
            .hint("install Helm 4, or Helm 3 from 3.13 on")
    };
    let text = output_of(command, b"").await.map_err(|failure| match failure {
        Failure::NotStarted(error) => missing(format!("it cannot be started: {error}")),
        Failure::Said { reason, .. } => missing(format!("it says: {reason}")),
    })?;
    Some(parse_version(&text))
        .filter(|version| *version >= [3, 13, 0])
        .ok_or_else(|| missing(format!("it is {}", text.trim())))
}

/// A build without a tag has no third number.
fn parse_version(text: &str) -> HelmVersion {
    let core = text.trim().trim_start_matches('v').split(['+', '-']).next().unwrap_or_default();
    let mut numbers = core.split('.').map(|number| number.parse().unwrap_or(0));
    [(); 3].map(|()| numbers.next().unwrap_or(0))
}

impl HelmCommand {
    /// Waits for a turn, which lasts until this is dropped, so never hold two. Waiting here and not
    /// in `run` keeps a write that has not begun from delaying a Ctrl-C, or outlasting the lock.
    pub async fn new(
        context: &HelmContext,
        settings: Option<&Arguments>,
        words: &[&str],
    ) -> Result<Self, Diagnostic> {
        let (environment, cache) = (&context.run.environment, &context.cache);
        let version = cache.version.get_or_init(|| version(environment)).await.clone()?;
        let is_write = matches!(words, [verb] if WRITING_VERBS.contains(verb));
        let turns = if is_write { &cache.writes } else { &cache.reads };
        let turn = turns.clone().acquire_owned().await.ok();
        let (mut command, watchdog) =
            (Command::from(environment.command("helm")), private_folder()?);
        let inherited = environment.variables().filter_map(|(name, _)| name.to_str());
        for name in inherited.filter(|name| WITHHELD.iter().any(|it| name.starts_with(it))) {
            command.env_remove(name);
        }
        command.args(words).envs(Settings { environment, block: settings }.variables());
        let mut helm = Self { command, watchdog, _turn: turn, version, is_4: version[0] > 3 };
        let kubeconfig = context.cluster.kubeconfig(helm.watchdog.folder()).await?;
        let kubeconfig = helm.save("kubeconfig", kubeconfig.to_string())?;
        helm.command.env("KUBECONFIG", kubeconfig);
        Ok(helm)
    }

    /// Writes a file that lasts as long as this command.
    pub fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf, Diagnostic> {
        save(self.watchdog.folder().join(name), contents)
    }

    /// It lets the heap grow further, so it is only for where that is small.
    pub fn tune_for_a_short_run(&mut self) {
        tune_go(&mut self.command);
    }

    pub fn switch(&mut self, flag: &str, is_on: bool) -> &mut Self {
        self.command.args(is_on.then(|| format!("--{flag}")));
        self
    }

    /// By the rules of Helm 3, which are the provider's.
    pub fn wait(&mut self, is_on: bool) -> &mut Self {
        self.switch(if self.is_4 { "wait=legacy" } else { "wait" }, is_on)
    }

    /// In one word, so that no value is taken for a flag.
    pub fn option(&mut self, flag: &str, value: Option<impl std::fmt::Display>) -> &mut Self {
        self.command.args(value.map(|value| format!("--{flag}={value}")));
        self
    }

    pub fn path(&mut self, flag: &str, path: &Path) -> &mut Self {
        self.option(flag, Some(path.display()))
    }

    pub fn post_render(&mut self, program: &str, arguments: &[&str]) -> Result<(), Diagnostic> {
        if !self.is_4 {
            self.option("post-renderer", Some(program));
            arguments
                .iter()
                .for_each(|argument| _ = self.option("post-renderer-args", Some(argument)));
            return Ok(());
        }
        let renderer = PostRenderer {
            program: program.to_owned(),
            arguments: arguments.iter().map(ToString::to_string).collect(),
            log: self.watchdog.folder().join(POST_RENDERER_LOG),
        };
        let this = std::env::current_exe().map_err(|error| {
            Diagnostic::error(format!("cannot find hullform's own program for helm: {error}"))
        })?;
        self.save("plugins/hullform/plugin.yaml", PostRenderer::plugin().to_string())?;
        self.save("plugins/hullform/renderer.json", json!(renderer).to_string())?;
        self.command.env("HELM_PLUGINS", self.watchdog.folder().join("plugins"));
        self.command.env(PostRenderer::PROGRAM_VARIABLE, this);
        self.option("post-renderer", Some(PostRenderer::PLUGIN));
        Ok(())
    }

    /// A failure is in Helm's own words.
    pub async fn run(mut self, operands: &[&str], input: &Json) -> Result<String, String> {
        self.watchdog.watch(self.command.arg("--").args(operands));
        match output_of(self.command, as_yaml(input).as_bytes()).await {
            Ok(output) => Ok(output),
            Err(Failure::NotStarted(error)) => Err(format!("helm cannot be started: {error}")),
            Err(_) if self.watchdog.has_refused_the_terminal() => {
                Err("a program that helm started wants to ask at the terminal; log in first".into())
            }
            Err(Failure::Said { reason, output }) => {
                let log = std::fs::read_to_string(self.watchdog.folder().join(POST_RENDERER_LOG));
                let log = log.map(|it| format!("the post-renderer failed: {}", it.trim()));
                Err(log.unwrap_or_else(|_| explain(&reason, &output)))
            }
        }
    }
}

/// JSON is YAML, but for some control characters. Without the line break, Helm loses a line whose
/// length is a multiple of 4096.
fn as_yaml(json: &Json) -> String {
    let mut yaml = String::new();
    for letter in json.to_string().chars() {
        match letter {
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => yaml += &format!("\\u{:04x}", u32::from(letter)),
            _ => yaml.push(letter),
        }
    }
    yaml + "\n"
}

fn explain(stderr: &str, stdout: &str) -> String {
    // `helm lint` prints its findings, and only counts them in its error.
    if stdout.starts_with("==> Linting") {
        let findings = stdout.split("\n[").skip(1).filter_map(|it| it.strip_prefix("ERROR] "));
        let findings = findings.map(str::trim).collect::<Vec<_>>().join("\n");
        let rest = stdout.split_once('\n').unwrap_or_default().1;
        return if findings.is_empty() { rest.trim().to_owned() } else { findings };
    }
    let reason = stderr
        .strip_prefix("Error: ")
        .or(stderr.split_once("\nError: ").map(|(_, rest)| rest))
        .unwrap_or(stderr);
    let reason =
        reason.trim_start_matches("INSTALLATION FAILED: ").trim_start_matches("UPGRADE FAILED: ");
    reason.trim_end_matches("Use --debug flag to render out invalid YAML").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_with_and_without_a_tag() {
        assert_eq!(parse_version("v3.14+unreleased+g820aa0c\n"), [3, 14, 0]);
        assert_eq!(parse_version("v3.19.5+g4a19a5b\n"), [3, 19, 5]);
        assert_eq!(parse_version("v4.2.1-rc.7\n"), [4, 2, 1]);
    }
}
