//! What does not match is refused, and bad input gets its place and a way out.

use std::fs;

use serde_json::{Value, json};
use xtask::plugin_registry::{fixture, zip_name};
use xtask::sandbox::Page;

use super::{LOCK_FILE, Setup, binary};

#[test]
fn a_package_that_its_author_has_not_signed_is_not_installed() {
    let setup = Setup::new("1.0.0");
    let sums = fs::read_to_string(fixture("SHA256SUMS")).unwrap();
    setup.website.serve("/longer", Page::of(format!("{sums}{}  other.zip\n", "0".repeat(64))));
    let cases: [(&str, Value, &str); 8] = [
        (
            "download_url",
            format!("/files/{}", zip_name("2.0.0")).into(),
            "does not have the checksum",
        ),
        ("shasum", sums.lines().last().unwrap()[..64].into(), "not in the author's list"),
        ("shasums_url", "/longer".into(), "is not valid for any of the registry's keys"),
        ("shasums_signature_url", "/files/dsa.sig".into(), "is not valid for any"),
        ("shasums_signature_url", "/files/SHA256SUMS".into(), "is not an OpenPGP signature"),
        ("signing_keys", json!({"gpg_public_keys": []}), "are not signed"),
        ("protocols", json!(["4.0"]), "speaks plugin protocol 4.0"),
        ("filename", Value::Null, "does not answer as a provider registry does"),
    ];
    for (field, value, expected) in cases {
        setup.publish(|package| package[field] = value.clone());
        setup.init(&[]).failure().mentions(expected).mentions("main.tf:3");
        assert!(!setup.project.has_file(".terraform") && !setup.project.has_file(LOCK_FILE));
    }

    setup.publish(|package| package["signing_keys"] = json!({"gpg_public_keys": null}));
    setup.require("acme/demo", "1.0.0");
    let strict = setup.command(&[]).env("OPENTOFU_ENFORCE_GPG_VALIDATION", "true");
    strict.run().failure().mentions("are not signed");
    setup.init(&[]).success().mentions("registry.opentofu.org, which has no key for it");
}

#[test]
fn a_package_that_differs_from_the_lock_file_is_not_kept() {
    let setup = Setup::new("1.0.0");
    let path = binary(".terraform/providers", &setup.source(), "1.0.0");
    setup.init(&[]).success();
    let original = setup.project.read(&path);
    setup.project.write(&path, "changed");
    setup.init(&[]).success().mentions("matches none of the checksums").mentions("was downloaded");
    assert_eq!(setup.project.read(&path), original);

    setup.uninstall();
    let lock = setup.project.read(LOCK_FILE).replace("h1:", "h1:A").replace("zh:", "zh:0");
    setup.project.write(LOCK_FILE, &lock);
    for flags in [&[][..], &["--upgrade"]] {
        setup.init(flags).failure().mentions("matches none of the checksums");
        assert!(!setup.project.has_file(&path));
        assert_eq!(setup.project.read(LOCK_FILE), lock);
    }
}

#[test]
fn bad_input_is_named() {
    let setup = Setup::new("");
    let (source, missing) = (setup.source(), setup.source().replace("acme", "nobody"));
    for (source, version, expected) in [
        (&*source, "~> 3.0", "the newest versions are 2.0.0, 1.1.0, 1.0.0"),
        (&source, "newest", "`newest` is not a version constraint"),
        (&missing, "1.0.0", "it is not in 127.0.0.1"),
        ("acme/../demo", "1.0.0", "is not the source of a provider"),
    ] {
        setup.require(source, version);
        setup.init(&[]).failure().mentions(expected).mentions("main.tf:3");
    }
    setup.require(&source, "1.0.0");
    for (settings, expected) in [
        ("credentials \"a\" { token = \"SECRET }", "syntax error at"),
        ("provider_installation { mirror {} }", "is not a way to install providers"),
        ("provider_installation { filesystem_mirror {} }", "needs `path`"),
        ("provider_installation { network_mirror { url = \"http://SECRET\" } }", "`https:` URL"),
    ] {
        setup.configure_cli(settings);
        setup.init(&[]).failure().mentions(expected).mentions(".terraformrc:7").lacks("SECRET");
    }
    setup.configure_cli("");
    for text in ["<<<<<<< HEAD\n", "provider \"a.test/b/c\" { version = \"../..\" }\n"] {
        setup.project.write(LOCK_FILE, text);
        setup.init(&[]).failure().mentions(".terraform.lock.hcl:1").mentions("restore the file");
    }
}
