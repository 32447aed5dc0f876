//! The schema of a block, the same for both protocols.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use prost::Message;

use crate::providers::plugin::rpc::{Protocol, schema_messages as wire};
use crate::value::Type;

/// The attributes and nested blocks of a block, or the attributes of a nested type.
#[derive(Clone, Debug)]
pub struct Object {
    pub fields: BTreeMap<String, Field>,
    pub ty: Type,
}

/// An attribute or a type of nested block.
#[derive(Clone, Debug)]
pub struct Field {
    pub ty: Type,
    pub nested: Option<(Nesting, Object)>,
    /// For a nested block, how many there may be.
    pub blocks: Option<std::ops::RangeInclusive<usize>>,
    pub is_required: bool,
    /// A configuration may set it.
    pub is_argument: bool,
    pub is_computed: bool,
    pub is_sensitive: bool,
    pub is_write_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    Single,
    List,
    Set,
    Map,
    /// A single block that is empty, and not null, when it is left out.
    Group,
}

impl Object {
    pub fn new(fields: impl IntoIterator<Item = (String, Field)>) -> Self {
        let fields: BTreeMap<_, _> = fields.into_iter().collect();
        Self { ty: Type::object(fields.iter().map(|(name, it)| (name, it.ty.clone()))), fields }
    }

    pub fn decode(block: &wire::Block, protocol: Protocol) -> Result<Self> {
        let attributes = block.attributes.iter().map(|it| attribute(it, protocol));
        let blocks = block.blocks.iter().map(|it| {
            let (nesting, object) = (nesting(it.nesting)?, Self::decode(&it.block, protocol)?);
            let most = match nesting {
                Nesting::Single | Nesting::Group => 1,
                _ if it.max_items > 0 => it.max_items.try_into()?,
                _ => usize::MAX,
            };
            Ok((it.name.clone(), Field::block(nesting, object, it.min_items.try_into()?..=most)))
        });
        Ok(Self::new(attributes.chain(blocks).collect::<Result<Vec<_>>>()?))
    }
}

impl Field {
    pub fn optional(ty: Type) -> Self {
        Self {
            ty,
            nested: None,
            blocks: None,
            is_required: false,
            is_argument: true,
            is_computed: false,
            is_sensitive: false,
            is_write_only: false,
        }
    }

    pub fn nested(nesting: Nesting, object: Object) -> Self {
        let ty = match nesting {
            Nesting::Single | Nesting::Group => object.ty.clone(),
            Nesting::List => Type::list(object.ty.clone()),
            Nesting::Set => Type::set(object.ty.clone()),
            Nesting::Map => Type::map(object.ty.clone()),
        };
        Self { nested: Some((nesting, object)), ..Self::optional(ty) }
    }

    pub fn block(nesting: Nesting, object: Object, count: std::ops::RangeInclusive<usize>) -> Self {
        // Such blocks can differ in type, so they travel as a tuple or an object.
        let is_dynamic = matches!(nesting, Nesting::List | Nesting::Map) && !object.ty.is_decided();
        let field = Self { blocks: Some(count), ..Self::nested(nesting, object) };
        if is_dynamic { Self { ty: Type::Any, ..field } } else { field }
    }
}

pub fn parse_type(json: &[u8]) -> Result<Type> {
    Type::from_json(&serde_json::from_slice(json)?).context("a type is invalid")
}

fn nesting(number: i32) -> Result<Nesting> {
    Ok(match number {
        1 => Nesting::Single,
        2 => Nesting::List,
        3 => Nesting::Set,
        4 => Nesting::Map,
        5 => Nesting::Group,
        _ => bail!("there is no nesting mode {number}"),
    })
}

fn attribute(encoded: &Bytes, protocol: Protocol) -> Result<(String, Field)> {
    let common = wire::Attribute::decode(encoded.clone())?;
    let (nested, is_write_only) = match protocol {
        Protocol::V5 => (None, wire::AttributeV5::decode(encoded.clone())?.is_write_only),
        Protocol::V6 => {
            let rest = wire::AttributeV6::decode(encoded.clone())?;
            (rest.nested, rest.is_write_only)
        }
    };
    let shape = match nested {
        Some(nested) => {
            let fields = nested.attributes.iter().map(|it| attribute(it, protocol));
            Field::nested(
                nesting(nested.nesting)?,
                Object::new(fields.collect::<Result<Vec<_>>>()?),
            )
        }
        None => Field::optional(parse_type(&common.ty)?),
    };
    let field = Field {
        is_required: common.is_required,
        is_argument: common.is_required || common.is_optional,
        is_computed: common.is_computed,
        is_sensitive: common.is_sensitive,
        is_write_only,
        ..shape
    };
    Ok((common.name, field))
}
