//! Where a space goes between two atoms of a line.

use super::atom::Atom;
use super::atom::Role::{Closer, Opener, Word};
use crate::syntax::token::Kind::{
    Braces, Brackets, Directive, Heredoc, Interpolation, Name, Newline, Number, Parentheses,
    Quoted, Symbol, Text,
};

/// Whether a space goes between `left` and `right`. `before` is the atom before both.
pub fn is_spaced(before: Option<&Atom>, left: &Atom, right: &Atom) -> bool {
    let follows_dot = before.is_some_and(|before| before.is_symbol("."));
    match (left.role, right.role) {
        (_, Word(Newline)) => false,
        (Word(Text) | Opener(Quoted | Heredoc), _) => false,
        (_, Word(Text) | Closer(Quoted | Heredoc)) => false,
        (Word(Name), Opener(Parentheses)) => false,
        // `1 .5` is not `1.5`.
        (Word(Number), _) if right.is_symbol(".") && !follows_dot => true,
        _ if [".", "::"].iter().any(|joint| left.is_symbol(joint) || right.is_symbol(joint)) => {
            false
        }
        _ if right.is_symbol(",") || right.is_symbol("...") => false,
        _ if left.is_symbol(",") => true,
        _ if left.text == "in" && before.is_some_and(|before| before.role == Word(Name)) => true,
        (Word(Name | Number), Opener(Brackets)) => false,
        (_, Opener(Brackets)) if left.nesting() < 0 => false,
        _ if left.is_symbol("!") => false,
        _ if left.is_symbol("-") => !before.is_none_or(precedes_negation),
        (Opener(Braces), Closer(Braces)) => false,
        (Opener(Braces), _) | (_, Closer(Braces)) => true,
        (Opener(Interpolation | Directive), Opener(Braces)) => true,
        (Closer(Braces), Closer(Interpolation | Directive)) => true,
        (Closer(Interpolation | Directive), Opener(Interpolation | Directive)) => false,
        _ => left.nesting() <= 0 && right.nesting() >= 0,
    }
}

/// As in Terraform, a `-` after `${` or `=>` is spaced like a subtraction.
fn precedes_negation(atom: &Atom) -> bool {
    match atom.role {
        Opener(Braces | Brackets | Parentheses) => true,
        Word(Symbol) => atom.text != "=>",
        _ => false,
    }
}
