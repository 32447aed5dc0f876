//! The provider's own names and types, from the embedded schema.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use super::text::{self, Collection, Line};
use crate::value::Type;

static PROVIDER: LazyLock<Provider> =
    LazyLock::new(|| Provider::parse(include_str!("provider.txt")));

#[derive(Default)]
struct Provider {
    /// The keyword of its blocks, the name of a type, and the name of its shape.
    types: Vec<[&'static str; 3]>,
    shapes: HashMap<&'static str, Shape>,
}

/// The attributes and nested blocks of a block.
pub struct Shape {
    pub attributes: Vec<Attribute>,
    ty: OnceLock<Type>,
}

/// An attribute or nested block in the Kubernetes provider's schema.
#[derive(Clone, Default)]
pub struct Attribute {
    pub name: &'static str,
    pub collection: Collection,
    /// A primitive type, or the name of a shape.
    pub(super) element: &'static str,
    pub is_block: bool,
    /// A block that may not be repeated.
    pub once: bool,
    pub required: bool,
    /// The server chooses a value if none is written.
    pub computed: bool,
    pub read_only: bool,
    pub sensitive: bool,
    pub write_only: bool,
}

impl Provider {
    fn parse(text: &'static str) -> Self {
        let mut provider = Self::default();
        for section in text::sections(text) {
            match section.header[..] {
                [keyword, name, shape] => provider.types.push([keyword, name, shape]),
                ["shape", name] => _ = provider.shapes.insert(name, Shape::new(&section.lines)),
                _ => {}
            }
        }
        provider
    }
}

/// The provider's types for `resource`, `data` or `ephemeral` blocks.
pub fn names(keyword: &str) -> impl Iterator<Item = &'static str> {
    PROVIDER.types.iter().filter(move |[other, ..]| *other == keyword).map(|[_, name, _]| *name)
}

impl Shape {
    fn new(lines: &[Line]) -> Self {
        let mut attributes: Vec<_> = lines.iter().map(Attribute::new).collect();
        // Provider 1.x had it beside `generation`, and old modules still pass it on.
        if lines.iter().any(|line| line.name == "generation" && line.has("read-only")) {
            let (name, element) = ("self_link", "string");
            attributes.push(Attribute { name, element, read_only: true, ..Attribute::default() });
        }
        Self { attributes, ty: OnceLock::new() }
    }

    pub fn of_type(keyword: &str, name: &str) -> Option<&'static Self> {
        let [.., shape] = PROVIDER.types.iter().find(|ty| ty.starts_with(&[keyword, name]))?;
        PROVIDER.shapes.get(shape)
    }

    fn ty(&self) -> &Type {
        self.ty.get_or_init(|| Type::object(self.attributes.iter().map(|a| (a.name, a.ty()))))
    }
}

impl Attribute {
    fn new(line: &Line) -> Self {
        Self {
            name: line.name,
            collection: line.collection,
            element: line.element,
            is_block: line.has("block"),
            once: line.has("once"),
            required: line.has("required"),
            computed: line.has("computed"),
            read_only: line.has("read-only"),
            sensitive: line.has("sensitive"),
            write_only: line.has("write-only"),
        }
    }

    pub fn shape(&self) -> Option<&'static Shape> {
        PROVIDER.shapes.get(self.element)
    }

    pub fn element_type(&self) -> Type {
        match self.element {
            "string" => Type::String,
            "number" => Type::Number,
            "bool" => Type::Bool,
            _ => self.shape().map_or(Type::Any, |shape| shape.ty().clone()),
        }
    }

    fn ty(&self) -> Type {
        self.collection.of(self.element_type())
    }
}
