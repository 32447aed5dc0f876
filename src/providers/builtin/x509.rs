//! Converts between the TLS provider's attributes and X.509 structures.

use std::net::IpAddr;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use sha1::Sha1;
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::der::asn1::{Any, Ia5String, PrintableStringRef};
use x509_cert::der::{Encode, Tag};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName};
use x509_cert::ext::{Extension, ToExtension};
use x509_cert::name::{Name, RdnSequence};

use crate::manifest::Arguments;
use crate::object::hexadecimal;

/// The attributes of a subject, in the order in which the provider writes them.
const SUBJECT: &[(&str, &str)] = &[
    ("country", "2.5.4.6"),
    ("province", "2.5.4.8"),
    ("locality", "2.5.4.7"),
    ("street_address", "2.5.4.9"),
    ("postal_code", "2.5.4.17"),
    ("organization", "2.5.4.10"),
    ("organizational_unit", "2.5.4.11"),
    ("common_name", "2.5.4.3"),
    ("serial_number", "2.5.4.5"),
    ("email_address", "1.2.840.113549.1.9.1"),
];
/// Go's abbreviations for the start of `SUBJECT`.
const ABBREVIATIONS: [&str; 9] =
    ["C", "ST", "L", "STREET", "POSTALCODE", "O", "OU", "CN", "SERIALNUMBER"];
const USAGES: &[(&str, KeyUsages)] = &[
    ("digital_signature", KeyUsages::DigitalSignature),
    ("content_commitment", KeyUsages::NonRepudiation),
    ("key_encipherment", KeyUsages::KeyEncipherment),
    ("data_encipherment", KeyUsages::DataEncipherment),
    ("key_agreement", KeyUsages::KeyAgreement),
    ("cert_signing", KeyUsages::KeyCertSign),
    ("crl_signing", KeyUsages::CRLSign),
    ("encipher_only", KeyUsages::EncipherOnly),
    ("decipher_only", KeyUsages::DecipherOnly),
];
const EXTENDED_USAGES: &[(&str, &str)] = &[
    ("any_extended", "2.5.29.37.0"),
    ("server_auth", "1.3.6.1.5.5.7.3.1"),
    ("client_auth", "1.3.6.1.5.5.7.3.2"),
    ("code_signing", "1.3.6.1.5.5.7.3.3"),
    ("email_protection", "1.3.6.1.5.5.7.3.4"),
    ("ipsec_end_system", "1.3.6.1.5.5.7.3.5"),
    ("ipsec_tunnel", "1.3.6.1.5.5.7.3.6"),
    ("ipsec_user", "1.3.6.1.5.5.7.3.7"),
    ("timestamping", "1.3.6.1.5.5.7.3.8"),
    ("ocsp_signing", "1.3.6.1.5.5.7.3.9"),
    ("microsoft_server_gated_crypto", "1.3.6.1.4.1.311.10.3.3"),
    ("netscape_server_gated_crypto", "2.16.840.1.113730.4.1"),
    ("microsoft_commercial_code_signing", "1.3.6.1.4.1.311.2.1.22"),
    ("microsoft_kernel_code_signing", "1.3.6.1.4.1.311.61.1.1"),
];

pub fn subject(arguments: &Arguments) -> Result<Name> {
    let mut sequence = RdnSequence::default();
    for (subject, (name, oid)) in arguments
        .blocks("subject")
        .iter()
        .take(1)
        .flat_map(|it| SUBJECT.iter().map(move |row| (it, row)))
    {
        for text in subject.setting(name).into_iter().chain(subject.texts(name)) {
            let tag =
                if *name == "email_address" { Tag::Ia5String } else { tag_for(text.as_bytes()) };
            sequence.push(
                vec![AttributeTypeAndValue {
                    oid: oid.parse()?,
                    value: Any::new(tag, text.as_bytes())?,
                }]
                .try_into()?,
            );
        }
    }
    Ok(Name::hazmat_from_rdn_sequence(sequence))
}

fn tag_for(text: &[u8]) -> Tag {
    if PrintableStringRef::new(text).is_ok() { Tag::PrintableString } else { Tag::Utf8String }
}

/// The attributes that Go knows, in its own order, and then the others by their numbers.
pub fn name_as_go_writes_it(name: &Name) -> Result<String> {
    let (mut known, mut others) = (ABBREVIATIONS.map(|_| vec![]), vec![]);
    for attribute in name.iter() {
        let oid = attribute.oid.to_string();
        match SUBJECT[..ABBREVIATIONS.len()].iter().position(|(_, known)| *known == oid) {
            Some(at) => {
                known[at].push(format!("{}={}", ABBREVIATIONS[at], escaped(&attribute.value)))
            }
            None => {
                let der = Any::new(tag_for(attribute.value.value()), attribute.value.value())?
                    .to_der()?;
                others.push(format!("{oid}=#{:02x}", der.iter().format("")));
            }
        }
    }
    let known =
        known.into_iter().filter(|values| !values.is_empty()).map(|values| values.join("+"));
    Ok(others.into_iter().chain(known).rev().join(","))
}

fn escaped(value: &Any) -> String {
    let text = String::from_utf8_lossy(value.value());
    let letters = text.char_indices().flat_map(|(at, letter)| {
        let is_special = match letter {
            ' ' => at == 0 || at + 1 == text.len(),
            '#' => at == 0,
            _ => ",+\"\\<>;".contains(letter),
        };
        is_special.then_some('\\').into_iter().chain([letter])
    });
    letters.collect()
}

/// The provider's id for a key or a request. It trims the bytes as if they were text.
pub fn id_of(mut der: &[u8]) -> String {
    while let [rest @ .., b'\t'..=b'\r' | b' '] = der {
        der = rest;
    }
    hexadecimal::<Sha1>(der)
}

pub fn alternative_names(arguments: &Arguments, subject: &Name) -> Result<Option<Extension>> {
    let ascii = |text: &str| Ia5String::new(text).context("a name is not ASCII");
    let mut names = vec![];
    for name in arguments.texts("dns_names") {
        names.push(GeneralName::DnsName(ascii(name)?));
    }
    for address in arguments.texts("ip_addresses") {
        names.push(address.parse::<IpAddr>().context("in `ip_addresses`")?.into());
    }
    for uri in arguments.texts("uris") {
        names.push(GeneralName::UniformResourceIdentifier(ascii(uri)?));
    }
    let names = Some(SubjectAltName(names)).filter(|names| !names.0.is_empty());
    Ok(names.map(|names| (subject.is_empty(), &names).to_extension(subject, &[])).transpose()?)
}

pub fn usages(arguments: &Arguments) -> Result<(KeyUsage, ExtendedKeyUsage)> {
    let (mut basic, mut extended) = (KeyUsage(Default::default()), ExtendedKeyUsage(vec![]));
    for usage in arguments.texts("allowed_uses") {
        if let Some((_, flag)) = USAGES.iter().find(|(name, _)| *name == usage) {
            basic.0 |= *flag;
        } else if let Some((_, oid)) = EXTENDED_USAGES.iter().find(|(name, _)| *name == usage) {
            extended.0.push(oid.parse()?);
        } else {
            bail!("`allowed_uses` has no `{usage}`");
        }
    }
    Ok((basic, extended))
}
