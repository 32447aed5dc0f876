//! Base64, URL escapes, character sets and CSV.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::Encoding;
use flate2::read::GzDecoder;
use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::argument::Text;
use super::error::{FunctionResult, bad_argument, failed};
use super::signature::{Function, function};
use crate::eval::limits::{MAX_SIZE, SizeCounter, check_size};
use crate::syntax::without_byte_order_mark;
use crate::value::{Type, Value, quoted};

/// Like Go's decoder, it ignores stray bits in the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub fn functions() -> Vec<Function> {
    vec![
        function("base64encode(string)", |text: Text| to_base64(text.as_bytes())),
        function("base64decode(string)", |text: Text| {
            String::from_utf8(from_base64(&text)?)
                .map_err(|_| bad_argument(0, "it does not decode to UTF-8 text"))
        }),
        function("base64gzip(string)", |text: Text| {
            gzip(text.as_bytes())
                .map(|bytes| to_base64(&bytes))
                .map_err(|error| failed(error.to_string()))
        }),
        function("base64gunzip(string)", gunzip),
        function("textencodebase64(string, encoding)", |text: Text, name: Text| {
            let bytes = Charset::named(&name)?.encode(&text);
            bytes
                .map(|bytes| to_base64(&bytes))
                .ok_or(bad_argument(0, "the encoding lacks some of its characters"))
        }),
        function("textdecodebase64(string, encoding)", |text: Text, name: Text| {
            let text = Charset::named(&name)?.decode(&from_base64(&text)?);
            text.ok_or(bad_argument(0, "it is not valid in this encoding"))
        }),
        function("urlencode(string)", |text: Text| {
            const ESCAPED: &AsciiSet =
                &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
            utf8_percent_encode(&text, ESCAPED).to_string().replace(' ', "+")
        }),
        function("urldecode(string)", decode_url),
        function("csvdecode(string)", decode_csv),
    ]
}

pub fn to_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Decodes a function's first argument.
pub fn from_base64(text: &str) -> FunctionResult<Vec<u8>> {
    BASE64
        .decode(text.replace(['\r', '\n'], ""))
        .map_err(|_| bad_argument(0, "it is not valid Base64"))
}

/// Compresses with Terraform's framing: a flush, then an empty last block.
fn gzip(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
    const LAST_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];
    let mut encoder = DeflateEncoder::new(HEADER.to_vec(), Compression::default());
    encoder.write_all(bytes)?;
    let mut checksum = Crc::new();
    checksum.update(bytes);
    let trailer = [checksum.sum().to_le_bytes(), checksum.amount().to_le_bytes()];
    Ok([&encoder.flush_finish()?[..], &LAST_BLOCK, trailer.as_flattened()].concat())
}

fn gunzip(text: Text) -> FunctionResult<String> {
    let (packed, mut bytes) = (from_base64(&text)?, vec![]);
    let read = GzDecoder::new(&*packed).take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes);
    check_size(read.map_err(|_| bad_argument(0, "it is not compressed with gzip"))?)?;
    String::from_utf8(bytes).map_err(|_| bad_argument(0, "it does not unpack to UTF-8 text"))
}

fn decode_url(text: Text) -> FunctionResult<String> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(bad_argument(0, "a `%` must be followed by two hexadecimal digits"));
    }
    Ok(percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned())
}

/// encoding_rs follows the web, which never writes UTF-16 and reads Latin-1 as Windows-1252.
enum Charset {
    /// One byte for each code point, up to the given one.
    Direct(u8),
    Utf16 {
        encoding: &'static Encoding,
        marked: bool,
    },
    Other(&'static Encoding),
}

impl Charset {
    fn named(name: &str) -> FunctionResult<Self> {
        Ok(match &*name.trim().to_ascii_lowercase() {
            "us-ascii" => Self::Direct(0x7f),
            "iso-8859-1" | "iso_8859-1" | "latin1" | "l1" => Self::Direct(0xff),
            "utf-16" => Self::Utf16 { encoding: encoding_rs::UTF_16BE, marked: true },
            "utf-16be" => Self::Utf16 { encoding: encoding_rs::UTF_16BE, marked: false },
            "utf-16le" => Self::Utf16 { encoding: encoding_rs::UTF_16LE, marked: false },
            other => Encoding::for_label(other.as_bytes())
                .filter(|encoding| encoding.output_encoding() == *encoding)
                .map(Self::Other)
                .ok_or(bad_argument(1, "this encoding is not supported"))?,
        })
    }

    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        match *self {
            Self::Direct(last) => text
                .chars()
                .map(|code| u8::try_from(code).ok().filter(|&byte| byte <= last))
                .collect(),
            Self::Utf16 { encoding, marked } => {
                let little = encoding == encoding_rs::UTF_16LE;
                let mark = (marked && !text.is_empty()).then_some(0xfeff);
                let units = mark.into_iter().chain(text.encode_utf16());
                Some(
                    units
                        .flat_map(if little { u16::to_le_bytes } else { u16::to_be_bytes })
                        .collect(),
                )
            }
            Self::Other(encoding) => {
                let (bytes, _, lossy) = encoding.encode(text);
                (!lossy).then(|| bytes.into())
            }
        }
    }

    fn decode(&self, bytes: &[u8]) -> Option<String> {
        match *self {
            Self::Direct(last) => {
                bytes.iter().map(|&byte| (byte <= last).then_some(char::from(byte))).collect()
            }
            Self::Utf16 { encoding, marked: true } => {
                let (text, _, malformed) = encoding.decode(bytes);
                (!malformed).then(|| text.into())
            }
            Self::Utf16 { encoding, .. } | Self::Other(encoding) => {
                encoding.decode_without_bom_handling_and_without_replacement(bytes).map(Into::into)
            }
        }
    }
}

fn decode_csv(text: Text) -> FunctionResult {
    let invalid = |error: csv::Error| bad_argument(0, error.to_string());
    let text = without_byte_order_mark(&text).replace("\r\n", "\n");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names = reader.headers().map_err(invalid)?.clone();
    if names.is_empty() {
        return Err(bad_argument(0, "the header line is missing"));
    }
    if let Some(name) = names.iter().duplicates().next() {
        return Err(bad_argument(0, format!("two columns are named {}", quoted(name))));
    }
    let mut counter = SizeCounter::default();
    let rows = reader.records().map(|record| {
        Ok(counter.add(Value::object(
            names.iter().zip(record.map_err(invalid)?.iter().map(Value::from)),
        ))?)
    });
    let row = Type::object(names.iter().map(|name| (name, Type::String)));
    Ok(Value::list(row, rows.collect::<FunctionResult<Vec<_>>>()?))
}
