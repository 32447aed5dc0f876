use serde_json::json;

use super::schema::{Field, Nesting, Object};
use super::{diff, ignore, marks, proposed, tree, wire};
use crate::object::{Json, Path};
use crate::providers::plugin::rpc::messages::Dynamic;
use crate::value::{Number, Type, Value};

fn object<const N: usize>(fields: [(&str, Field); N]) -> Object {
    Object::new(fields.map(|(name, field)| (name.to_owned(), field)))
}

fn text() -> Field {
    Field::optional(Type::String)
}

/// A `name`, a computed `id`, a map of `tags`, a secret, and a set of `rule` blocks.
fn schema() -> Object {
    let id = Field { is_computed: true, is_argument: false, ..text() };
    let rule = object([("port", Field::optional(Type::Number)), ("id", id.clone())]);
    object([
        ("name", text()),
        ("id", id),
        ("tags", Field::optional(Type::map(Type::String))),
        ("password", Field { is_sensitive: true, ..text() }),
        ("rule", Field::block(Nesting::Set, rule, 0..=usize::MAX)),
    ])
}

/// What `fields` leaves out is unset.
fn state(mut fields: Json) -> Value {
    let schema = schema();
    schema.fields.keys().for_each(|name| fields[name] = fields[name].take());
    Value::from_json(&fields).convert(&schema.ty).unwrap()
}

#[test]
fn values_are_packed_as_the_protocol_says() {
    let large: Number = "12345678901234567890123".parse().unwrap();
    for (value, ty, bytes) in [
        (Value::unknown_of(Type::String), Type::String, &b"\xd4\0\0"[..]),
        (Value::null_of(Type::Bool), Type::Bool, b"\xc0"),
        (7.into(), Type::Number, b"\x07"),
        (large.into(), Type::Number, b"\xb712345678901234567890123"),
        (true.into(), Type::Any, b"\x92\xc4\x06\"bool\"\xc3"),
    ] {
        let packed = wire::encode(&value, &ty);
        assert_eq!(packed.msgpack, bytes, "{value}");
        assert_eq!(wire::decode(&packed, &ty).unwrap().to_string(), value.to_string());
    }
}

#[test]
fn a_reply_of_the_wrong_shape_is_an_error() {
    for bytes in [&b"\xc3"[..], b"\x81\xa1x\xc0", b"\x81\xa4name\x07", b"\x85"] {
        let reply = Dynamic { msgpack: bytes.to_vec().into(), ..Dynamic::default() };
        assert!(wire::decode(&reply, &schema().ty).is_err(), "{bytes:?}");
    }
}

#[test]
fn a_proposal_keeps_what_the_provider_computed_even_in_a_set() {
    let prior = state(json!({"id": "1", "name": "a", "rule": [{"port": 80, "id": "r1"}]}));
    let config = state(json!({"rule": [{"port": 443, "id": null}, {"port": 80, "id": null}]}));
    let expected =
        json!({"id": "1", "rule": [{"port": 80, "id": "r1"}, {"port": 443, "id": null}]});
    let proposal = proposed::proposed(&schema(), &prior, &config);
    assert!(tree::is_same(&proposal, &state(expected)), "{proposal}");
}

#[test]
fn an_ignored_key_of_a_map_keeps_its_prior_value_or_its_absence() {
    let config = state(json!({"name": "new", "tags": {"a": "new", "b": "new"}}));
    let prior = state(json!({"name": "old", "tags": {"a": "old", "c": "old"}}));
    let ignored = ["a", "b", "c"].map(|key| Path::of(&["tags", key]));
    let kept = ignore::keep_ignored(&schema(), &ignored, &prior, &config).to_json();
    assert_eq!((&kept["name"], &kept["tags"]), (&json!("new"), &json!({"a": "old", "c": "old"})));
    let all = ignore::keep_ignored(&schema(), &[Path::default()], &prior, &config);
    assert!(tree::is_same(&all, &prior));
}

#[test]
fn a_diff_masks_a_secret_on_both_sides_and_says_that_it_changes() {
    let marked = |fields, paths: &[Path]| marks::mark(&schema(), &state(fields), paths);
    let before = marked(json!({"name": "was-secret", "password": "one"}), &[Path::of(&["name"])]);
    let after = marked(json!({"name": "was-secret", "password": "two"}), &[]);
    let shown = diff::between(&before, &after);
    let expected = json!({"name": "(sensitive value)", "password": "(new sensitive value)"});
    assert_eq!(*shown.after.unwrap(), expected);
}
