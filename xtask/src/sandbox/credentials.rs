//! The keys, certificates and tokens of one sandbox.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair,
    PKCS_ECDSA_P256_SHA256,
};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs::{self, sign::any_supported_type};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};
use uuid::Uuid;

const SPARE_USERS: usize = 64;

/// Someone whom the API server knows by a bearer token.
pub struct User {
    pub name: String,
    pub token: String,
}

impl User {
    fn new(name: String) -> Self {
        Self { name, token: Uuid::new_v4().to_string() }
    }

    fn token_file_line(&self, group: &str) -> String {
        format!("{},{name},{name},{group}\n", self.token, name = self.name)
    }
}

pub(super) struct Credentials {
    pub ca_pem: String,
    /// With it, a test issues client certificates.
    ca_key_pem: String,
    pub admin: User,
    pub spare_users: Vec<User>,
    /// A certificate for 127.0.0.1, which serves both the API server and the kubelet.
    serving_certificate: Certificate,
    serving_key: KeyPair,
}

impl Credentials {
    pub fn generate() -> Result<Self> {
        let mut authority = CertificateParams::default();
        authority.distinguished_name.push(DnType::CommonName, "hullform sandbox");
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let authority = CertifiedIssuer::self_signed(authority, new_key()?)?;
        let serving =
            CertificateParams::new(["127.0.0.1", "localhost", "kubernetes"].map(String::from))?;
        let serving_key = new_key()?;
        Ok(Self {
            ca_pem: authority.pem(),
            ca_key_pem: authority.key().serialize_pem(),
            admin: User::new("admin".into()),
            spare_users: (1..=SPARE_USERS).map(|n| User::new(format!("user-{n}"))).collect(),
            serving_certificate: serving.signed_by(&serving_key, &authority)?,
            serving_key,
        })
    }

    /// Writes the files that the control plane's flags name.
    pub fn write_to(&self, folder: &Path) -> Result<()> {
        let mut tokens = self.admin.token_file_line("system:masters");
        tokens.extend(self.spare_users.iter().map(|user| user.token_file_line("spare-users")));
        let service_account_key = new_key()?;
        for (name, text) in [
            ("ca.crt", self.ca_pem.clone()),
            ("ca.key", self.ca_key_pem.clone()),
            ("serving.crt", self.serving_certificate.pem()),
            ("serving.key", self.serving_key.serialize_pem()),
            ("service-account.key", service_account_key.serialize_pem()),
            ("service-account.pub", service_account_key.public_key_pem()),
            ("tokens.csv", tokens),
        ] {
            fs::write(folder.join(name), text)?;
        }
        Ok(())
    }

    pub fn tls_acceptor(&self) -> Result<TlsAcceptor> {
        tls_acceptor(&(self.serving_certificate.pem() + &self.serving_key.serialize_pem()))
    }
}

/// Serves the certificates in `pem` with the key in it, whether or not they belong together.
pub(super) fn tls_acceptor(pem: &str) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>()?;
    let key = any_supported_type(&PrivateKeyDer::from_pem_slice(pem.as_bytes())?)?;
    let served = Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key)));
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    Ok(Arc::new(
        config
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(served),
    )
    .into())
}

/// The curve of kubeadm's ECDSA keys. rcgen's default, P-384, makes each handshake take milliseconds.
fn new_key() -> Result<KeyPair> {
    Ok(KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?)
}
