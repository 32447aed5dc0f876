//! Two objects as a coloured YAML diff, and two texts as a plain one.

use std::borrow::Cow;
use std::time::Duration;

use anstyle::Style;
use similar::{ChangeTag, TextDiff};

use super::objects::yaml;
use super::words::{DIM, GREEN, RED, plain};
use crate::diagnostic::Source;
use crate::object::{Json, JsonExt, Path, Segment};

const CONTEXT_LINES: usize = 2;
const LONGEST_UNCHANGED_LINE: usize = 200;
const LONGEST_UNFOLDED_SCHEMA: usize = 20;
/// After this time, the diff algorithm settles for a coarser result.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

struct Line {
    tag: ChangeTag,
    /// Each piece, and whether it is the part of the line that changed.
    pieces: Vec<(bool, String)>,
}

impl Line {
    /// The line's nesting depth. A list item is deeper than its key, although its dash is not
    /// indented.
    fn depth(&self) -> usize {
        let text: String = self.pieces.iter().map(|(_, piece)| piece.as_str()).collect();
        let content = text.trim_start_matches(' ');
        match content {
            "" => usize::MAX,
            _ => 2 * (text.len() - content.len()) + usize::from(content.starts_with("- ")),
        }
    }

    fn shorten(&mut self) {
        for (_, text) in &mut self.pieces {
            if let Some((end, _)) = text.char_indices().nth(LONGEST_UNCHANGED_LINE) {
                text.replace_range(end.., " ... (--unfold shows the rest)");
            }
        }
    }

    fn render(&self) -> String {
        let (sign, style) = match self.tag {
            ChangeTag::Equal => (' ', Style::new()),
            ChangeTag::Delete => ('-', RED),
            ChangeTag::Insert => ('+', GREEN),
        };
        let piece = |(is_changed, text): &(bool, String)| {
            let style = if *is_changed { style.bold().underline() } else { style };
            format!(
                "{style}{}{style:#}",
                text.split('\t').map(plain).collect::<Vec<_>>().join("\t")
            )
        };
        format!(
            "    {style}{sign}{style:#} {}\n",
            self.pieces.iter().map(piece).collect::<String>()
        )
    }
}

/// The changed lines, their neighbours, and the keys that lead to them. With `folds`, it is without
/// what nobody reviews: the schema of a CRD that comes or goes, and the end of a long unchanged line.
pub fn render(before: Option<&Json>, after: Option<&Json>, folds: bool) -> String {
    let [before, after] = [(before, after), (after, before)].map(|(side, other)| match side {
        Some(side) if folds => yaml(&with_folded_schemas(side, other.unwrap_or(&Json::Null))),
        side => side.map(yaml).unwrap_or_default(),
    });
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&before, &after);
    let line = |change: similar::InlineChange<str>| Line {
        tag: change.tag(),
        pieces: change
            .iter_strings_lossy()
            .map(|(is_changed, text)| (is_changed, text.trim_end_matches('\n').to_owned()))
            .collect(),
    };
    let mut lines: Vec<_> = diff.iter_all_inline_changes().map(line).collect();
    lines.iter_mut().filter(|it| folds && it.tag == ChangeTag::Equal).for_each(Line::shorten);

    let is_shown = shown(&lines);
    let Some(first) = is_shown.iter().position(|is_shown| *is_shown) else { return String::new() };
    let mut text = String::new();
    let mut hidden = vec![];
    for (line, is_shown) in lines.iter().zip(is_shown).skip(first) {
        if !is_shown {
            hidden.push(line);
            continue;
        }
        match std::mem::take(&mut hidden)[..] {
            [] => {}
            [only] => text += &only.render(),
            [first, ..] => {
                text += &format!(
                    "      {DIM}{}...{DIM:#}\n",
                    " ".repeat(first.depth().min(line.depth()).min(80) / 2)
                )
            }
        }
        text += &line.render();
    }
    text
}

fn with_folded_schemas<'a>(side: &'a Json, other: &Json) -> Cow<'a, Json> {
    let mut folded = Cow::Borrowed(side);
    for path in schemas(side) {
        let is_on_both_sides =
            path.counterpart(side, other).is_some_and(|it| it.find(other).is_some());
        let lines =
            path.find(side).filter(|_| !is_on_both_sides).map(|it| yaml(it).lines().count());
        if let Some(lines) = lines.filter(|lines| *lines > LONGEST_UNFOLDED_SCHEMA) {
            path.set(folded.to_mut(), format!("({lines} lines; --unfold shows them)").into());
        }
    }
    folded
}

/// The path of each `openAPIV3Schema`. A release holds its CRDs at some depth.
fn schemas(json: &Json) -> Vec<Path> {
    let under =
        |segment: Segment, rest: Path| [&segment].into_iter().chain(&*rest).cloned().collect();
    let mut found = vec![];
    for (key, inner) in json.as_object().into_iter().flatten() {
        let rests = if key == "openAPIV3Schema" { vec![Path::default()] } else { schemas(inner) };
        found.extend(rests.into_iter().map(|rest| under(key.as_str().into(), rest)));
    }
    for (index, item) in json.items().iter().enumerate() {
        found.extend(schemas(item).into_iter().map(|rest| under(index.into(), rest)));
    }
    found
}

/// A neighbour is shown only with the keys that lead to it, or it would seem to be under another.
fn shown(lines: &[Line]) -> Vec<bool> {
    let (mut is_shown, mut is_near) = (vec![false; lines.len()], vec![false; lines.len()]);
    let (mut parents, mut ancestors) = (vec![], Vec::<(usize, usize)>::new());
    for (position, line) in lines.iter().enumerate() {
        let depth = line.depth();
        while ancestors.pop_if(|(_, outer)| *outer >= depth).is_some() {}
        parents.push(ancestors.last().map(|(parent, _)| *parent));
        ancestors.push((position, depth));
        if line.tag != ChangeTag::Equal {
            ancestors.iter().for_each(|(ancestor, _)| is_shown[*ancestor] = true);
            let end = lines.len().min(position + CONTEXT_LINES + 1);
            is_near[position.saturating_sub(CONTEXT_LINES)..end].fill(true);
        }
    }
    for (position, parent) in parents.into_iter().enumerate() {
        is_shown[position] |= is_near[position] && parent.is_none_or(|parent| is_shown[parent]);
    }
    is_shown
}

/// A unified diff, with the file names of `terraform fmt -diff`.
pub fn file_diff(old: &Source, new: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(old.text.as_str(), new);
    diff.unified_diff()
        .header(&format!("old/{}", old.name), &format!("new/{}", old.name))
        .to_string()
}
