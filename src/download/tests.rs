//! The parts that need no server.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};

use tar::EntryType::{self, Link, Regular, Symlink};

use super::*;

#[test]
fn credentials_are_taken_out_of_a_source() {
    for (source, shown) in [
        ("git::https://me:SECRET@example.test/a?ref=b@c", "git::https://example.test/a?ref=b@c"),
        ("https://SECRET@example.test/a@1.zip", "https://example.test/a@1.zip"),
        ("https://me:SE@CRET@example.test/a", "https://example.test/a"),
        ("git::https://me:SEC/R?ET@example.test/a", "git::https://example.test/a"),
        ("me:SECRET@example.test/a", "example.test/a"),
        (
            "https://example.test/a?k=SECRET&archive=zip&é",
            "https://example.test/a?k=***&archive=zip&***",
        ),
        ("https://example.test:8443/a@1.zip", "https://example.test:8443/a@1.zip"),
        ("git::ssh://git@example.test/a", "git::ssh://git@example.test/a"),
        ("git@example.test:a/b?ref=c@d", "git@example.test:a/b?ref=c@d"),
    ] {
        assert_eq!(redact::source(source), shown);
    }
    let said = "could not read Password for 'https://SECRET@example.test': no terminal";
    assert_eq!(redact::message(said), said.replace("SECRET@", ""));
}

#[test]
fn the_version_is_the_one_that_terraform_picks() {
    #[derive(serde::Deserialize)]
    struct Recording {
        offered: Vec<String>,
        chosen: BTreeMap<String, String>,
    }
    let text = fs::read("testdata/module-versions.json").unwrap();
    let Recording { offered, chosen } = serde_json::from_slice(&text).unwrap();
    let choose = |constraint: &String| match Constraints::parse(constraint) {
        Ok(constraints) => constraints.newest(&offered).unwrap_or("no match".into()),
        Err(_) => "invalid".into(),
    };
    let wrong = chosen.iter().filter(|(constraint, expected)| choose(constraint) != **expected);
    let wrong: Vec<_> =
        wrong.map(|(constraint, _)| [constraint.clone(), choose(constraint)]).collect();
    // Terraform finds no pre-release if a space follows the `=`.
    assert_eq!(wrong, [["= 2.0.0-beta.10", "2.0.0-beta.10"]]);
}

#[test]
fn a_netrc_file_is_read() {
    let netrc = "machine a login machine password b\n# machine b\nmachine b\n login c\n password d";
    assert_eq!(credentials::netrc_entry(netrc, "a").unwrap(), ["machine", "b"]);
    assert_eq!(credentials::netrc_entry(netrc, "b").unwrap(), ["c", "d"]);
    assert_eq!(credentials::netrc_entry(netrc, "c"), None);
}

/// Each entry has a name, and its contents or its link's target.
fn tar(entries: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(kind, name, text) in entries {
        let mut header = tar::Header::new_old();
        // The builder's own setters refuse the names that matter here.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let contents = if kind == Regular { text } else { "" };
        if kind != Regular {
            header.set_link_name_literal(text).unwrap();
        }
        header.set_entry_type(kind);
        header.set_size(contents.len() as u64);
        header.set_cksum();
        builder.append(&header, contents.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(contents).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn an_archive_cannot_write_or_point_outside_its_folder() {
    let tars = [
        tar(&[(Regular, "../beside", "changed")]),
        tar(&[(Link, "a", "../beside")]),
        tar(&[(Symlink, "a", "../beside")]),
        tar(&[(Symlink, "a", ".."), (Regular, "a/beside", "changed")]),
        tar(&[(Symlink, "a", ".."), (Symlink, "a/new", "beside")]),
        tar(&[(Symlink, "a", "."), (Symlink, "b", "a/../beside")]),
    ];
    let zips = [zip("../beside", b"changed"), zip(r"..\beside", b"changed")];
    let tars = tars.map(|bytes| (bytes, Format::Tar));
    for (bytes, format) in tars.into_iter().chain(zips.map(|bytes| (bytes, Format::Zip))) {
        let around = tempfile::tempdir().unwrap();
        fs::write(around.path().join("beside"), "kept").unwrap();
        assert!(unpack(&bytes, format, &around.path().join("folder"), 1).is_err());
        assert_eq!(fs::read_to_string(around.path().join("beside")).unwrap(), "kept");
        assert_eq!(fs::read_dir(around.path()).unwrap().count(), 2);
    }
}

#[test]
fn links_inside_an_archive_work_and_its_size_is_limited() {
    let around = tempfile::tempdir().unwrap();
    let folder = around.path().join("links");
    let entries = [
        (Symlink, "m/soft", "../a"),
        (Regular, "./a", "x"),
        (Link, "hard", "a"),
        (Symlink, "b", "c"),
    ];
    unpack(&tar(&entries), Format::Tar, &folder, 1).unwrap();
    assert_eq!(["m/soft", "hard"].map(|name| fs::read(folder.join(name)).unwrap()), [b"x"; 2]);
    assert!(!folder.join("b").is_symlink());

    let large = zip("zeros", &vec![0; (1 << 20) + 1]);
    let error = unpack(&large, Format::Zip, &around.path().join("large"), 1).unwrap_err();
    assert_eq!(error.to_string(), "it holds more than the limit of 1 MiB");
}
