//! The `random_*` types. Without a `seed`, every byte comes from the operating system.

use base64::prelude::*;
use bigdecimal::num_bigint::BigUint;
use itertools::Itertools;
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use serde_json::json;

use super::make::MakeMode;
use super::seeded::Seeded;
use crate::diagnostic::Diagnostic;
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt};

type Made = Result<Json, Diagnostic>;

const MAX_LENGTH: i64 = 65_536;
/// Each class of characters, with its switch and its minimum.
const CLASSES: [(&str, &str, &str); 4] = [
    ("lower", "min_lower", "abcdefghijklmnopqrstuvwxyz"),
    ("upper", "min_upper", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    ("numeric", "min_numeric", "0123456789"),
    ("special", "min_special", "!@#$%&*()-_=+[]{}<>:?"),
];

pub fn source() -> UnwrapErr<SysRng> {
    UnwrapErr(SysRng)
}

fn count(arguments: &Arguments, name: &str, min: i64) -> Result<usize, Diagnostic> {
    Ok(usize::try_from(arguments.whole_number(name, min..=MAX_LENGTH)?).unwrap_or_default())
}

pub fn string(arguments: &Arguments, _: MakeMode) -> Made {
    let length = count(arguments, "length", 1)?;
    let (mut chosen, mut allowed): (Vec<char>, Vec<char>) = Default::default();
    for (switch, minimum, usual) in CLASSES {
        let class = arguments
            .setting("override_special")
            .filter(|_| switch == "special")
            .unwrap_or(usual)
            .chars()
            .collect_vec();
        chosen
            .extend((0..count(arguments, minimum, 0)?).filter_map(|_| class.choose(&mut source())));
        if arguments.flag(switch)
            && (switch != "numeric" || arguments.get("number").as_bool() != Some(false))
        {
            allowed.extend(class);
        }
    }
    let rest = length
        .checked_sub(chosen.len())
        .ok_or_else(|| arguments.invalid("length", "it is less than the minimums together"))?;
    if allowed.is_empty() {
        return Err(Diagnostic::error(
            "one of `lower`, `upper`, `numeric` and `special` must be true",
        )
        .at(&arguments.header));
    }
    chosen.extend((0..rest).filter_map(|_| allowed.choose(&mut source())));
    chosen.shuffle(&mut source());
    let text = String::from_iter(chosen);
    Ok(json!({"id": text, "result": text}))
}

pub fn password(arguments: &Arguments, mode: MakeMode) -> Made {
    let result = string(arguments, mode)?["result"].take();
    let hash = || {
        Some(
            bcrypt::hash_with_result(result.text(), 10)
                .ok()?
                .format_for_version(bcrypt::Version::TwoA),
        )
    };
    Ok(json!({"id": "none", "bcrypt_hash": mode.is_real().then(hash), "result": result}))
}

fn random_bytes(arguments: &Arguments, length: &str) -> Result<(Vec<u8>, String), Diagnostic> {
    let mut bytes = vec![0; count(arguments, length, 1)?];
    source().fill_bytes(&mut bytes);
    let hex = format!("{:02x}", bytes.iter().format(""));
    Ok((bytes, hex))
}

pub fn bytes(arguments: &Arguments, _: MakeMode) -> Made {
    let (bytes, hex) = random_bytes(arguments, "length")?;
    Ok(json!({"base64": BASE64_STANDARD.encode(bytes), "hex": hex}))
}

pub fn id(arguments: &Arguments, _: MakeMode) -> Made {
    let (bytes, hex) = random_bytes(arguments, "byte_length")?;
    let prefixed = |text: &str| format!("{}{text}", arguments.text("prefix").unwrap_or_default());
    let id = BASE64_URL_SAFE_NO_PAD.encode(&bytes);
    Ok(json!({
        "b64": prefixed(&id),
        "b64_url": prefixed(&id),
        "b64_std": prefixed(&BASE64_STANDARD.encode(&bytes)),
        "dec": prefixed(&BigUint::from_bytes_be(&bytes).to_string()),
        "hex": prefixed(&hex),
        "id": id,
    }))
}

/// A source of numbers from 0 up to and including its argument.
fn numbers(arguments: &Arguments, mode: MakeMode) -> impl FnMut(u64) -> u64 {
    let mut seeded = arguments.setting("seed").filter(|_| mode.is_real()).map(Seeded::new);
    move |most| match &mut seeded {
        // The provider crashes on a wider range.
        Some(seeded) if most < 1 << 63 => seeded.below(most + 1),
        _ => source().random_range(0..=most),
    }
}

pub fn integer(arguments: &Arguments, mode: MakeMode) -> Made {
    let min = arguments.whole_number("min", i64::MIN..=i64::MAX)?;
    let max = arguments.whole_number("max", min..=i64::MAX)?;
    let number = min.wrapping_add_unsigned(numbers(arguments, mode)(max.abs_diff(min)));
    Ok(json!({"id": number.to_string(), "result": number}))
}

/// For more results than inputs, one permutation follows another.
pub fn shuffle(arguments: &Arguments, mode: MakeMode) -> Made {
    let (input, mut up_to) = (arguments.get("input").to_json(), numbers(arguments, mode));
    let wanted = match arguments.get("result_count").is_null() {
        true => input.items().len(),
        false => count(arguments, "result_count", 0)?,
    };
    let mut result = vec![];
    while result.len() < wanted && !input.items().is_empty() {
        let start = result.len();
        for (position, item) in input.items().iter().enumerate() {
            result.push(item);
            result.swap(start + position, start + up_to(position as u64) as usize);
        }
    }
    result.truncate(wanted);
    Ok(json!({"id": "-", "result": result}))
}

pub fn pet(arguments: &Arguments, _: MakeMode) -> Made {
    let length = u8::try_from(arguments.whole_number("length", 1..=255)?).unwrap_or_default();
    let separator = arguments.text("separator").unwrap_or_default();
    let mut name = arguments
        .setting("prefix")
        .map(|prefix| format!("{prefix}{separator}"))
        .unwrap_or_default();
    petname::Petnames::small().namer(length, separator).generate_into(&mut name, &mut source());
    Ok(json!({"id": name}))
}

pub fn uuid(_: &Arguments, _: MakeMode) -> Made {
    let id = uuid::Uuid::new_v4().to_string();
    Ok(json!({"id": id, "result": id}))
}

pub fn bare_id(_: &Arguments, _: MakeMode) -> Made {
    Ok(json!({"id": source().random_range(0..=i64::MAX).to_string()}))
}
