//! A client certificate with its private key.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::spki::SubjectPublicKeyInfoOwned;

/// A client certificate with its private key. Two are equal if their certificates are.
#[derive(Clone)]
pub struct Identity(pub(super) Arc<CertifiedKey>);

impl Identity {
    /// Either text may hold other PEM blocks too, so both may come from one file.
    pub fn from_pem(certificates: &str, key: &str) -> Result<Self> {
        let chain: Vec<_> =
            CertificateDer::pem_slice_iter(certificates.as_bytes()).flatten().collect();
        let leaf = chain.first().context("the client certificate is not a certificate in PEM")?;
        let labelled = PrivateKeyDer::from_pem_slice(key.as_bytes()).ok();
        // Go tells a key's format by its content, whatever its label says.
        let key = labelled.as_ref().and_then(|it| PrivateKeyDer::try_from(it.secret_der()).ok());
        let key = key.context("the client key is not a private key in PEM, with no passphrase")?;
        let key = aws_lc_rs::sign::any_supported_type(&key).ok().context(
            "the client key must be RSA of 2,048 to 8,192 bits, P-256, P-384, P-521 or Ed25519",
        )?;
        // rustls makes this check too, but cannot read a certificate of version 1.
        let public = key.public_key().and_then(|it| SubjectPublicKeyInfoOwned::from_der(&it).ok());
        if let (Ok(leaf), Some(public)) = (Certificate::from_der(leaf), public) {
            let certified = &leaf.tbs_certificate().subject_public_key_info().subject_public_key;
            ensure!(
                *certified == public.subject_public_key,
                "the client key is not the certificate's"
            );
        }
        Ok(Self(CertifiedKey::new(chain, key).into()))
    }
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.0.cert == other.0.cert
    }
}
