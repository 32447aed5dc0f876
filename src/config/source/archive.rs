//! Downloads a module that is published as an archive.

use std::path::Path;

use itertools::Itertools;
use sha2::Sha256;
use url::Url;

use crate::diagnostic::Diagnostic;
use crate::download::{Format, Http, LOGIN_HINT, Result, redact, unpack};
use crate::object::hexadecimal;

/// The limit on an archive's size, both packed and unpacked.
const MAX_MEBIBYTES: u64 = 512;

/// The archive extensions that Terraform accepts, with the format of those that we support.
const FORMATS: [(&str, Option<Format>); 9] = [
    ("zip", Some(Format::Zip)),
    ("tar.gz", Some(Format::TarGz)),
    ("tgz", Some(Format::TarGz)),
    ("tar", Some(Format::Tar)),
    ("tar.bz2", None),
    ("tar.tbz2", None),
    ("tbz2", None),
    ("tar.xz", None),
    ("txz", None),
];

pub fn is_archive(url: &Url) -> bool {
    format_name(url).is_some()
}

/// Unpacks the archive at `url` into `folder`, and returns its digest.
pub fn download(http: &Http, url: &Url, folder: &Path) -> Result<String> {
    let name = format_name(url).unwrap_or_default();
    let format = FORMATS.iter().find(|(known, _)| *known == name).and_then(|(_, format)| *format);
    let format = format.ok_or_else(|| {
        Diagnostic::error(format!("`{name}` archives are not supported"))
            .hint("publish the module as a `zip` or a `tar.gz`")
    })?;
    let response = http.get(&without_our_parameters(url), None)?.success(LOGIN_HINT)?;
    let bytes = response.bytes(MAX_MEBIBYTES)?;
    if let Some(checksum) = parameter(url, "checksum") {
        verify(&bytes, &checksum)?;
    }
    unpack(&bytes, format, folder, MAX_MEBIBYTES).map_err(|error| {
        Diagnostic::error(format!("cannot unpack {} as `{name}`: {error}", redact::url(url)))
    })?;
    Ok(format!("sha256:{}", hexadecimal::<Sha256>(&bytes)))
}

fn format_name(url: &Url) -> Option<String> {
    let mut names = FORMATS.iter().map(|(name, _)| *name);
    let mut by_ending = || names.find(|name| url.path().ends_with(&format!(".{name}")));
    parameter(url, "archive").or_else(|| by_ending().map(String::from))
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(other, _)| other == name).map(|(_, value)| value.into())
}

/// Removes `archive` and `checksum`. Other parameters stay as written, since a signature may cover
/// them.
fn without_our_parameters(url: &Url) -> Url {
    let is_theirs = |pair: &&str| !pair.starts_with("archive=") && !pair.starts_with("checksum=");
    let query = url.query().unwrap_or_default().split('&').filter(is_theirs).join("&");
    let mut url = url.clone();
    url.set_query(Some(&*query).filter(|query| !query.is_empty()));
    url
}

/// Checks a hex checksum, with or without its `sha256:`. Its length determines the algorithm.
fn verify(bytes: &[u8], checksum: &str) -> Result<()> {
    let expected = checksum.split_once(':').map_or(checksum, |(_, digits)| digits);
    let actual = match expected.len() {
        _ if !expected.bytes().all(|digit| digit.is_ascii_hexdigit()) => None,
        32 => Some(hexadecimal::<md5::Md5>(bytes)),
        40 => Some(hexadecimal::<sha1::Sha1>(bytes)),
        64 => Some(hexadecimal::<Sha256>(bytes)),
        128 => Some(hexadecimal::<sha2::Sha512>(bytes)),
        _ => None,
    };
    match actual {
        Some(actual) if actual.eq_ignore_ascii_case(expected) => Ok(()),
        Some(actual) => Err(Diagnostic::error("the archive does not match its `checksum`")
            .note(format!("the download's is {actual}"))),
        None => Err(Diagnostic::error("`checksum` must be an MD5, SHA-1, SHA-256 or SHA-512 sum")
            .hint("write `?checksum=sha256:` and then the hex digits")),
    }
}
