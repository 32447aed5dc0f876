//! Indents lines, and aligns the `=` signs and the comments of neighbouring ones.

use unicode_segmentation::UnicodeSegmentation;

use super::atom::{Atom, Role};
use super::spacing::is_spaced;
use crate::syntax::token::Kind;

const INDENT: &str = "  ";

/// A line is written cell by cell. The text of a heredoc is part of the line that opens it.
struct Line<'a> {
    written: String,
    assignment: &'a [Atom<'a>],
    comment: &'a [Atom<'a>],
}

pub fn lay_out(atoms: &[Atom]) -> String {
    let mut indents = Indents::default();
    let lines = atoms.split_inclusive(Atom::ends_line).map(|line| start(line, &mut indents));
    let mut lines: Vec<_> = lines.collect();
    append_aligned(&mut lines, |line| line.assignment);
    append_aligned(&mut lines, |line| line.comment);
    lines.into_iter().map(|line| line.written).collect()
}

/// Cuts a line into its cells, and writes the first.
fn start<'a>(atoms: &'a [Atom<'a>], indents: &mut Indents) -> Line<'a> {
    let has_comment = matches!(atoms, [_, .., last] if last.role == Role::Word(Kind::Comment));
    let (code, comment) = atoms.split_at(atoms.len() - usize::from(has_comment));
    // A value that goes on over several lines is not aligned.
    let sign = code.iter().position(|atom| atom.is_symbol("="));
    let sign = sign.filter(|sign| *sign > 0 && nesting(&code[*sign..]) == 0);
    let (lead, assignment) = code.split_at(sign.unwrap_or(code.len()));

    let before_heredoc = lead.split(|atom| atom.role == Role::Opener(Kind::Heredoc)).next();
    let opened = before_heredoc.map_or(0, nesting);
    let is_blank = matches!(lead, [only] if only.role == Role::Word(Kind::Newline));
    let mut written = INDENT.repeat(if is_blank { 0 } else { indents.level(opened) });
    write(&mut written, lead);
    Line { written, assignment, comment }
}

fn nesting(atoms: &[Atom]) -> isize {
    atoms.iter().map(Atom::nesting).sum()
}

/// Adds a cell to each line that has it, in one column for each run of such lines.
fn append_aligned<'a>(lines: &mut [Line<'a>], cell: impl Fn(&Line<'a>) -> &'a [Atom<'a>]) {
    let width = |line: &Line| line.written.graphemes(true).count();
    for run in lines.chunk_by_mut(|one, next| cell(one).is_empty() == cell(next).is_empty()) {
        if run.iter().any(|line| cell(line).is_empty()) {
            continue;
        }
        let column = run.iter().map(width).max().unwrap_or(0) + 1;
        for line in run {
            let (padding, atoms) = (column - width(line), cell(line));
            line.written.push_str(&" ".repeat(padding));
            write(&mut line.written, atoms);
        }
    }
}

fn write(written: &mut String, atoms: &[Atom]) {
    let (mut before, mut left) = (None, None);
    for atom in atoms {
        if left.is_some_and(|left| is_spaced(before, left, atom)) {
            written.push(' ');
        }
        written.push_str(atom.text);
        (before, left) = (left, Some(atom));
    }
}

/// For each level of indent, how many brackets its line left open: `f([{` indents only once.
#[derive(Default)]
struct Indents(Vec<usize>);

impl Indents {
    /// The level of a line that opens so many brackets more than it closes.
    fn level(&mut self, opened: isize) -> usize {
        let mut count = opened.unsigned_abs();
        if opened > 0 {
            self.0.push(count);
            return self.0.len() - 1;
        }
        while let Some(closed) = self.0.pop_if(|open| *open <= count) {
            count -= closed;
        }
        if let Some(open) = self.0.last_mut() {
            *open -= count;
        }
        self.0.len()
    }
}
