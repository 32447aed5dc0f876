//! Checks the detached OpenPGP signature of a list of checksums, by RFC 4880.
//!
//! The keys come from the registry, over TLS, and are trusted as given. As in Terraform, one that
//! has expired still counts, since a release outlives its key.

mod key;
mod packet;
mod signature;

use key::Key;
use signature::Signature;

/// Why a signature is refused. The text continues "the signature".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("is not an OpenPGP signature of version 4")]
    Unreadable,
    #[error("cannot be checked, since the registry has no valid RSA, DSA, ECDSA or Ed25519 key")]
    NoKey,
    #[error("is not valid for any of the registry's keys")]
    Invalid,
}

/// The id of the key, among `armored_keys`, that signed `document`.
pub fn signer(document: &[u8], signature: &[u8], armored_keys: &[&str]) -> Result<String, Refusal> {
    let unarmored = str::from_utf8(signature).ok().map(packet::unarmored);
    let bytes = unarmored.as_deref().filter(|it| !it.is_empty()).unwrap_or(signature);
    let signatures: Vec<_> = packet::all(bytes).filter_map(|it| Signature::read(&it)).collect();
    let keys: Vec<_> =
        armored_keys.iter().flat_map(|it| Key::read_all(&packet::unarmored(it))).collect();
    match (&signatures[..], &keys[..]) {
        ([], _) => Err(Refusal::Unreadable),
        (_, []) => Err(Refusal::NoKey),
        _ => {
            let has_signed = |key: &Key| signatures.iter().any(|it| key.has_signed(document, it));
            keys.into_iter().find(has_signed).map(|key| key.id).ok_or(Refusal::Invalid)
        }
    }
}
