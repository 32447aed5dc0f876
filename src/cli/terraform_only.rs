//! Terraform's flags and commands that have no meaning here.

/// Flags that are harmless to ignore, each with whether its value may be the next argument.
const IGNORED: &[(&str, bool)] = &[
    ("backend", false),
    ("backup", true),
    ("compact-warnings", false),
    ("draw-cycles", false),
    ("force-copy", false),
    ("get", false),
    ("get-plugins", false),
    ("ignore-remote-version", false),
    ("lock", false),
    ("lock-timeout", true),
    ("migrate-state", false),
    ("no-tests", false),
    ("reconfigure", false),
    ("refresh", false),
    ("test-directory", true),
    ("update", false),
    ("var", true),
    ("var-file", true),
    ("verify-plugins", false),
];

const NO_STATE: &str =
    "there is no state file; --stack chooses a stack, and --from-state reads generated values";
const ALWAYS_FRESH: &str = "every run reads the cluster afresh, so `plan` shows any drift";

/// Refused flags (with their dashes) and commands, each with the reason.
const REFUSED: &[(&str, &str)] = &[
    ("--from-module", "copy the module's files yourself, or call it from a `module` block"),
    ("--generate-config-out", "pipe `kubectl get -o yaml` into `hullform convert`"),
    ("--refresh-only", ALWAYS_FRESH),
    ("--state", NO_STATE),
    ("--state-out", NO_STATE),
    ("force-unlock", "the lock of a run that has died frees itself within 15 seconds"),
    ("import", "write the object's block, and apply; the plan shows it as \"adopt\""),
    ("providers", "`init` installs the plugins, and lists them"),
    ("refresh", ALWAYS_FRESH),
    ("taint", "pass --replace ADDRESS to `plan` or `apply`"),
    ("untaint", "nothing is ever tainted"),
    ("workspace", "a workspace needs no creating; pass --workspace NAME, or set TF_WORKSPACE"),
];

/// `Some` if the flag is ignored, holding whether it takes the next argument as its value.
pub fn is_ignored(flag: &str) -> Option<bool> {
    IGNORED.iter().find(|(name, _)| *name == flag).map(|(_, takes_value)| *takes_value)
}

pub fn check(word: &str) -> Result<(), clap::Error> {
    let Some((_, reason)) = REFUSED.iter().find(|(name, _)| *name == word) else { return Ok(()) };
    Err(clap::Error::raw(
        clap::error::ErrorKind::UnknownArgument,
        format!("Terraform's `{word}` has no meaning here: {reason}\n"),
    ))
}
