//! Keys on P-224, the TLS provider's default curve. Its crate is a generation older than those of
//! the other curves, so it meets their traits only here.

use anyhow::{Error, Result};
use p224::ecdsa::signature::hazmat::PrehashSigner;
use p224::pkcs8::{
    DecodePrivateKey as _, EncodePrivateKey as _, EncodePublicKey as _, LineEnding::LF,
};
use rand::RngExt;
use rsa::signature::Keypair;
use sha2::{Digest, Sha256};
use x509_cert::builder::Builder;
use x509_cert::der::asn1::BitString;
use x509_cert::der::oid::db::rfc5912::{ECDSA_WITH_SHA_256, SECP_224_R_1};
use x509_cert::der::{Encode, pem};
use x509_cert::spki::{
    self, AlgorithmIdentifierOwned, DynSignatureAlgorithmIdentifier, EncodePublicKey,
};

use super::random::source;

#[derive(Clone)]
pub struct P224Key(p224::SecretKey);

impl P224Key {
    pub fn generate() -> Self {
        loop {
            if let Ok(key) = p224::SecretKey::from_slice(&source().random::<[u8; 28]>()) {
                return Self(key);
            }
        }
    }

    pub fn from_pem(pem: &str) -> Option<Self> {
        p224::SecretKey::from_sec1_pem(pem)
            .or_else(|_| p224::SecretKey::from_pkcs8_pem(pem))
            .ok()
            .map(Self)
    }

    /// In SEC1, and in PKCS #8.
    pub fn private_pems(&self) -> Result<[String; 2]> {
        // The crate's own SEC1 lacks the curve's name, which Go and openssl need.
        let sec1 = sec1::EcPrivateKey {
            private_key: &self.0.to_bytes(),
            parameters: Some(SECP_224_R_1.into()),
            public_key: Some(&self.0.public_key().to_sec1_bytes()),
        };
        let sec1 = pem::encode_string("EC PRIVATE KEY", pem::LineEnding::LF, &sec1.to_der()?);
        Ok([sec1.map_err(Error::msg)?, self.0.to_pkcs8_pem(LF)?.to_string()])
    }

    /// With SHA-256, since Go verifies no signature with SHA-224.
    pub fn sign<B: Builder>(&self, mut builder: B) -> Result<B::Output> {
        let digest = Sha256::digest(builder.finalize(self)?);
        let signature = p224::ecdsa::SigningKey::from(&self.0).sign_prehash(&digest);
        let signature: p224::ecdsa::Signature = signature.map_err(Error::msg)?;
        Ok(builder.assemble(BitString::from_bytes(signature.to_der().as_bytes())?, self)?)
    }
}

impl EncodePublicKey for P224Key {
    fn to_public_key_der(&self) -> spki::Result<spki::Document> {
        let der = self.0.public_key().to_public_key_der().map_err(|_| spki::Error::KeyMalformed)?;
        Ok(der.as_bytes().try_into()?)
    }
}

impl Keypair for P224Key {
    type VerifyingKey = Self;

    fn verifying_key(&self) -> Self {
        self.clone()
    }
}

impl DynSignatureAlgorithmIdentifier for P224Key {
    fn signature_algorithm_identifier(&self) -> spki::Result<AlgorithmIdentifierOwned> {
        Ok(AlgorithmIdentifierOwned { oid: ECDSA_WITH_SHA_256, parameters: None })
    }
}
