//! Values as a plugin sends and takes them, and as its states are stored.

use anyhow::{Context, Result, bail};
use rmpv::Value as Packed;
use serde_json::json;

use super::schema::parse_type;
use super::tree::{collect, members};
use crate::object::{Json, Segment};
use crate::providers::plugin::rpc::messages::Dynamic;
use crate::value::{Data, Number, Type, Value};

/// The value must be of type `ty`. Its marks do not travel.
pub fn encode(value: &Value, ty: &Type) -> Dynamic {
    let mut bytes = vec![];
    // Writing to memory cannot fail.
    _ = rmpv::encode::write_value(&mut bytes, &pack(value, ty));
    Dynamic { msgpack: bytes.into(), ..Dynamic::default() }
}

pub fn decode(dynamic: &Dynamic, ty: &Type) -> Result<Value> {
    match (&dynamic.msgpack[..], &dynamic.json[..]) {
        ([], []) => Ok(Value::null_of(ty.clone())),
        ([], json) => Ok(Value::from_json(&serde_json::from_slice(json)?).convert(ty)?),
        (mut bytes, _) => unpack(&rmpv::decode::read_value(&mut bytes)?, ty),
    }
}

fn member_type<'a>(ty: &'a Type, segment: &Segment) -> Option<&'a Type> {
    match (ty, segment) {
        (Type::Object(types), Segment::Key(key)) => types.get(key),
        (Type::Tuple(types), Segment::Index(index)) => types.get(*index),
        _ => ty.element(),
    }
}

fn pack(value: &Value, ty: &Type) -> Packed {
    if *ty == Type::Any && value.ty() != Type::Any {
        let own = value.ty();
        return vec![own.to_json().to_string().into_bytes().into(), pack(value, &own)].into();
    }
    let packed = members(value).map(|(segment, it)| {
        let packed = pack(it, member_type(ty, &segment).unwrap_or(&Type::Any));
        (segment, packed)
    });
    match value.data() {
        Data::Null(_) => Packed::Nil,
        Data::Unknown(_) => Packed::Ext(0, vec![0]),
        Data::Bool(flag) => (*flag).into(),
        Data::Number(it) => it.to_i64().map_or_else(|| it.to_string().into(), Packed::from),
        Data::String(text) => (**text).into(),
        Data::List(..) | Data::Set(..) | Data::Tuple(_) => packed.map(|(_, it)| it).collect(),
        Data::Map(..) | Data::Object(_) => {
            Packed::Map(packed.filter_map(|(key, it)| Some((key.as_key()?.into(), it))).collect())
        }
    }
}

fn unpack(packed: &Packed, ty: &Type) -> Result<Value> {
    let member = |segment: Segment, packed| {
        let ty = member_type(ty, &segment).context("it has a part that its schema lacks")?;
        Ok((segment, unpack(packed, ty)?))
    };
    let text = |it: &Packed| Some(String::from_utf8_lossy(it.as_slice()?).into_owned());
    Ok(match (packed, ty) {
        (Packed::Nil, _) => Value::null_of(ty.clone()),
        // Some extensions narrow down what an unknown value can be.
        (Packed::Ext(..), _) => Value::unknown_of(ty.clone()),
        (Packed::Array(pair), Type::Any) if let [own, inner] = &pair[..] => {
            unpack(inner, &parse_type(own.as_slice().unwrap_or_default())?)?
        }
        (Packed::Boolean(flag), Type::Bool) => (*flag).into(),
        (Packed::Integer(whole), Type::Number) => whole.to_string().parse::<Number>()?.into(),
        (_, Type::Number) if let Some(float) = packed.as_f64() => Number::from_f64(float)?.into(),
        (_, Type::Number) if let Some(digits) = text(packed) => digits.parse::<Number>()?.into(),
        (_, Type::String) if let Some(text) = text(packed) => text.into(),
        (Packed::Array(items), _) if ty.is_sequence() => {
            let items = items.iter().enumerate().map(|(index, it)| member(index.into(), it));
            collect(ty, items.collect::<Result<_>>()?)
        }
        (Packed::Map(pairs), _) if ty.is_mapping() => {
            let key = |key| Segment::Key(text(key).unwrap_or_default());
            collect(
                ty,
                pairs.iter().map(|(name, it)| member(key(name), it)).collect::<Result<_>>()?,
            )
        }
        _ => bail!("it has something else in place of {}", ty.described()),
    })
}

/// The JSON that Terraform's state file would hold. An unknown becomes null.
pub fn to_state(value: &Value, ty: &Type) -> Json {
    let inner = members(value).map(|(segment, it)| {
        let json = to_state(it, member_type(ty, &segment).unwrap_or(&Type::Any));
        (segment, json)
    });
    match value.data() {
        Data::Null(_) | Data::Unknown(_) => Json::Null,
        _ if *ty == Type::Any => {
            json!({"value": to_state(value, &value.ty()), "type": value.ty().to_json()})
        }
        // Plugins read a number from a string too, which keeps every digit.
        Data::Number(number) if Value::from_json(&value.to_json()).as_number() != Some(number) => {
            number.to_string().into()
        }
        Data::Bool(_) | Data::Number(_) | Data::String(_) => value.to_json(),
        Data::List(..) | Data::Set(..) | Data::Tuple(_) => inner.map(|(_, it)| it).collect(),
        Data::Map(..) | Data::Object(_) => {
            inner.filter_map(|(key, it)| Some((key.as_key()?.to_owned(), it))).collect()
        }
    }
}
