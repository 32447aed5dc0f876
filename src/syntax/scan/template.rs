//! Quoted strings, heredocs and template files, split into text, `${ }` and `%{ }`.

use super::{Scanned, Scanner, word};
use crate::syntax::token::{Kind, Token};

impl<'a> Scanner<'a> {
    /// Scans the whole text as a template.
    pub fn template(mut self) -> Scanned<Vec<Token<'a>>> {
        let mut tokens = Vec::new();
        while !self.rest().is_empty() {
            tokens.push(self.template_token(false)?);
        }
        Ok(tokens)
    }

    pub(super) fn quoted(&mut self) -> Scanned<Token<'a>> {
        self.group(Kind::Quoted, 1, |scanner, inner| {
            loop {
                match scanner.rest().bytes().next() {
                    Some(b'"') => return Ok(1),
                    None | Some(b'\n' | b'\r') => return Err(scanner.unclosed_quote()),
                    Some(_) => inner.push(scanner.template_token(true)?),
                }
            }
        })
    }

    pub(super) fn heredoc(&mut self) -> Scanned<Token<'a>> {
        let opener = self.rest().split_inclusive('\n').next().unwrap_or_default();
        let line = opener.lines().next().unwrap_or_default();
        let marker = line.strip_prefix("<<-").unwrap_or(&line[2..]);
        if marker.is_empty() || word::name(marker) < marker.len() {
            return Err(self.invalid_heredoc(line));
        }
        self.group(Kind::Heredoc, opener.len(), |scanner, inner| {
            while !scanner.rest().is_empty() {
                if scanner.at_line_start()
                    && let Some(line) = scanner.rest().lines().next()
                    && line.trim() == marker
                {
                    return Ok(line.len());
                }
                inner.push(scanner.template_token(false)?);
            }
            Err(scanner.unclosed_heredoc(line, marker))
        })
    }

    fn template_token(&mut self, quoted: bool) -> Scanned<Token<'a>> {
        let rest = self.rest();
        let kind = match rest.as_bytes() {
            [b'$', b'{', ..] => Kind::Interpolation,
            [b'%', b'{', ..] => Kind::Directive,
            bytes => return Ok(self.take(Kind::Text, text_length(bytes, quoted))),
        };
        self.code_group(kind, 2 + usize::from(rest[2..].starts_with('~')), &["}", "~}"])
    }
}

fn text_length(bytes: &[u8], quoted: bool) -> usize {
    let mut length = 0;
    loop {
        length += match &bytes[length..] {
            [] | [b'$' | b'%', b'{', ..] => return length,
            [b'"' | b'\n' | b'\r', ..] if quoted => return length,
            [b'\n', ..] => return length + 1,
            [b'\\', b'"' | b'\\', ..] if quoted => 2,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            _ => 1,
        };
    }
}
