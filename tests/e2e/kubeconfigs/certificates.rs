//! The certificates of clients and servers that Go accepts, and those that it does not.

use p256::ecdsa::signature::Signer;
use p256::ecdsa::{DerSignature, SigningKey};
use p256::pkcs8::DecodePrivateKey;
use x509_cert::Certificate;
use x509_cert::der::asn1::{Any, BitString};
use x509_cert::der::pem::{self, LineEnding};
use x509_cert::der::{DecodePem, Encode};

use super::trial::{CLUSTER, Trial, USER};
use crate::support::network::CLIENT;
use crate::support::{Fault, Project, Proxy, sandbox};

const LOOPBACK: &str = "-subj /CN=server -addext subjectAltName=IP:127.0.0.1";
const AUTHORITY: &str = "-addext basicConstraints=critical,CA:TRUE";

/// Signs a certificate of the sandbox's authority again, with these of its fields. openssl cannot
/// be relied on for version 1, or for dates in the past.
fn reissue(project: &Project, name: &str, key: &str, change: impl FnOnce(&mut Vec<Any>)) {
    let original = Certificate::from_pem(project.read(name)).unwrap();
    let mut fields = Any::encode_from(original.tbs_certificate()).unwrap().decode_as().unwrap();
    change(&mut fields);
    let key = SigningKey::from_pkcs8_pem(&project.read(key)).unwrap();
    let signature: DerSignature = key.sign(&fields.to_der().unwrap());
    let signature = BitString::from_bytes(signature.as_bytes()).unwrap();
    let parts = [
        Any::encode_from(&fields),
        Any::encode_from(original.signature_algorithm()),
        Any::encode_from(&signature),
    ];
    let der = parts.map(Result::unwrap).to_vec().to_der().unwrap();
    project.write(name, &pem::encode_string("CERTIFICATE", LineEnding::LF, &der).unwrap());
}

#[test]
fn client_certificates() {
    let trial = Trial::with_helm();
    let project = &trial.project;
    project.issue_certificate("p521", "P-521", CLIENT);
    project.issue_certificate(
        "old",
        "P-256",
        &format!("{CLIENT} -addext keyUsage=digitalSignature"),
    );
    // Version 1 has neither the first field, which is the version, nor the last, the extensions.
    reissue(project, "old.crt", "ca.key", |fields| *fields = fields[1..7].to_vec());
    assert!(project.openssl("x509 -in old.crt -noout -text").contains("Version: 1 "));
    let sec1 = project.openssl("ecparam -name secp521r1") + &project.openssl("ec -in p521.key");
    let both = project.openssl("x509 -in p521.crt -text") + &sec1;
    project.write("both.pem", &both.replace('\n', "\r\n"));

    for files in [["p521.crt", "p521.key"], ["old.crt", "old.key"], ["both.pem", "both.pem"]] {
        let user = format!("client-certificate: ../{}, client-key: ../{}", files[0], files[1]);
        trial.choose(CLUSTER, &user).both_connect(&[]);
    }
}

#[test]
fn serving_certificates() {
    let trial = Trial::new();
    let project = &trial.project;
    let own = format!("{LOOPBACK} {AUTHORITY}");
    let signed = format!("{LOOPBACK} -CA ca.crt -CAkey ca.key");
    for (name, curve, arguments) in [
        ("own", "P-256", &*own),
        ("twin", "P-256", &own),
        ("expired", "P-256", &own),
        ("p521", "P-521", &own),
        ("leaf", "P-521", &signed),
        ("misnamed", "P-256", &own.replace("127.0.0.1", "127.0.0.2")),
        ("client", "P-256", &format!("{own} -addext extendedKeyUsage=clientAuth")),
    ] {
        project.issue_certificate(name, curve, arguments);
    }
    reissue(project, "expired.crt", "expired.key", |fields| {
        let time = Any::new(x509_cert::der::Tag::UtcTime, *b"200101000000Z").unwrap();
        fields[4] = Any::encode_from(&vec![time.clone(), time]).unwrap();
    });
    project.write("stolen.crt", &project.read("own.crt"));
    project.write("stolen.key", &project.read("twin.key"));

    for (served, trusted, refusal) in [
        ("own", "own", None),
        ("p521", "p521", None),
        ("leaf", "ca", None),
        ("leaf", "leaf", None),
        ("own", "system", None),
        ("twin", "system", Some("CaUsedAsEndEntity")),
        ("twin", "own", Some("CaUsedAsEndEntity")),
        ("leaf", "own", Some("UnknownIssuer")),
        ("stolen", "own", Some("BadSignature")),
        ("expired", "expired", Some("Expired")),
        ("misnamed", "misnamed", Some("not valid for name")),
        ("client", "client", Some("InvalidPurpose")),
    ] {
        let pem = project.read(&format!("{served}.crt")) + &project.read(&format!("{served}.key"));
        let front = Proxy::start_tls(sandbox(), &pem, |_| Fault::Pass).unwrap();
        let file = if trusted == "system" { String::new() } else { format!("../{trusted}.crt") };
        trial.choose(&format!("server: '{}', certificate-authority: '{file}'", front.url()), USER);
        let system = [("SSL_CERT_FILE", "own.crt")];
        match refusal {
            None => trial.both_connect(&system),
            Some(cause) => {
                drop(trial.both_refuse(&system).mentions("cannot trust").mentions(cause))
            }
        }
        assert_eq!(front.requests().is_empty(), refusal.is_some());
    }
}
