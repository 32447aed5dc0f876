//! Certificates and signing requests.

use std::time::SystemTime;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rand::RngExt;
use serde_json::json;
use sha1::{Digest, Sha1};
use x509_cert::builder::CertificateBuilder;
use x509_cert::builder::profile::BuilderProfile;
use x509_cert::der::asn1::OctetString;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::pem::LineEnding::LF;
use x509_cert::der::{DecodePem, Encode, EncodePem};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::name::Name;
use x509_cert::request::{CertReq, ExtensionReq, RequestBuilder};
use x509_cert::serial_number::SerialNumber;
use x509_cert::spki::{SubjectPublicKeyInfoOwned, SubjectPublicKeyInfoRef};
use x509_cert::time::Validity;
use x509_cert::{Certificate, TbsCertificate};

use super::key::Key;
use super::make::MakeMode;
use super::random::source;
use super::x509::{alternative_names, id_of, subject, usages};
use crate::diagnostic::Diagnostic;
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt};

/// The longest validity: a little over a thousand years.
const MAX_HOURS: i64 = 10_000_000;

/// The subject of a certificate, with its key and its alternative names.
struct Holder {
    subject: Name,
    public_key: SubjectPublicKeyInfoOwned,
    names: Option<Extension>,
}

/// A builder profile that adds no extensions, since the arguments alone define the certificate.
struct NamesOnlyProfile {
    subject: Name,
    issuer: Name,
}

impl BuilderProfile for NamesOnlyProfile {
    fn get_issuer(&self, _: &Name) -> Name {
        self.issuer.clone()
    }

    fn get_subject(&self) -> Name {
        self.subject.clone()
    }

    fn build_extensions(
        &self,
        _: SubjectPublicKeyInfoRef,
        _: SubjectPublicKeyInfoRef,
        _: &TbsCertificate,
    ) -> x509_cert::builder::Result<Vec<Extension>> {
        Ok(vec![])
    }
}

fn failed(arguments: &Arguments) -> impl Fn(anyhow::Error) -> Diagnostic {
    |error| {
        Diagnostic::error(format!("cannot make the certificate: {error:#}")).at(&arguments.header)
    }
}

fn holder(arguments: &Arguments, key: &Key) -> Result<Holder> {
    let subject = subject(arguments)?;
    Ok(Holder {
        names: alternative_names(arguments, &subject)?,
        subject,
        public_key: key.public()?,
    })
}

pub fn request(arguments: &Arguments, _: MakeMode) -> Result<Json, Diagnostic> {
    let key = Key::read(arguments, "private_key_pem")?;
    let make = || {
        let Holder { subject, names, .. } = holder(arguments, &key)?;
        let mut builder = RequestBuilder::new(subject)?;
        names.into_iter().try_for_each(|names| builder.add_extension(names))?;
        let request = key.sign(builder)?;
        Ok(json!({
            "id": id_of(&request.to_der()?),
            "cert_request_pem": request.to_pem(LF)?,
            "key_algorithm": key.algorithm(),
        }))
    };
    make().map_err(failed(arguments))
}

pub fn self_signed(arguments: &Arguments, mode: MakeMode) -> Result<Json, Diagnostic> {
    let key = Key::read(arguments, "private_key_pem")?;
    let hours = arguments.whole_number("validity_period_hours", 0..=MAX_HOURS)?;
    holder(arguments, &key)
        .and_then(|holder| issue(arguments, mode.now(), hours, holder, &key, None))
        .map_err(failed(arguments))
}

