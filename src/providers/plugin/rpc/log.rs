//! The end of what a plugin has written to its stderr.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

const KEPT_LINES: usize = 20;
const LONGEST_LINE: u64 = 16 << 10;

/// The last lines of a stream. Its clones share them.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Lines>>);

#[derive(Default)]
struct Lines {
    /// Go prints the cause of a crash first, and then more stack frames than are kept.
    cause: Option<String>,
    last: VecDeque<String>,
}

impl Log {
    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the stream to its end.
    pub async fn follow(&self, stream: impl AsyncRead + Unpin) {
        let (mut stream, mut line) = (BufReader::new(stream), vec![]);
        while let Ok(1..) = (&mut stream).take(LONGEST_LINE).read_until(b'\n', &mut line).await {
            self.add(String::from_utf8_lossy(&line).trim_end());
            line.clear();
        }
    }

    fn add(&self, line: &str) {
        // Structured debug lines hold whole requests, with their credentials.
        let is_debug = ["[DEBUG]", "[TRACE]", r#""@level":"debug""#, r#""@level":"trace""#];
        if line.is_empty() || is_debug.iter().any(|mark| line.contains(mark)) {
            return;
        }
        let Lines { cause, last } = &mut *self.lines();
        last.push_back(line.replace('\t', "    "));
        let dropped = (last.len() > KEPT_LINES).then(|| last.pop_front()).flatten();
        let is_cause = |it: &String| it.starts_with("panic:") || it.starts_with("fatal error:");
        *cause = cause.take().or(dropped.filter(is_cause));
    }

    /// For a note under an error.
    pub fn describe(&self) -> String {
        let Lines { cause, last } = &*self.lines();
        if last.is_empty() {
            return "it wrote nothing to its stderr".to_owned();
        }
        let cause = cause.iter().flat_map(|cause| [cause.as_str(), "..."]);
        format!(
            "its stderr ends with:\n{}",
            cause.chain(last.iter().map(String::as_str)).join("\n")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_of_a_crash_outlasts_its_stack_frames() {
        let log = Log::default();
        log.add("[DEBUG] password=hunter2");
        log.add("panic: nil map");
        (0..100).for_each(|frame| log.add(&format!("frame {frame}")));
        let text = log.describe();
        assert!(
            text.starts_with("its stderr ends with:\npanic: nil map\n...\nframe 80\n"),
            "{text}"
        );
        assert!(text.ends_with("frame 99") && !text.contains("hunter2"));
    }
}
