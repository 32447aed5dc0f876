//! `tls_private_key` and `tls_public_key`: generating, encoding and signing with private keys.

use anyhow::Result;
use itertools::Itertools;
use md5::{Digest, Md5};
use p256::elliptic_curve::Generate;
use rand::RngExt;
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey};
use rsa::pkcs8::{DecodePrivateKey, EncodePrivateKey, EncodePublicKey, LineEnding::LF};
use serde_json::json;
use ssh_key::EcdsaCurve;
use ssh_key::private::{EcdsaKeypair, Ed25519Keypair, KeypairData, RsaKeypair};
use x509_cert::builder::Builder;
use x509_cert::der::{DecodePem, Encode};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::make::MakeMode;
use super::p224_key::P224Key;
use super::random::source;
use super::x509::id_of;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::Json;
use crate::value::Value;

/// A private key of any supported algorithm.
pub enum Key {
    Rsa(Box<rsa::PrivateKey>),
    P224(P224Key),
    P256(p256::SecretKey),
    P384(p384::SecretKey),
    P521(p521::SecretKey),
    Ed25519(Box<ed25519_dalek::SigningKey>),
}

/// Evaluates an expression for each kind of key. The newer curves share theirs, with `$curve` as the crate.
macro_rules! by_kind {
    ($value:expr, $key:ident, $curve:ident, $rsa:expr, $p224:expr, $ecdsa:expr, $ed25519:expr) => {
        match $value {
            Key::Rsa($key) => $rsa,
            Key::P224($key) => $p224,
            Key::P256($key) => {
                use p256 as $curve;
                let $key: &$curve::SecretKey = $key;
                $ecdsa
            }
            Key::P384($key) => {
                use p384 as $curve;
                let $key: &$curve::SecretKey = $key;
                $ecdsa
            }
            Key::P521($key) => {
                use p521 as $curve;
                let $key: &$curve::SecretKey = $key;
                $ecdsa
            }
            Key::Ed25519($key) => $ed25519,
        }
    };
}

impl Key {
    pub fn read(arguments: &Arguments, name: &str) -> Result<Self, Diagnostic> {
        let text = arguments.text(name).unwrap_or_default().trim();
        // openssl puts the curve's parameters before the key.
        let pem = &text[text.rfind("-----BEGIN").unwrap_or(0)..];
        let rsa = rsa::PrivateKey::from_pkcs1_pem(pem)
            .ok()
            .or_else(|| rsa::PrivateKey::from_pkcs8_pem(pem).ok());
        rsa.map(|key| Self::Rsa(key.into()))
            .or_else(|| P224Key::from_pem(pem).map(Self::P224))
            .or_else(|| p256::SecretKey::from_pem(pem).ok().map(Self::P256))
            .or_else(|| p384::SecretKey::from_pem(pem).ok().map(Self::P384))
            .or_else(|| p521::SecretKey::from_pem(pem).ok().map(Self::P521))
            .or_else(|| {
                Some(Self::Ed25519(ed25519_dalek::SigningKey::from_pkcs8_pem(pem).ok()?.into()))
            })
            .ok_or_else(|| {
                arguments.invalid(
                    name,
                    "an RSA, ECDSA or Ed25519 private key in PEM, with no passphrase, is required",
                )
            })
    }

    fn from_openssh(text: &str) -> Option<Self> {
        let key = ssh_key::PrivateKey::from_openssh(text.trim()).ok()?;
        Some(match key.key_data() {
            KeypairData::Rsa(pair) => Self::Rsa(Box::new(pair.try_into().ok()?)),
            KeypairData::Ed25519(pair) => Self::Ed25519(Box::new(pair.try_into().ok()?)),
            KeypairData::Ecdsa(pair) => match (pair.curve(), pair.private_key_bytes()) {
                (EcdsaCurve::NistP256, bytes) => {
                    Self::P256(p256::SecretKey::from_slice(bytes).ok()?)
                }
                (EcdsaCurve::NistP384, bytes) => {
                    Self::P384(p384::SecretKey::from_slice(bytes).ok()?)
                }
                (EcdsaCurve::NistP521, bytes) => {
                    Self::P521(p521::SecretKey::from_slice(bytes).ok()?)
                }
            },
            _ => return None,
        })
    }