pub fn signed(arguments: &Arguments, mode: MakeMode) -> Result<Json, Diagnostic> {
    let key = Key::read(arguments, "ca_private_key_pem")?;
    let hours = arguments.whole_number("validity_period_hours", 0..=MAX_HOURS)?;
    let pem = |name| arguments.text(name).unwrap_or_default().trim().as_bytes();
    let request = CertReq::from_pem(pem("cert_request_pem"))
        .map_err(|_| {
            arguments.invalid("cert_request_pem", "a certificate request in PEM is required")
        })?
        .info;
    let authority = Certificate::load_pem_chain(pem("ca_cert_pem"))
        .ok()
        .and_then(|chain| chain.into_iter().next());
    let authority = authority
        .ok_or_else(|| arguments.invalid("ca_cert_pem", "a certificate in PEM is required"))?;
    if key.public().ok().as_ref() != Some(authority.tbs_certificate().subject_public_key_info()) {
        return Err(arguments.invalid("ca_private_key_pem", "it is not the key of `ca_cert_pem`"));
    }
    let requested = request
        .attributes
        .iter()
        .filter(|it| it.oid == ExtensionReq::OID)
        .flat_map(|it| it.values.iter());
    let mut extensions =
        requested.filter_map(|value| value.decode_as::<Vec<Extension>>().ok()).flatten();
    let holder = Holder {
        names: extensions.find(|it| it.extn_id == SubjectAltName::OID),
        subject: request.subject.clone(),
        public_key: request.public_key.clone(),
    };
    issue(arguments, mode.now(), hours, holder, &key, Some(authority.tbs_certificate()))
        .map_err(failed(arguments))
}

fn issue(
    arguments: &Arguments,
    start: Timestamp,
    hours: i64,
    holder: Holder,
    key: &Key,
    authority: Option<&TbsCertificate>,
) -> Result<Json> {
    let serial = source().random::<u128>();
    let end = start.checked_add(SignedDuration::from_hours(hours))?;
    let validity =
        Validity::new(SystemTime::from(start).try_into()?, SystemTime::from(end).try_into()?);
    let key_id =
        OctetString::new(&Sha1::digest(holder.public_key.subject_public_key.raw_bytes())[..])?;
    let authority_id = match authority {
        Some(authority) => authority.get_extension::<SubjectKeyIdentifier>()?.map(|(_, id)| id.0),
        None => arguments.flag("set_authority_key_id").then(|| key_id.clone()),
    };
    let profile = NamesOnlyProfile {
        issuer: authority.map_or(&holder.subject, TbsCertificate::subject).clone(),
        subject: holder.subject,
    };
    let mut builder = CertificateBuilder::new(
        profile,
        SerialNumber::new(&serial.to_be_bytes())?,
        validity,
        holder.public_key,
    )?;

    let (basic, extended) = usages(arguments)?;
    if !basic.0.is_empty() {
        builder.add_extension((true, &basic))?;
    }
    if !extended.0.is_empty() {
        builder.add_extension((false, &extended))?;
    }
    let ca = arguments.flag("is_ca_certificate");
    let path_len_constraint = arguments
        .whole_number("max_path_length", 0..=255)
        .ok()
        .filter(|_| ca)
        .and_then(|it| it.try_into().ok());
    builder.add_extension((true, &BasicConstraints { ca, path_len_constraint }))?;
    if ca || arguments.flag("set_subject_key_id") {
        builder.add_extension((false, &SubjectKeyIdentifier(key_id)))?;
    }
    if authority_id.is_some() {
        builder.add_extension((
            false,
            &AuthorityKeyIdentifier { key_identifier: authority_id, ..Default::default() },
        ))?;
    }
    holder.names.into_iter().try_for_each(|names| builder.add_extension(names))?;
    Ok(json!({
        "id": serial.to_string(),
        "cert_pem": key.sign(builder)?.to_pem(LF)?,
        "key_algorithm": key.algorithm(),
        "ca_key_algorithm": key.algorithm(),
        "ready_for_renewal": false,
        "validity_start_time": start,
        "validity_end_time": end,
    }))
}

/// Why a certificate must be replaced although its arguments may be unchanged.
pub fn replacement_cause(arguments: &Arguments, old: &Json, now: Timestamp) -> Option<String> {
    let end: Timestamp = old["validity_end_time"].text().parse().ok()?;
    let early = SignedDuration::from_hours(
        arguments.whole_number("early_renewal_hours", 0..=MAX_HOURS).unwrap_or(0),
    );
    (end.duration_since(now) <= early).then(|| "its expiry".to_owned())
}
