//! Which certificates a server may show.

use std::error::Error as StdError;
use std::io;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc5280::{ANY_EXTENDED_KEY_USAGE, ID_KP_SERVER_AUTH};
use x509_cert::ext::pkix::ExtendedKeyUsage;

/// The certificates that vouch for a server.
#[derive(Debug)]
pub enum Trust {
    /// The system's authorities, which are loaded by the first connection that needs them.
    System(OnceLock<Result<rustls_platform_verifier::Verifier, Error>>),
    Only(Arc<WebPkiServerVerifier>, Vec<CertificateDer<'static>>),
    /// The user has turned verification off.
    Anyone,
}

impl Trust {
    pub fn system() -> Self {
        Self::System(OnceLock::new())
    }

    /// As in Go, whatever is not a certificate is skipped, as long as one remains.
    pub fn only(pem: &str) -> Result<Self> {
        let certificates: Vec<_> =
            CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().collect();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let verifier =
            WebPkiServerVerifier::builder_with_provider(roots.into(), provider()).build().ok();
        Ok(Self::Only(verifier.context("it holds no certificate in PEM")?, certificates))
    }

    fn lists(&self, certificate: &CertificateDer) -> bool {
        match self {
            Self::Only(_, certificates) => certificates.contains(certificate),
            _ => rustls_native_certs::load_native_certs().certs.contains(certificate),
        }
    }
}

/// Go needs no chain for a certificate that is itself trusted, even if it is marked as a CA, which
/// `openssl req -x509` does. Its dates, purpose and names still count.
fn verify_listed(der: &CertificateDer, name: &ServerName, now: UnixTime) -> Result<(), Error> {
    let certificate = Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)?;
    let content = certificate.tbs_certificate();
    if now.as_secs() < content.validity().not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > content.validity().not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    let purposes = content.get_extension().map_err(|_| CertificateError::BadEncoding)?;
    if let Some((_, ExtendedKeyUsage(purposes))) = purposes
        && !purposes.iter().any(|it| [ID_KP_SERVER_AUTH, ANY_EXTENDED_KEY_USAGE].contains(it))
    {
        return Err(CertificateError::InvalidPurpose.into());
    }
    verify_server_name(&ParsedCertificate::try_from(der)?, name)
}

/// Unlike ring, AWS-LC has the curve P-521.
pub(super) fn provider() -> Arc<CryptoProvider> {
    aws_lc_rs::default_provider().into()
}

fn algorithms() -> WebPkiSupportedAlgorithms {
    provider().signature_verification_algorithms
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let load = || rustls_platform_verifier::Verifier::new(provider());
        let chains: &dyn ServerCertVerifier = match self {
            Self::Anyone => return Ok(ServerCertVerified::assertion()),
            Self::System(verifier) => verifier.get_or_init(load).as_ref().map_err(Clone::clone)?,
            Self::Only(verifier, _) => &**verifier,
        };
        match chains.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            Err(_) if self.lists(certificate) => {
                verify_listed(certificate, name, now).map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls12_signature(message, certificate, signature, &algorithms()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls13_signature(message, certificate, signature, &algorithms()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        algorithms().supported_schemes()
    }
}

/// Whether a connection failed because the server's certificate was refused.
pub fn is_untrusted(error: &(dyn StdError + 'static)) -> bool {
    // The `source` of an `io::Error` skips the error that it wraps.
    let inner = match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => error.source(),
    };
    matches!(error.downcast_ref(), Some(Error::InvalidCertificate(_)))
        || inner.is_some_and(is_untrusted)
}
