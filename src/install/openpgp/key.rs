//! Public keys, and whether one has made a signature.

use aws_lc_rs::digest::{self, Digest};
use aws_lc_rs::signature::{self as schemes, RsaPublicKeyComponents, UnparsedPublicKey};
use bigdecimal::num_bigint::BigUint;
use itertools::Itertools;

use super::packet::{self, Fields, PUBLIC_KEY, PUBLIC_SUBKEY};
use super::signature::{Hash, KEY_REVOCATION, SUBKEY_REVOCATION, Signature};

/// The object identifiers of curves.
const ED25519: &[u8] = &[0x2b, 6, 1, 4, 1, 0xda, 0x47, 15, 1];
const P256: &[u8] = &[0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7];
const P384: &[u8] = &[0x2b, 0x81, 4, 0, 0x22];

/// A key or a subkey.
pub struct Key {
    /// The id of the primary key, which is how its owner publishes it.
    pub id: String,
    material: Material,
}

enum Material {
    Rsa {
        modulus: Vec<u8>,
        exponent: Vec<u8>,
    },
    /// `p`, `q`, `g` and `y`.
    Dsa([BigUint; 4]),
    Curve {
        curve: Vec<u8>,
        point: Vec<u8>,
    },
}

impl Key {
    /// The keys and subkeys that could sign, and are not revoked.
    pub fn read_all(bytes: &[u8]) -> Vec<Self> {
        let (mut keys, mut id, mut revoked) = (vec![], String::new(), vec![]);
        for packet in packet::all(bytes) {
            if packet.tag == PUBLIC_KEY {
                id = id_of(packet.body);
            }
            if [PUBLIC_KEY, PUBLIC_SUBKEY].contains(&packet.tag) {
                keys.push(
                    Material::read(packet.body).map(|material| Self { id: id.clone(), material }),
                );
            }
            match (Signature::read(&packet).map(|signature| signature.kind), keys.last_mut()) {
                (Some(KEY_REVOCATION), _) => revoked.push(id.clone()),
                (Some(SUBKEY_REVOCATION), Some(subkey)) => *subkey = None,
                _ => {}
            }
        }
        keys.into_iter().flatten().filter(|key| !revoked.contains(&key.id)).collect()
    }

    pub fn has_signed(&self, document: &[u8], signature: &Signature) -> bool {
        let Some(message) = signature.message(document) else { return false };
        let hash = signature.hash;
        match (&self.material, &signature.integers[..]) {
            (Material::Rsa { modulus, exponent }, [number]) => {
                let scheme = match hash {
                    Hash::Sha1 => &schemes::RSA_PKCS1_2048_8192_SHA1_FOR_LEGACY_USE_ONLY,
                    Hash::Sha256 => &schemes::RSA_PKCS1_2048_8192_SHA256,
                    Hash::Sha384 => &schemes::RSA_PKCS1_2048_8192_SHA384,
                    Hash::Sha512 => &schemes::RSA_PKCS1_2048_8192_SHA512,
                };
                let key = RsaPublicKeyComponents { n: modulus, e: exponent };
                key.verify(scheme, &message, &padded(&[number], modulus.len())).is_ok()
            }
            (Material::Dsa(key), [r, s]) => {
                is_valid_dsa(key, hashed(hash, &message).as_ref(), r, s)
            }
            (Material::Curve { curve, point }, pair @ [_, _]) => {
                match (&curve[..], hash, &point[..]) {
                    (ED25519, _, [0x40, point @ ..]) => {
                        UnparsedPublicKey::new(&schemes::ED25519, point)
                            .verify(hashed(hash, &message).as_ref(), &padded(pair, 32))
                    }
                    (P256, Hash::Sha256, _) => {
                        UnparsedPublicKey::new(&schemes::ECDSA_P256_SHA256_FIXED, point)
                            .verify(&message, &padded(pair, 32))
                    }
                    (P384, Hash::Sha384, _) => {
                        UnparsedPublicKey::new(&schemes::ECDSA_P384_SHA384_FIXED, point)
                            .verify(&message, &padded(pair, 48))
                    }
                    _ => return false,
                }
                .is_ok()
            }
            _ => false,
        }
    }
}

impl Material {
    fn read(body: &[u8]) -> Option<Self> {
        let mut fields = Fields(body);
        let (4, _created, algorithm) = (fields.byte()?, fields.take(4)?, fields.byte()?) else {
            return None;
        };
        Some(match algorithm {
            1 | 3 => {
                Self::Rsa { modulus: fields.integer()?.into(), exponent: fields.integer()?.into() }
            }
            17 => Self::Dsa(
                std::iter::from_fn(|| fields.integer()).map(BigUint::from_bytes_be).next_array()?,
            ),
            19 | 22 => {
                Self::Curve { curve: fields.counted(1)?.into(), point: fields.integer()?.into() }
            }
            _ => return None,
        })
    }
}

/// The last eight bytes of the fingerprint.
fn id_of(body: &[u8]) -> String {
    let length = u16::try_from(body.len()).unwrap_or_default().to_be_bytes();
    let fingerprint = hashed(Hash::Sha1, &[&[0x99], &length[..], body].concat());
    format!("{:02X}", fingerprint.as_ref().iter().skip(12).format(""))
}

fn hashed(hash: Hash, message: &[u8]) -> Digest {
    let algorithm = match hash {
        Hash::Sha1 => &digest::SHA1_FOR_LEGACY_USE_ONLY,
        Hash::Sha256 => &digest::SHA256,
        Hash::Sha384 => &digest::SHA384,
        Hash::Sha512 => &digest::SHA512,
    };
    digest::digest(algorithm, message)
}

/// The integers in a row, each with the leading zeros that OpenPGP leaves out.
fn padded(integers: &[&[u8]], width: usize) -> Vec<u8> {
    let pad = |integer: &&[u8]| [&vec![0; width.saturating_sub(integer.len())], *integer].concat();
    integers.iter().flat_map(pad).collect()
}

/// FIPS 186-4, section 4.7. Terraform's registry takes DSA keys, which aws-lc-rs does not have.
fn is_valid_dsa([p, q, g, y]: &[BigUint; 4], digest: &[u8], r: &[u8], s: &[u8]) -> bool {
    let [r, s] = [r, s].map(BigUint::from_bytes_be);
    if p <= q || [&r, &s].iter().any(|it| **it == BigUint::ZERO || *it >= q) {
        return false;
    }
    let z = BigUint::from_bytes_be(digest) >> (8 * digest.len() as u64).saturating_sub(q.bits());
    s.modinv(q)
        .is_some_and(|w| g.modpow(&(z * &w % q), p) * y.modpow(&(&r * &w % q), p) % p % q == r)
}
