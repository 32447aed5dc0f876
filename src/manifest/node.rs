//! An object tree in the API's shape, whose nodes keep their marks and spans.

use std::borrow::Cow;

use crate::diagnostic::Span;
use crate::object::{Json, Path, Segment};
use crate::schema::{Member, Place};

pub type Key = Cow<'static, str>;

/// One value of an object, with its mark and its origin.
#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    pub sensitive: bool,
    pub origin: Origin,
}

/// The content of a node.
#[derive(Clone, Debug)]
pub enum Form {
    Unknown,
    Scalar(Json),
    List(Vec<Node>),
    /// The entries, sorted by key.
    Map(Vec<(Key, Node)>),
}

/// Where a node came from.
#[derive(Clone, Debug)]
pub enum Origin {
    Written(Span, Step),
    /// A default of the provider.
    ProviderDefault(&'static Member),
    /// The node is derived from other fields.
    Derived,
}

/// What a node adds to its parent's path in HCL.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Member(&'static Member),
    Index(usize),
    Key,
}

impl Node {
    pub fn derived(form: Form) -> Self {
        Self { form, sensitive: false, origin: Origin::Derived }
    }

    pub fn written(form: Form, span: &Span, step: Step) -> Self {
        Self { origin: Origin::Written(span.clone(), step), ..Self::derived(form) }
    }

    pub fn of(json: impl Into<Json>) -> Self {
        Self::derived(match json.into() {
            Json::Object(map) => {
                Form::Map(map.into_iter().map(|(key, json)| (key.into(), Self::of(json))).collect())
            }
            scalar => Form::Scalar(scalar),
        })
    }

    pub fn empty() -> Self {
        Self::derived(Form::Map(Vec::new()))
    }

    pub fn sensitive_if(mut self, sensitive: bool) -> Self {
        self.sensitive |= sensitive;
        self
    }

    pub fn span(&self) -> Option<&Span> {
        if let Origin::Written(span, _) = &self.origin { Some(span) } else { None }
    }

    /// The attribute or block that the node came from.
    pub fn member(&self) -> Option<&'static Member> {
        if let Origin::Written(_, Step::Member(member)) = self.origin { Some(member) } else { None }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.form, Form::Unknown)
    }

    pub fn contains(&self, test: fn(&Self) -> bool) -> bool {
        let entries = self.entries().iter().map(|(_, node)| node);
        test(self) || self.items().iter().chain(entries).any(|node| node.contains(test))
    }

    pub fn is_empty_collection(&self) -> bool {
        match &self.form {
            Form::List(items) => items.is_empty(),
            Form::Map(entries) => entries.is_empty(),
            Form::Unknown | Form::Scalar(_) => false,
        }
    }

    pub fn scalar(&self) -> Option<&Json> {
        if let Form::Scalar(json) = &self.form { Some(json) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub fn items(&self) -> &[Node] {
        if let Form::List(items) = &self.form { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Key, Node)] {
        if let Form::Map(entries) = &self.form { entries } else { &[] }
    }

    fn position(&self, key: &str) -> Result<usize, usize> {
        self.entries().binary_search_by(|(other, _)| (**other).cmp(key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().get(self.position(key).ok()?).map(|(_, node)| node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let index = self.position(key).ok()?;
        let Form::Map(entries) = &mut self.form else { return None };
        entries.get_mut(index).map(|(_, node)| node)
    }

    pub fn find(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    pub fn find_mut(&mut self, keys: &[&str]) -> Option<&mut Node> {
        keys.iter().try_fold(self, |node, key| node.get_mut(key))
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let index = self.position(key).ok()?;
        let Form::Map(entries) = &mut self.form else { return None };
        Some(entries.remove(index).1)
    }

    /// Sets a key. An unknown map stays unknown.
    pub fn insert(&mut self, key: impl Into<Key>, node: Node) {
        let key = key.into();
        match (self.position(&key), &mut self.form) {
            (Ok(index), Form::Map(entries)) => entries[index].1 = node,
            (Err(index), Form::Map(entries)) => entries.insert(index, (key, node)),
            _ => {}
        }
    }

    /// Sets a nested field, creating missing maps. With no keys, it merges `node` into this one.
    pub fn insert_at(&mut self, keys: &[&'static str], node: Node) {
        match keys {
            [] => self.merge(node),
            [key] => self.insert(*key, node),
            [key, rest @ ..] => {
                let mut inner = self.remove(key).unwrap_or_else(Self::empty);
                inner.insert_at(rest, node);
                self.insert(*key, inner);
            }
        }
    }

    pub fn insert_if_missing(&mut self, keys: &[&'static str], node: Node) {
        if self.find(keys).is_none() {
            self.insert_at(keys, node);
        }
    }

    /// Merges two maps. The entries of `other` win.
    pub fn merge(&mut self, other: Node) {
        self.sensitive |= other.sensitive;
        match other.form {
            Form::Map(entries) => entries.into_iter().for_each(|(k, node)| self.insert(k, node)),
            _ => self.form = Form::Unknown,
        }
    }

    /// Removes and returns the arguments that are not part of the object.
    pub fn take_arguments(&mut self) -> Node {
        let Form::Map(entries) = &mut self.form else { return Self::empty() };
        let arguments = entries.extract_if(.., |(_, node)| match node.origin {
            Origin::Written(_, Step::Member(member)) | Origin::ProviderDefault(member) => {
                member.place == Place::Argument
            }
            _ => false,
        });
        Self::derived(Form::Map(arguments.collect()))
    }

    pub fn to_json(&self) -> Json {
        match &self.form {
            Form::Unknown => Json::Null,
            Form::Scalar(json) => json.clone(),
            Form::List(items) => items.iter().map(Self::to_json).collect(),
            Form::Map(entries) => {
                // `collect` would copy them to a list and sort them again.
                let mut fields = serde_json::Map::new();
                fields.extend(entries.iter().map(|(key, node)| (key.to_string(), node.to_json())));
                fields.into()
            }
        }
    }

    /// The paths of the outermost nodes that pass `test`.
    pub fn paths_where(&self, test: fn(&Self) -> bool) -> Vec<Path> {
        let mut paths = Vec::new();
        self.collect_paths(test, &mut Path::default(), &mut paths);
        paths
    }

    fn collect_paths(&self, test: fn(&Self) -> bool, here: &mut Path, paths: &mut Vec<Path>) {
        if test(self) {
            return paths.push(here.clone());
        }
        let mut visit = |segment: Segment, node: &Node| {
            here.push(segment);
            node.collect_paths(test, here, paths);
            here.pop();
        };
        for (index, item) in self.items().iter().enumerate().filter(|(_, i)| i.contains(test)) {
            visit(index.into(), item);
        }
        for (key, node) in self.entries().iter().filter(|(_, node)| node.contains(test)) {
            visit((**key).into(), node);
        }
    }
}
