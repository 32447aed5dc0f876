//! The words, signs and colours that every printer shares.

use std::borrow::Cow;
use std::time::Duration;

use anstyle::{AnsiColor, Style};

use crate::environment::KnownSecrets;
use crate::plan::{Action, SENSITIVE};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

/// The sign, colour and verb forms of an action.
pub struct Wording {
    pub sign: &'static str,
    pub style: Style,
    pub verb: &'static str,
    pub doing: &'static str,
    pub done: &'static str,
}

pub fn of(action: Action) -> Wording {
    let (sign, style, verb, doing, done) = match action {
        Action::Keep => (" ", DIM, "keep", "waiting", "ready"),
        Action::Read => ("<=", CYAN, "read", "reading", "read"),
        Action::Create => ("+", GREEN, "create", "creating", "created"),
        Action::Adopt => (">", CYAN, "adopt", "adopting", "adopted"),
        Action::Update => ("~", YELLOW, "update", "updating", "updated"),
        Action::Forget => ("<", CYAN, "forget", "forgetting", "forgotten"),
        Action::Replace => ("-/+", RED, "replace", "replacing", "replaced"),
        Action::Delete => ("-", RED, "delete", "deleting", "deleted"),
    };
    Wording { sign, style, verb, doing, done }
}

/// Escapes control characters, so that outside text cannot control the terminal or start a line of
/// a CI log.
pub fn plain(text: &str) -> Cow<'_, str> {
    // The two ranges are Unicode's bidirectional overrides.
    let is_active = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    let escape = |letter: char| {
        if is_active(letter) { letter.escape_debug().to_string() } else { letter.to_string() }
    };
    text.chars().map(escape).collect::<String>().into()
}

pub fn plain_lines(text: &str) -> String {
    text.split('\n').map(plain).collect::<Vec<_>>().join("\n")
}

/// Masks secrets and escapes control characters, for text from outside.
pub fn masked(secrets: &KnownSecrets, text: &str) -> String {
    plain(&secrets.hide(text, SENSITIVE)).into_owned()
}

/// Escapes the commands that GitHub and Azure read from a job's log, even after white space.
pub fn without_ci_commands(text: &str) -> Cow<'_, str> {
    if !text.contains([':', '#']) {
        return text.into();
    }
    let escape = |line: &str| {
        let bare = anstream::adapter::strip_str(line).to_string();
        // `:::` names no command, and opens a second file in a diagnostic.
        let name = bare.trim_start().strip_prefix("::");
        let is_command = name.is_some_and(|name| !name.starts_with(':'));
        if !is_command && !bare.contains("##[") && !bare.contains("##vso[") {
            return line.to_owned();
        }
        bare.replacen("::", r":\:", usize::from(is_command))
            .replace("##[", r"##\[")
            .replace("##vso[", r"##vso\[")
    };
    text.split_inclusive('\n').map(escape).collect::<String>().into()
}

pub fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        ..10 => format!("{:.1}s", duration.as_secs_f32()),
        seconds @ ..60 => format!("{seconds}s"),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}

pub fn settling(time: Duration) -> String {
    format!("All is ready. Watching for {} more, to see that it stays so.", duration(time))
}

pub fn retrying(secrets: &KnownSecrets, request: &str, cause: &str) -> String {
    let request = request.split('?').next().unwrap_or_default();
    format!("{DIM}Retrying {request}: {}{DIM:#}\n", masked(secrets, cause))
}
