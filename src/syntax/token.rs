//! Tokens, nested by their brackets and quotes.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// An operator or a separator.
    Symbol,
    Newline,
    Comment,
    /// The literal text of a template, cut after each line break.
    Text,
    Braces,
    Brackets,
    Parentheses,
    Quoted,
    Heredoc,
    Interpolation,
    Directive,
}

/// A word, or a group with all that it encloses.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub start: usize,
    pub text: &'a str,
    pub inner: Vec<Token<'a>>,
}

impl<'a> Token<'a> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_line_comment(&self) -> bool {
        self.kind == Kind::Comment && !self.text.starts_with("/*")
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// The text that opens a group and the text that closes it, with any strip markers.
    pub fn delimiters(&self) -> Option<(&'a str, &'a str)> {
        let text = self.text;
        let (opener_end, closer_start) = match self.kind {
            Kind::Braces | Kind::Brackets | Kind::Parentheses | Kind::Quoted => (1, text.len() - 1),
            Kind::Interpolation | Kind::Directive => {
                let (before, after) = self.strip_markers();
                (2 + usize::from(before), text.len() - 1 - usize::from(after))
            }
            Kind::Heredoc => (text.find('\n')? + 1, text.rfind('\n')? + 1),
            _ => return None,
        };
        Some((&text[..opener_end], &text[closer_start..]))
    }

    /// Whether an interpolation or a directive has a `~` at its start, and at its end.
    pub fn strip_markers(&self) -> (bool, bool) {
        (self.text[2..].starts_with('~'), self.text.ends_with("~}"))
    }

    /// How a message names this token. The text of a string may be secret, and is left out.
    pub fn describe(&self) -> String {
        match (self.kind, self.delimiters()) {
            (Kind::Newline, _) => "the end of the line".into(),
            (Kind::Number, _) => "a number".into(),
            (Kind::Quoted | Kind::Heredoc, _) => "a string".into(),
            (_, Some((opener, _))) => format!("`{opener}`"),
            (_, None) => format!("`{}`", self.text),
        }
    }

    /// What a message about this token underlines: of a bracketed group, only the opener.
    pub fn head(&self) -> Range<usize> {
        match self.delimiters() {
            Some((opener, _)) if self.kind != Kind::Quoted => {
                self.start..self.start + opener.trim_end().len()
            }
            _ => self.range(),
        }
    }
}

/// From the start of the first token to the end of the last.
pub fn extent(tokens: &[Token]) -> Option<Range<usize>> {
    Some(tokens.first()?.start..tokens.last()?.end())
}

pub fn skip_newlines<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    &tokens[tokens.iter().take_while(|token| token.kind == Kind::Newline).count()..]
}
