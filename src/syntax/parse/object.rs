//! Object literals, where a key may repeat and 0.11 allows blocks.

use super::items::{Content, Item, Tokens, plain_key_length};
use super::parser::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::syntax::token::{Kind, Token, skip_newlines};
use crate::syntax::tree::{Expr, ExprKind, Name};
use crate::syntax::{Edit, literal};

/// Braces hold either an object or a `for` expression.
pub fn is_object(token: &Token) -> bool {
    token.kind == Kind::Braces
        && !matches!(skip_newlines(&token.inner), [word, next, ..] if word.is("for") && !next.is("="))
}

impl Parser<'_> {
    pub(super) fn object(&mut self, braces: &Token) -> Parsed<ExprKind> {
        let mut tokens = skip_newlines(&braces.inner);
        if let Some(key) = tokens.first().filter(|key| key.is("for")) {
            self.note_old_syntax(key.range(), Edit::around(key.range(), "\"", "\""));
        }
        let mut entries = Vec::new();
        while let Some(item) = self.item(&mut tokens) {
            entries.push(self.entry(item?)?);
            match tokens {
                [comma, rest @ ..] if comma.is(",") => tokens = rest,
                [next, ..] if next.kind != Kind::Newline => {
                    self.note_old_syntax(next.head(), Edit::insert(next.start, ", "))
                }
                _ => self.skip_old_comma(&mut tokens),
            }
        }
        entries.shrink_to_fit();
        Ok(ExprKind::Object(entries))
    }

    fn entry(&mut self, Item { key, content }: Item) -> Parsed<(Expr, Expr)> {
        match content {
            Content::Value { sign, value } => {
                Ok((self.key(key, sign)?, self.expression(value, sign.range())?))
            }
            Content::Block { labels, braces } => {
                let repair = match labels.first() {
                    Some(label) => Edit::around(label.start..braces.end(), "= { ", " }"),
                    None => Edit::insert(key.last().map_or(braces.start, Token::end), " ="),
                };
                self.note_old_syntax(braces.head(), repair);
                Ok((self.plain_key(key, quote)?.into(), self.labelled_object(labels, braces)?))
            }
        }
    }

    /// A dotted key is text in 0.11 and an error today, where it is mostly meant as a reference.
    fn key(&mut self, key: Tokens, sign: &Token) -> Parsed<Expr> {
        let root = key.first().filter(|root| root.kind == Kind::Name);
        let Some(root) = root.filter(|_| plain_key_length(key) == key.len()) else {
            return self.expression(key, sign.range());
        };
        let name = self.plain_key(key, quote)?;
        if key.len() > 1 && ["var", "local", "each"].contains(&root.text) {
            let Name { text, span } = name;
            return Err(Diagnostic::error("this key could be a reference or plain text")
                .at(&span)
                .hint(format!("write `({text})` for its value, or `\"{text}\"` for the text")));
        }
        Ok(name.into())
    }

    /// In 0.11, `a "b" { ... }` means `a = { b = { ... } }`.
    fn labelled_object(&mut self, labels: &[Token], braces: &Token) -> Parsed<Expr> {
        let range = labels.first().unwrap_or(braces).start..braces.end();
        let kind = self.nested(braces.head(), |parser| match labels {
            [] => parser.object(braces),
            [label, rest @ ..] => {
                let entry = (parser.label(label)?.into(), parser.labelled_object(rest, braces)?);
                Ok(ExprKind::Object(vec![entry]))
            }
        })?;
        Ok(Expr { kind, span: self.excerpt.span(range) })
    }
}

fn quote(key: &str) -> Option<String> {
    Some(literal(key))
}

impl From<Name> for Expr {
    /// The string that the name spells.
    fn from(name: Name) -> Self {
        Self { kind: ExprKind::Literal(name.text.into()), span: name.span }
    }
}
