//! The `manifest` of a `kubernetes_manifest`: kept as written, and checked as far as it is built in.

use super::node::{Form, Node, Step};
use super::normalize::{self, ListKey, Repeats};
use super::scalar::{self, Subject};
use super::{complete, legacy};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::schema::{ApiType, Collection, Element, Field, Scalar};
use crate::value::{Block, Value};

pub fn manifest_of(block: &Block) -> Option<(Value, &Span)> {
    let entry = block.entries.iter().find(|entry| entry.name == "manifest")?;
    Some(legacy::value_of(entry)).filter(|(value, _)| !value.is_null())
}

/// The built-in type that an object claims to be, else what all kinds share.
pub fn api_type(api_version: Option<&str>, kind: Option<&str>) -> &'static ApiType {
    let built_in =
        api_version.zip(kind).and_then(|(version, kind)| ApiType::of_kind(version, kind));
    built_in.unwrap_or_else(ApiType::of_any_kind)
}

pub fn object(
    manifest: &Value,
    span: &Span,
    repeats: Repeats,
    diagnostics: &mut Diagnostics,
) -> Node {
    let text = |key: &str| manifest.attributes()?.get(key)?.as_str();
    let api = api_type(text("apiVersion"), text("kind"));
    let mut walker = Walker { span, repeats, diagnostics };
    let place = Place { name: "manifest", step: Step::Key, sensitive: false };
    let object = walker.node(manifest, Expected::Struct(api), place);
    if object.is_unknown() {
        return object;
    }
    for key in ["apiVersion", "kind", "metadata"] {
        let message = match object.get(key) {
            None => format!("the manifest has no `{key}`"),
            Some(node) if key == "metadata" => {
                complete::require_name(node, diagnostics);
                continue;
            }
            Some(node)
                if node.is_unknown() || node.as_str().is_some_and(|text| !text.is_empty()) =>
            {
                continue;
            }
            Some(_) => format!("the manifest's `{key}` must be a string that is not empty"),
        };
        diagnostics.push(Diagnostic::error(message).at(span));
    }
    object
}

#[derive(Clone, Copy)]
enum Expected {
    Anything,
    Scalar(Scalar),
    Struct(&'static ApiType),
    Collection(&'static Field),
}

impl Expected {
    fn element(element: Element) -> Self {
        match element {
            Element::Scalar(Scalar::Any) => Self::Anything,
            Element::Scalar(scalar) => Self::Scalar(scalar),
            Element::Struct(_) => element.api_type().map_or(Self::Anything, Self::Struct),
        }
    }

    /// The expected type of a field. One that the embedded schema lacks may be newer, so the server
    /// checks it.
    fn inside(self, key: &str) -> Self {
        match self {
            Self::Struct(api) => {
                api.field(key).map_or(Self::Anything, |field| match field.collection {
                    Collection::One => Self::element(field.element),
                    _ => Self::Collection(field),
                })
            }
            Self::Collection(field) => Self::element(field.element),
            Self::Anything | Self::Scalar(_) => Self::Anything,
        }
    }

    fn is_list(self) -> bool {
        matches!(self, Self::Collection(field) if field.collection.is_sequence())
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    /// The name of the nearest field that the schema knows, since any other key may be sensitive.
    name: &'a str,
    step: Step,
    sensitive: bool,
}

struct Walker<'a> {
    span: &'a Span,
    repeats: Repeats,
    diagnostics: &'a mut Diagnostics,
}

impl Walker<'_> {
    fn node(&mut self, value: &Value, expected: Expected, mut place: Place) -> Node {
        place.sensitive |= value.is_sensitive();
        let is_free = matches!(expected, Expected::Anything);
        let form = match (expected, value.elements(), value.attributes()) {
            _ if value.is_unknown() => Form::Unknown,
            (Expected::Scalar(scalar), ..) => {
                let value = value.clone().sensitive_if(place.sensitive);
                let subject = Subject { name: place.name, is_item: false };
                scalar::convert(scalar, &value, subject, self.span, self.diagnostics)
            }
            (_, Some(elements), _) if is_free || expected.is_list() => {
                let items = elements.iter().enumerate().map(|(index, element)| {
                    self.node(
                        element,
                        expected.inside(""),
                        Place { step: Step::Index(index), ..place },
                    )
                });
                Form::List(items.collect())
            }
            (_, _, Some(attributes)) if !expected.is_list() => {
                let entries = attributes.iter().filter_map(|(key, value)| {
                    Some((key.clone().into(), self.entry(key, value, expected, place)?))
                });
                Form::Map(entries.collect())
            }
            _ if is_free => Form::Scalar(value.to_json()),
            _ => {
                let wanted = if expected.is_list() { "a list" } else { "an object" };
                let error = Diagnostic::error(format!("`{}` must be {wanted}", place.name));
                self.diagnostics
                    .push(error.label(self.span, format!("it is {}", value.described())));
                Form::Unknown
            }
        };
        let mut node = Node::written(form, self.span, place.step).sensitive_if(place.sensitive);
        match expected {
            Expected::Struct(api) => normalize::for_apply(api, &mut node),
            Expected::Collection(field) => {
                let is_set = field.collection == Collection::Set;
                let list_key = ListKey { keys: &field.keys, is_set, repeats: self.repeats };
                normalize::deduplicate(&mut node, field.name, list_key, self.diagnostics);
            }
            Expected::Anything | Expected::Scalar(_) => {}
        }
        node
    }

    /// Converts one field. `None` if it is not sent.
    fn entry(&mut self, key: &str, value: &Value, parent: Expected, place: Place) -> Option<Node> {
        if value.is_null() {
            return None;
        }
        let mut place = Place { step: Step::Key, ..place };
        if let Expected::Struct(api) = parent {
            if api.is_read_only(key) && (key != "status" || place.name == "manifest") {
                let warning = Diagnostic::warning(format!("`{key}` is set by the server"));
                self.diagnostics.push(warning.label(self.span, "it is left out"));
                return None;
            }
            place.name = api.field(key).map_or(place.name, |field| field.name);
        }
        let expected = parent.inside(key);
        let node = self.node(value, expected, place);
        // The server drops empty collections, so they would be a permanent diff.
        let is_dropped = matches!(expected, Expected::Collection(field) if !field.required);
        (!(is_dropped && node.is_empty_collection())).then_some(node)
    }
}
