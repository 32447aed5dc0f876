//! Parsing a list of objects, and leaving each `fieldsV1` as its text.
//!
//! As a tree, the field sets take half of an object's memory, and only [`Managers::of`] reads them.
//!
//! [`Managers::of`]: super::Managers::of

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Map;
use serde_json::value::RawValue;

use super::Json;

pub fn parse_packed_list(bytes: &[u8]) -> serde_json::Result<Json> {
    // Checking the text once is faster than checking each of its strings.
    let text = str::from_utf8(bytes).map_err(serde_json::Error::custom)?;
    let mut parser = serde_json::Deserializer::from_str(text);
    let list =
        Packing(&["items", "metadata", "managedFields", "fieldsV1"]).deserialize(&mut parser)?;
    parser.end().map(|()| list)
}

/// The keys that lead on to the text, through any lists.
#[derive(Clone, Copy)]
struct Packing(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Packing {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Json, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Packing {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Json, A::Error> {
        let mut object = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            let value = match self.0 {
                [last] if *last == key => fields.next_value::<&RawValue>()?.get().into(),
                [next, rest @ ..] if *next == key => fields.next_value_seed(Self(rest))?,
                _ => fields.next_value()?,
            };
            object.insert(key, value);
        }
        Ok(object.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::object::{Managers, Member};

    #[test]
    fn only_the_field_sets_are_packed_and_the_managers_are_the_same() {
        let fields = json!({"f:data": {r#"k:{"name":"é"}"#: {".": {}}}});
        let entries = json!([{"manager": "one", "fieldsV1": fields}, {"manager": "two"}]);
        let object = json!({"metadata": {"managedFields": entries}, "data": {"fieldsV1": {}}});
        let mut list = json!({"metadata": {"continue": "x"}, "items": [object, null]});
        let packed = parse_packed_list(list.to_string().as_bytes()).unwrap();

        let managers = Managers::of(&packed["items"][0]);
        assert!(managers.0[0].fields.get(&Member::field("data")).is_some());
        assert_eq!(managers, Managers::of(&object));
        list["items"][0]["metadata"]["managedFields"][0]["fieldsV1"] = fields.to_string().into();
        assert_eq!(packed, list);
    }

    #[test]
    fn a_reply_that_is_cut_short_or_is_no_list_is_an_error() {
        for reply in [r#"{"items": [{"#, r#"{"items": []} {"#, r#"{"items": "none"}"#, "<html>"] {
            assert!(parse_packed_list(reply.as_bytes()).is_err(), "{reply}");
        }
    }
}
