//! The rules that JSON syntax leaves implicit: which members are blocks, and which strings are
//! templates.

use itertools::Itertools;

use super::read::{Content, Member, Node};

/// The kind of body that a member is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    File,
    Resource,
    /// A body whose members a provider defines.
    Provided,
    Dynamic,
    Lifecycle,
    Module,
    Variable,
    Output,
    Check,
    Settings,
    /// Nothing but attributes.
    Plain,
    /// Nothing but attributes, and no templates.
    Literal,
}

/// For each block type: the scope that holds it, its name, its number of labels, and its body's
/// scope.
const BLOCKS: [(Scope, &str, usize, Scope); 30] = [
    (Scope::File, "resource", 2, Scope::Resource),
    (Scope::File, "data", 2, Scope::Resource),
    (Scope::File, "ephemeral", 2, Scope::Resource),
    (Scope::File, "module", 1, Scope::Module),
    (Scope::File, "variable", 1, Scope::Variable),
    (Scope::File, "output", 1, Scope::Output),
    (Scope::File, "provider", 1, Scope::Provided),
    (Scope::File, "check", 1, Scope::Check),
    (Scope::File, "locals", 0, Scope::Plain),
    (Scope::File, "terraform", 0, Scope::Settings),
    (Scope::File, "moved", 0, Scope::Plain),
    (Scope::File, "import", 0, Scope::Plain),
    (Scope::File, "removed", 0, Scope::Resource),
    (Scope::Resource, "lifecycle", 0, Scope::Lifecycle),
    (Scope::Module, "lifecycle", 0, Scope::Lifecycle),
    (Scope::Resource, "provisioner", 1, Scope::Provided),
    (Scope::Resource, "connection", 0, Scope::Plain),
    (Scope::Resource, "dynamic", 1, Scope::Dynamic),
    (Scope::Provided, "dynamic", 1, Scope::Dynamic),
    (Scope::Dynamic, "content", 0, Scope::Provided),
    (Scope::Lifecycle, "precondition", 0, Scope::Plain),
    (Scope::Lifecycle, "postcondition", 0, Scope::Plain),
    (Scope::Variable, "validation", 0, Scope::Plain),
    (Scope::Output, "precondition", 0, Scope::Plain),
    (Scope::Check, "assert", 0, Scope::Plain),
    (Scope::Check, "data", 2, Scope::Resource),
    (Scope::Settings, "backend", 1, Scope::Literal),
    (Scope::Settings, "cloud", 0, Scope::Literal),
    (Scope::Settings, "provider_meta", 1, Scope::Literal),
    (Scope::Settings, "required_providers", 0, Scope::Literal),
];

impl Scope {
    /// The number of labels and the inner scope, if the language makes `name` a block here.
    pub fn block(self, name: &str) -> Option<(usize, Scope)> {
        let row = BLOCKS.iter().find(|(scope, kind, ..)| *scope == self && *kind == name);
        row.map(|(_, _, labels, inner)| (*labels, *inner))
    }

    pub fn top_level_kinds() -> impl Iterator<Item = &'static str> {
        BLOCKS.iter().filter(|(scope, ..)| *scope == Scope::File).map(|(_, kind, ..)| *kind)
    }

    /// Whether an object here may be a block, which only the provider's schema can tell.
    pub fn is_provided(self) -> bool {
        matches!(self, Scope::Resource | Scope::Provided)
    }

    pub fn takes_literally(self, attribute: &str) -> bool {
        matches!(
            (self, attribute),
            (Scope::Settings | Scope::Literal, _)
                | (Scope::Variable, "default" | "description" | "type")
                | (Scope::Output, "description")
                | (Scope::Module, "source" | "version")
        )
    }
}

impl<'a> Node<'a> {
    /// The elements of an array, or else the node itself.
    pub fn each(&self) -> &[Self] {
        match &self.content {
            Content::Array(elements) => elements,
            _ => std::slice::from_ref(self),
        }
    }

    /// The members of an object, or of an array of objects.
    fn members(&self) -> impl Iterator<Item = &Member<'a>> {
        self.each().iter().flat_map(|node| match &node.content {
            Content::Object(members) => &members[..],
            _ => &[],
        })
    }

    /// Whether the node holds, at any depth, what no value can: a `dynamic`, or a repeated block.
    pub fn needs_to_be_block(&self) -> bool {
        self.members().any(|member| member.is_dynamic() || member.value.needs_to_be_block())
            || self.each().iter().any(|body| body.repeated_blocks().next().is_some())
    }

    /// The keys that appear more than once with an object as their value.
    pub fn repeated_blocks(&self) -> impl Iterator<Item = &str> {
        let is_body = |node: &Node| matches!(node.content, Content::Object(_));
        let blocks = self.members().filter(move |member| member.value.each().iter().any(is_body));
        blocks.map(|member| member.key.text()).duplicates()
    }
}

impl Member<'_> {
    pub fn is_comment(&self) -> bool {
        self.key.text() == "//"
    }

    /// Whether this is a `dynamic` block. Its shape distinguishes it from a map key of that name.
    fn is_dynamic(&self) -> bool {
        let mut settings = self.value.members().flat_map(|labelled| labelled.value.members());
        self.key.text() == "dynamic" && settings.any(|setting| setting.key.text() == "for_each")
    }
}
