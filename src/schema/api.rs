//! The kinds and types of the Kubernetes API, from the embedded schema.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::text::{self, Collection, Line};

static API: LazyLock<Api> = LazyLock::new(|| Api::parse(include_str!("api.txt")));

#[derive(Default)]
struct Api {
    kinds: Vec<Kind>,
    types: Types,
}

/// API types by their full names.
pub type Types = HashMap<&'static str, ApiType>;

struct Kind {
    api_version: &'static str,
    name: &'static str,
    namespaced: bool,
    ty: &'static str,
}

/// A struct of the Kubernetes API.
pub struct ApiType {
    /// The name without group and version: `PodSpec`.
    pub name: &'static str,
    /// The fields, sorted by name.
    pub fields: Vec<Field>,
}

/// A field of an API type.
pub struct Field {
    pub name: &'static str,
    pub collection: Collection,
    pub element: Element,
    pub required: bool,
    /// The list map keys, which identify the items of a list.
    pub keys: Vec<&'static str>,
}

/// The type of a field, or of its items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Scalar(Scalar),
    /// An API type, by its full name.
    Struct(&'static str),
}

/// How a value is written in HCL, and what it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    String,
    Bool,
    Int32,
    Int64,
    IntOrString,
    Quantity,
    /// A quantity in a map of resources, which the server rounds up to a thousandth.
    Resource,
    /// Written in base64.
    Base64,
    /// Written as text, and sent in base64.
    Encoded,
    /// Written in octal.
    Mode,
    /// A number or a name, sent as `{number}` or `{name}`.
    BackendPort,
    Duration,
    /// A timestamp that is only ever read, and then as Go prints it.
    GoTime,
    Any,
}

/// Whether a built-in kind is namespaced; `None` for any other. Only the group of `api_version`
/// counts.
pub fn is_namespaced(api_version: &str, kind: &str) -> Option<bool> {
    let group = group_of(api_version);
    let is_it = |other: &&Kind| other.name == kind && group_of(other.api_version) == group;
    let found = API.kinds.iter().find(is_it);
    found.map(|kind| kind.namespaced)
}

pub fn is_built_in(group: &str, kind: &str) -> bool {
    API.kinds.iter().any(|other| other.name == kind && group_of(other.api_version) == group)
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

impl Api {
    fn parse(text: &'static str) -> Self {
        let mut api = Self::default();
        for section in text::sections(text) {
            match section.header[..] {
                ["kind", api_version, name, scope, ty] => {
                    let namespaced = scope == "namespaced";
                    api.kinds.push(Kind { api_version, name, namespaced, ty });
                }
                ["type", name] => {
                    api.types
                        .insert(name, ApiType::new(name, section.lines.iter().map(Field::new)));
                }
                _ => {}
            }
        }
        api
    }
}

impl ApiType {
    pub(super) fn new(full_name: &'static str, fields: impl Iterator<Item = Field>) -> Self {
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_key(|field| field.name);
        Self { name: full_name.rsplit('.').next().unwrap_or(full_name), fields }
    }

    /// An anonymous type with `metadata`, and further fields in the format of `api.txt`.
    pub(super) fn with_metadata(fields: &[&'static str]) -> Self {
        let lines = fields.iter().copied().chain(["metadata meta.v1.ObjectMeta"]);
        Self::new("", lines.filter_map(Line::parse).map(|line| Field::new(&line)))
    }

    pub fn of_kind(api_version: &str, kind: &str) -> Option<&'static Self> {
        let is_it = |other: &&Kind| other.name == kind && other.api_version == api_version;
        API.types.get(API.kinds.iter().find(is_it)?.ty)
    }

    /// The type that every kind has in common: only `metadata`.
    pub fn of_any_kind() -> &'static Self {
        static ANY: LazyLock<ApiType> = LazyLock::new(|| ApiType::with_metadata(&[]));
        &ANY
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(self.fields.binary_search_by_key(&name, |field| field.name).ok()?)
    }

    /// Whether only the server may set this field.
    pub fn is_read_only(&self, field: &str) -> bool {
        const METADATA: [&str; 8] = [
            "creationTimestamp",
            "deletionGracePeriodSeconds",
            "deletionTimestamp",
            "generation",
            "managedFields",
            "resourceVersion",
            "selfLink",
            "uid",
        ];
        match self.name {
            "ObjectMeta" => METADATA.contains(&field),
            _ => field == "status" && self.field("metadata").is_some(),
        }
    }
}

impl Field {
    fn new(line: &Line) -> Self {
        Self {
            name: line.name,
            collection: if line.has("unique") { Collection::Set } else { line.collection },
            element: Element::within(line.collection, line.element),
            required: line.has("required"),
            keys: line.words_after("keys="),
        }
    }
}

impl Element {
    pub(super) fn within(collection: Collection, name: &'static str) -> Self {
        match (Self::named(name), collection) {
            (Self::Scalar(Scalar::Quantity), Collection::Map) => Self::Scalar(Scalar::Resource),
            (element, _) => element,
        }
    }

    pub(super) fn named(name: &'static str) -> Self {
        Self::Scalar(match name {
            "string" => Scalar::String,
            "bool" => Scalar::Bool,
            "int32" => Scalar::Int32,
            "int64" | "number" => Scalar::Int64,
            "int-or-string" => Scalar::IntOrString,
            "quantity" => Scalar::Quantity,
            "byte" => Scalar::Base64,
            "any" => Scalar::Any,
            _ => return Self::Struct(name),
        })
    }

    pub fn api_type(self) -> Option<&'static ApiType> {
        if let Self::Struct(name) = self { API.types.get(name) } else { None }
    }
}
