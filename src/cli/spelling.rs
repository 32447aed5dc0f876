//! Terraform's spelling of flags, for every flag there is: one dash, and `=true` or `=false`.

use std::ffi::OsString;

use clap::{Arg, Command};

pub fn normalize(
    arguments: impl IntoIterator<Item = OsString>,
    mut root: Command,
) -> Vec<OsString> {
    root.build();
    let mut command = &root;
    let mut arguments = arguments.into_iter();
    let mut normal = Vec::from_iter(arguments.next());
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().unwrap_or_default();
        if text == "--" {
            normal.push(argument);
            break;
        }
        let flag = text.strip_prefix("--").or(text.strip_prefix('-')).unwrap_or_default();
        let (name, value) =
            flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        // A word, a lone dash, or a short flag.
        if name.len() < 2 {
            command = command.find_subcommand(text).unwrap_or(command);
            normal.push(argument);
            continue;
        }
        let known = command.get_arguments().find(|known| known.get_long() == Some(name));
        let is_switch = known.is_some_and(|known| !known.get_action().takes_values());
        match value {
            Some("false") if is_switch => {}
            Some("true") if is_switch => normal.push(format!("--{name}").into()),
            _ => normal.push(format!("--{flag}").into()),
        }
        if value.is_none() && known.is_some_and(takes_next_argument) {
            normal.extend(arguments.next());
        }
    }
    normal.extend(arguments);
    normal
}

fn takes_next_argument(flag: &Arg) -> bool {
    flag.get_action().takes_values() && !flag.is_require_equals_set()
}