    pub fn algorithm(&self) -> &'static str {
        match self {
            Self::Rsa(_) => "RSA",
            Self::Ed25519(_) => "ED25519",
            _ => "ECDSA",
        }
    }

    fn public_pem(&self) -> Result<String> {
        Ok(by_kind!(
            self,
            key,
            curve,
            key.as_public_key().to_public_key_pem(LF),
            key.to_public_key_pem(LF),
            key.public_key().to_public_key_pem(LF),
            key.verifying_key().to_public_key_pem(LF)
        )?)
    }

    pub fn public(&self) -> Result<SubjectPublicKeyInfoOwned> {
        Ok(SubjectPublicKeyInfoOwned::from_pem(self.public_pem()?)?)
    }

    pub fn sign<B: Builder>(&self, builder: B) -> Result<B::Output> {
        Ok(by_kind!(
            self,
            key,
            curve,
            builder.build(&rsa::pkcs1v15::SigningKey::<sha2::Sha256>::new((**key).clone())),
            return key.sign(builder),
            builder.build::<_, curve::ecdsa::DerSignature>(&curve::ecdsa::SigningKey::from(key)),
            builder.build(&**key)
        )?)
    }

    /// The key in OpenSSH's format. `None` for P-224, which OpenSSH lacks.
    fn for_ssh(&self) -> Result<Option<ssh_key::PrivateKey>> {
        let pair: KeypairData = match self {
            Self::P224(_) => return Ok(None),
            Self::Rsa(key) => RsaKeypair::try_from(&**key)?.into(),
            Self::P256(key) => EcdsaKeypair::NistP256 {
                public: key.public_key().into(),
                private: key.clone().into(),
            }
            .into(),
            Self::P384(key) => EcdsaKeypair::NistP384 {
                public: key.public_key().into(),
                private: key.clone().into(),
            }
            .into(),
            Self::P521(key) => EcdsaKeypair::NistP521 {
                public: key.public_key().into(),
                private: key.clone().into(),
            }
            .into(),
            Self::Ed25519(key) => Ed25519Keypair::from(&**key).into(),
        };
        Ok(Some(pair.try_into()?))
    }

    fn results(&self) -> Result<Json> {
        // With the public key in it, an Ed25519 key is of a version that openssl refuses.
        let bare = |key: &ed25519_dalek::SigningKey| ed25519_dalek::pkcs8::KeypairBytes {
            secret_key: key.to_bytes(),
            public_key: None,
        };
        let [pem, pkcs8] = by_kind!(
            self,
            key,
            curve,
            [key.to_pkcs1_pem(LF)?, key.to_pkcs8_pem(LF)?].map(|it| it.to_string()),
            key.private_pems()?,
            [key.to_sec1_pem(LF)?, key.to_pkcs8_pem(LF)?].map(|it| it.to_string()),
            [bare(key).to_pkcs8_pem(LF)?, bare(key).to_pkcs8_pem(LF)?].map(|it| it.to_string())
        );
        let mut results = json!({
            "id": id_of(&self.public()?.to_der()?),
            "algorithm": self.algorithm(),
            "private_key_pem": pem,
            "private_key_pem_pkcs8": pkcs8,
            "public_key_pem": self.public_pem()?,
        });
        let ssh = self.for_ssh()?.map(|key| {
            anyhow::Ok([
                key.to_openssh(LF)?.to_string(),
                key.public_key().to_openssh()? + "\n",
                format!("{:02x}", Md5::digest(key.public_key().to_bytes()?).iter().format(":")),
                key.fingerprint(ssh_key::HashAlg::Sha256).to_string(),
            ])
        });
        let names = [
            "private_key_openssh",
            "public_key_openssh",
            "public_key_fingerprint_md5",
            "public_key_fingerprint_sha256",
        ];
        for (name, text) in names.into_iter().zip(ssh.transpose()?.unwrap_or_default()) {
            results[name] = text.into();
        }
        Ok(results)
    }
}

pub fn generate(arguments: &Arguments, mode: MakeMode) -> Result<Json, Diagnostic> {
    let bits =
        usize::try_from(arguments.whole_number("rsa_bits", 2048..=8192)?).unwrap_or_default();
    let random = &mut source();
    let key = match (arguments.text("algorithm"), arguments.text("ecdsa_curve")) {
        (Some("RSA"), _) if !mode.is_real() => return Ok(Json::Null),
        (Some("RSA"), _) => {
            rsa::PrivateKey::new(random, bits).map(|key| Key::Rsa(key.into())).map_err(Into::into)
        }
        (Some("ECDSA"), Some("P224")) => Ok(Key::P224(P224Key::generate())),
        (Some("ECDSA"), Some("P256")) => Ok(Key::P256(Generate::generate_from_rng(random))),
        (Some("ECDSA"), Some("P384")) => Ok(Key::P384(Generate::generate_from_rng(random))),
        (Some("ECDSA"), Some("P521")) => Ok(Key::P521(Generate::generate_from_rng(random))),
        (Some("ECDSA"), _) => {
            return Err(arguments.invalid("ecdsa_curve", "it is P224, P256, P384 or P521"));
        }
        (Some("ED25519"), _) => {
            Ok(Key::Ed25519(ed25519_dalek::SigningKey::from_bytes(&random.random()).into()))
        }
        _ => return Err(arguments.invalid("algorithm", "it is RSA, ECDSA or ED25519")),
    };
    key.and_then(|key| key.results()).map_err(|error| {
        Diagnostic::error(format!("cannot make the key: {error:#}")).at(&arguments.header)
    })
}

pub fn public_part(_: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let failed = |why: &str| Diagnostic::error(why).at(&arguments.header);
    let key = match (arguments.text("private_key_pem"), arguments.text("private_key_openssh")) {
        (Some(_), None) => Key::read(arguments, "private_key_pem")?,
        (None, Some(text)) => Key::from_openssh(text).ok_or_else(|| {
            arguments.invalid("private_key_openssh", "a private key with no passphrase is required")
        })?,
        _ => Err(failed("exactly one of `private_key_pem` and `private_key_openssh` is required"))?,
    };
    let mut results = key.results().map_err(|error| failed(&format!("invalid key: {error:#}")))?;
    results
        .as_object_mut()
        .into_iter()
        .for_each(|it| it.retain(|name, _| !name.starts_with("private")));
    Ok(Value::from_json(&results))
}
