use std::io::IsTerminal;

use clap::Args;

use super::flags::Variables;
use super::{Exit, Session, prompt};
use crate::config::{Config, Findings, Missing};
use crate::diagnostic::Outcome;
use crate::diagnostic::{Diagnostics, Source};
use crate::syntax;

/// Evaluate expressions, typed or piped in, with no cluster
#[derive(Args)]
pub struct Console {
    #[command(flatten)]
    variables: Variables,
}

impl Console {
    pub(super) fn run(self, session: &Session) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let mut project = session
            .read(Config::load_if_any, &self.variables, &mut findings)
            .assigned(&self.variables, Missing::LeaveUnknown, &mut findings);
        project.inputs.is_queried = true;
        let draft = session.draft(&project, findings)?;
        let is_typed = std::io::stdin().is_terminal();
        let ask = |is_continued: bool| {
            session.reporter.to_stderr(if !is_typed {
                ""
            } else if is_continued {
                ". "
            } else {
                "> "
            });
            prompt::read_line()
        };
        // As in Terraform, only the last result of piped input is printed.
        let mut last_answer = None;
        while let Some(mut text) = ask(false).filter(|line| line.trim() != "exit") {
            if text.trim().is_empty() {
                continue;
            }
            let mut parsed = parse(&text);
            while parsed.is_err()
                && syntax::is_unfinished(&text)
                && let Some(line) = ask(true)
            {
                text = format!("{text}\n{line}");
                parsed = parse(&text);
            }
            match parsed.and_then(|expr| draft.answer(&expr)) {
                Ok(answer) if is_typed => session.reporter.verbatim(&format!("{answer}\n")),
                Err(errors) if is_typed => session.reporter.diagnostics_again(&errors),
                answer => last_answer = Some(answer?),
            }
        }
        session.reporter.verbatim(&last_answer.map(|answer| answer + "\n").unwrap_or_default());
        Ok(Exit::Success)
    }
}

fn parse(text: &str) -> Result<syntax::Expr, Diagnostics> {
    syntax::parse_expression(&Source::new(
        "<console>",
        format!("{}\n", syntax::without_byte_order_mark(text)),
    ))
}
