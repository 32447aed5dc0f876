//! The data source `tls_certificate`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use bigdecimal::num_bigint::BigInt;
use itertools::Itertools;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use sha1::Sha1;
use url::Url;
use x509_cert::Certificate;
use x509_cert::der::pem::{LineEnding, encode_string};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::BasicConstraints;
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::x509::name_as_go_writes_it;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::network::{Connector, Proxies, Trust};
use crate::object::hexadecimal;
use crate::value::{Value, quoted};

const TIMEOUT: Duration = Duration::from_secs(30);
/// Go's names for the algorithms of keys and signatures.
const ALGORITHMS: &[(&str, &str)] = &[
    ("1.2.840.113549.1.1.1", "RSA"),
    ("1.2.840.113549.1.1.4", "MD5-RSA"),
    ("1.2.840.113549.1.1.5", "SHA1-RSA"),
    ("1.2.840.113549.1.1.11", "SHA256-RSA"),
    ("1.2.840.113549.1.1.12", "SHA384-RSA"),
    ("1.2.840.113549.1.1.13", "SHA512-RSA"),
    ("1.2.840.10040.4.1", "DSA"),
    ("1.2.840.10045.2.1", "ECDSA"),
    ("1.2.840.10045.4.1", "ECDSA-SHA1"),
    ("1.2.840.10045.4.3.2", "ECDSA-SHA256"),
    ("1.2.840.10045.4.3.3", "ECDSA-SHA384"),
    ("1.2.840.10045.4.3.4", "ECDSA-SHA512"),
    ("1.3.101.112", "Ed25519"),
];
const RSA_PSS: &str = "1.2.840.113549.1.1.10";

pub async fn read(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let (name, chain) = match (arguments.text("content"), arguments.text("url")) {
        (Some(pem), None) => {
            let first = CertificateDer::from_pem_slice(pem.as_bytes()).ok();
            ("content", first.map(|it| vec![it]).context("it holds no certificate in PEM"))
        }
        (None, Some(url)) => ("url", fetch(environment, url, arguments.flag("verify_chain")).await),
        _ => {
            let error = Diagnostic::error("exactly one of `content` and `url` is required");
            return Err(error.at(&arguments.header).into());
        }
    };
    let described =
        chain.and_then(|chain| chain.iter().rev().map(describe).collect::<Result<Vec<_>>>());
    let described = described.map_err(|error| {
        Diagnostic::error(format!("cannot read the certificates: {error:#}"))
            .at(arguments.span(name))
    })?;
    // The provider's id is a digest of how Go prints the list.
    let printed = |(_, value): &(_, Value)| value.as_str().map_or(value.to_string(), quoted);
    let printed = described.iter().map(|it| format!("{{{}}}", it.iter().map(printed).join(" ")));
    let id = hexadecimal::<Sha1>(format!("[{}]", printed.format(" ")).as_bytes());
    let certificates = Value::tuple(described.into_iter().map(Value::object));
    Ok(Value::object([("id", id.into()), ("certificates", certificates)]))
}

async fn fetch(
    environment: &Environment,
    url: &str,
    verifies: bool,
) -> Result<Vec<CertificateDer<'static>>> {
    let url = Url::parse(url)?;
    let (proxies, port) = match (url.scheme(), url.port()) {
        ("https", port) => (Proxies::of(environment), port.unwrap_or(443)),
        ("tls", Some(port)) => (Proxies::none(), port),
        _ => bail!("the URL must be as https://HOST or tls://HOST:PORT"),
    };
    let server = format!("https://{}:{port}", url.host_str().unwrap_or_default()).parse()?;
    let connector =
        Connector::new(proxies, if verifies { Trust::system() } else { Trust::Anyone }, None)?;
    let chain = tokio::time::timeout(TIMEOUT, connector.certificates_of(server)).await;
    chain.context("the server does not answer")?.map_err(anyhow::Error::from_boxed)
}

/// The attributes of a certificate, in the provider's order.
fn describe(der: &CertificateDer) -> Result<[(&'static str, Value); 12]> {
    let certificate = Certificate::from_der(der)?;
    let content = certificate.tbs_certificate();
    let constraints = content.get_extension::<BasicConstraints>()?.map(|(_, it)| it);
    let path_length = |it: &BasicConstraints| it.path_len_constraint.map_or(-1, i64::from);
    let serial_number = BigInt::from_signed_bytes_be(content.serial_number().as_bytes());
    let pem = encode_string("CERTIFICATE", LineEnding::LF, der).map_err(anyhow::Error::msg)?;
    Ok([
        ("signature_algorithm", algorithm(certificate.signature_algorithm())?.into()),
        ("public_key_algorithm", algorithm(&content.subject_public_key_info().algorithm)?.into()),
        ("serial_number", serial_number.to_string().into()),
        ("is_ca", constraints.as_ref().is_some_and(|it| it.ca).into()),
        ("max_path_length", constraints.as_ref().map_or(0, path_length).into()),
        ("version", (content.version() as i64 + 1).into()),
        ("issuer", name_as_go_writes_it(content.issuer())?.into()),
        ("subject", name_as_go_writes_it(content.subject())?.into()),
        ("not_before", content.validity().not_before.to_date_time().to_string().into()),
        ("not_after", content.validity().not_after.to_date_time().to_string().into()),
        ("sha1_fingerprint", hexadecimal::<Sha1>(der).into()),
        ("cert_pem", pem.into()),
    ])
}

/// Go calls an algorithm that it does not know `0`.
fn algorithm(identifier: &AlgorithmIdentifierOwned) -> Result<String> {
    let oid = identifier.oid.to_string();
    // The parameters of PSS end in the length of the salt, which for Go must be the hash's.
    if let (RSA_PSS, Some(parameters)) = (&*oid, &identifier.parameters)
        && let Some(&bytes @ (32 | 48 | 64)) = parameters.to_der()?.last()
    {
        return Ok(format!("SHA{}-RSAPSS", u16::from(bytes) * 8));
    }
    Ok(ALGORITHMS.iter().find(|(known, _)| *known == oid).map_or("0", |(_, name)| name).to_owned())
}
