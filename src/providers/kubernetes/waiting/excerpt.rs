//! The end of what a container has written, in a form that fits into an error.

use anstream::adapter::strip_str;
use itertools::Itertools;

const LINES: usize = 8;
/// A longer line keeps this many characters of its start, and of its end.
const HALF_A_LINE: usize = 200;

/// `hide` comes between the removal of colours, which could split a secret, and the cutting of
/// lines, which could leave half of one.
pub fn excerpt(text: &str, hide: &dyn Fn(&str) -> String) -> String {
    let text = hide(&strip_str(text).to_string());
    // A progress bar draws each state over the one before.
    let shown = text.lines().filter_map(|line| line.rsplit('\r').find(|it| !it.trim().is_empty()));
    shown.tail(LINES).map(shorten).join("\n")
}

fn shorten(line: &str) -> String {
    let letters = line.trim_end().chars().collect_vec();
    match letters.len().saturating_sub(2 * HALF_A_LINE) {
        0 => String::from_iter(letters),
        cut => {
            let (start, end) = (&letters[..HALF_A_LINE], &letters[HALF_A_LINE + cut..]);
            format!("{} [{cut} more characters] {}", start.iter().format(""), end.iter().format(""))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        excerpt(text, &|text| text.replace("hunter2-horse", "***"))
    }

    #[test]
    fn colours_and_overdrawn_text_go() {
        let log = "\x1b[31mERROR\x1b[0m red\r\n10%\r50%\r100%\r\n\n\x1b]0;title\x07hunter2\x1b[1m-horse\n\n";
        assert_eq!(masked(log), "ERROR red\n100%\n***");
    }

    #[test]
    fn the_last_words_stay_however_long_the_lines() {
        let long = format!("{}hunter2-horse{}the end", "é".repeat(195), "x".repeat(100_000));
        let text = masked(&format!("{}{long}\nfatal: the reason\n", "early\n".repeat(20)));
        assert_eq!(text.lines().count(), LINES);
        assert!(text.ends_with("xxthe end\nfatal: the reason"), "{text}");
        assert!(text.contains("é***xx [99805 more characters] xx"), "{text}");
    }
}
