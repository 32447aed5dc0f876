//! The parser's events to values.

use std::collections::BTreeMap;

use foldhash::HashMap;
use granit_parser::{Event, Options, Parser, ScalarStyle, StrInput, Tag};

use super::{Dialect, scalar};
use crate::eval::functions::error::{FunctionResult, bad_argument};
use crate::eval::limits::{SizeCounter, check_depth};
use crate::syntax::without_byte_order_mark;
use crate::value::{Type, Value};

const MERGE_KEY: &str = "<<";

pub fn documents(text: &str, dialect: Dialect) -> FunctionResult<Vec<Value>> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    options.block_scalar_eof_without_line_feed = true;
    let text = with_spaced_comments(without_byte_order_mark(text), &options);
    let parser = Parser::new_from_str_with_options(&text, options);
    Reader { parser, dialect, anchors: HashMap::default() }.members(0)
}

/// Go's reader takes a comment that touches the quote before it, and the standard does not.
fn with_spaced_comments(text: &str, options: &Options) -> String {
    let mut text = text.to_owned();
    while ["\"#", "'#"].iter().any(|touching| text.contains(touching))
        && let Some(error) =
            Parser::new_from_str_with_options(&text, options.clone()).find_map(Result::err)
        && let Some((offset, '#')) = text.char_indices().nth(error.marker().index())
        && text[..offset].ends_with(['"', '\''])
    {
        text.insert(offset, ' ');
    }
    text
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    dialect: Dialect,
    anchors: HashMap<usize, Value>,
}

impl Reader<'_> {
    /// The nodes up to the end of a collection, or of the stream.
    fn members(&mut self, depth: usize) -> FunctionResult<Vec<Value>> {
        check_depth(depth)?;
        let (mut members, mut counter) = (vec![], SizeCounter::default());
        while let Some(event) = self.parser.next() {
            let (event, _) = event.map_err(|error| {
                bad_argument(
                    0,
                    format!("invalid YAML on line {}: {}", error.marker().line(), error.info()),
                )
            })?;
            let (value, anchor) = match event {
                Event::SequenceEnd | Event::MappingEnd => break,
                Event::Alias(anchor) => (
                    self.anchors
                        .get(&anchor)
                        .cloned()
                        .ok_or(bad_argument(0, "an alias is inside its own anchor"))?,
                    0,
                ),
                Event::Scalar(text, ScalarStyle::Literal | ScalarStyle::Folded, anchor, None)
                    if text.is_empty() && self.dialect == Dialect::Terraform =>
                {
                    (Value::null_of(Type::String), anchor)
                }
                Event::Scalar(text, style, anchor, tag) => {
                    let tag = tag.as_deref().map(name_of);
                    (scalar::read(&text, style == ScalarStyle::Plain, tag, self.dialect)?, anchor)
                }
                Event::SequenceStart(_, anchor, tag) => {
                    (Value::tuple(self.collection(tag.as_deref(), "seq", depth)?), anchor)
                }
                Event::MappingStart(_, anchor, tag) => {
                    let members = self.collection(tag.as_deref(), "map", depth)?;
                    (self.mapping(&members)?, anchor)
                }
                _ => continue,
            };
            if anchor != 0 {
                self.anchors.insert(anchor, value.clone());
            }
            members.push(counter.add(value)?);
        }
        Ok(members)
    }

    fn collection(
        &mut self,
        tag: Option<&Tag>,
        expected: &str,
        depth: usize,
    ) -> FunctionResult<Vec<Value>> {
        if self.dialect == Dialect::Terraform && tag.is_some_and(|tag| name_of(tag) != expected) {
            return Err(scalar::unsupported_tag());
        }
        self.members(depth + 1)
    }

    /// Builds a mapping. A later key wins, even over one that was merged in.
    fn mapping(&self, members: &[Value]) -> FunctionResult {
        let mut pairs = BTreeMap::new();
        for [key, value] in members.as_chunks().0 {
            let key = key.convert(&Type::String).ok();
            let key = key
                .as_ref()
                .and_then(Value::as_str)
                .ok_or(bad_argument(0, "a key must be a string, a number or a bool"))?;
            if key != MERGE_KEY {
                pairs.insert(key.to_owned(), value.clone());
                continue;
            }
            let several = value.elements().filter(|_| self.dialect == Dialect::Kubernetes);
            for merged in several.unwrap_or(std::slice::from_ref(value)).iter().rev() {
                pairs.extend(
                    merged.attributes().ok_or(bad_argument(0, "`<<` takes a mapping"))?.clone(),
                );
            }
        }
        Ok(Value::object(pairs))
    }
}

/// `int` for `!!int`. Any tag of the user's own is `!`.
fn name_of(tag: &Tag) -> &str {
    if tag.handle() == "tag:yaml.org,2002:" { tag.suffix() } else { "!" }
}
