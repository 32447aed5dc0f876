//! The arguments and results of the blocks that are not made from the Kubernetes API.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::value::Type;

/// An argument or result of a type in `plain.txt`.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: &'static str,
    pub ty: Type,
    /// The attributes of a nested block.
    pub inner: Vec<Attribute>,
    pub default: Json,
    flags: &'static str,
}

/// A property of an attribute in `plain.txt`, which explains each.
#[derive(Clone, Copy)]
pub enum Flag {
    Required,
    Computed,
    Filled,
    Sensitive,
    Mutable,
    Digested,
    Tiller,
    Public,
}

impl Attribute {
    pub fn is(&self, flag: Flag) -> bool {
        let word = [
            "required",
            "computed",
            "filled",
            "sensitive",
            "mutable",
            "digested",
            "tiller",
            "public",
        ][flag as usize];
        self.flags.split(' ').any(|written| written == word)
    }

    fn parse(line: &'static str) -> Self {
        let (line, default) = line.trim().split_once(" = ").unwrap_or((line.trim(), "null"));
        let mut words = line.splitn(3, ' ');
        let [name, ty, flags] = [(); 3].map(|()| words.next().unwrap_or_default());
        let ty = match ty {
            "string" => Type::String,
            "number" => Type::Number,
            "bool" => Type::Bool,
            "list" => Type::list(Type::String),
            "map" => Type::map(Type::String),
            _ => Type::Any,
        };
        Self { name, ty, inner: vec![], default: default.parse().unwrap_or_default(), flags }
    }
}

/// The attributes of each type, by block type (such as `data`) and type name.
static TYPES: LazyLock<BTreeMap<(&str, &str), Vec<Attribute>>> = LazyLock::new(|| {
    let (mut types, mut current) = (BTreeMap::new(), vec![]);
    for line in
        include_str!("plain.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let Some(depth) = ((line.len() - line.trim_start().len()) / 2).checked_sub(1) else {
            let groups = line.split(", ").filter_map(|group| group.split_once(' '));
            current = groups
                .flat_map(|(mode, names)| names.split(' ').map(move |name| (mode, name)))
                .collect();
            continue;
        };
        for key in &current {
            let top: &mut Vec<Attribute> = types.entry(*key).or_default();
            if let Some(level) =
                (0..depth).try_fold(top, |level, _| Some(&mut level.last_mut()?.inner))
            {
                level.push(Attribute::parse(line));
            }
        }
    }
    types
});

pub fn plain_type(mode: &str, name: &str) -> Option<&'static [Attribute]> {
    TYPES.iter().find(|(key, _)| **key == (mode, name)).map(|(_, attributes)| &attributes[..])
}

#[cfg(test)]
pub fn plain_type_names(mode: &str) -> impl Iterator<Item = &'static str> {
    TYPES.keys().filter(move |key| key.0 == mode).map(|key| key.1)
}
