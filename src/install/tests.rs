//! The parts that need no server. `tests/e2e/installing/` has `init`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use xtask::plugin_registry::{fixture, platform, zip_name};

use super::openpgp::{Refusal, signer};
use super::*;
use crate::config::ProviderRequirement;
use crate::diagnostic::{Source, Span};
use crate::download::Constraints;
use crate::environment::Environment;

fn read(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

fn key(name: &str) -> String {
    String::from_utf8(read(&format!("{name}.asc"))).unwrap()
}

#[test]
fn a_signature_by_gpg_is_valid_for_its_key_and_document_only() {
    let mut ids: BTreeMap<String, String> = serde_json::from_slice(&read("key-ids.json")).unwrap();
    let sums = read("SHA256SUMS");
    assert_eq!(signer(&sums, &read("revoked.sig"), &[&key("revoked")]), Err(Refusal::NoKey));
    ids.remove("revoked");
    assert_eq!(ids.len(), 8);
    for (name, id) in &ids {
        let signature = read(&format!("{name}.sig"));
        let others: Vec<_> = ids.keys().filter(|it| *it != name).map(|it| key(it)).collect();
        let (own, others) = (key(name).replace('\n', "\r\n"), others.concat());
        assert_eq!(signer(&sums, &signature, &[&others, &own]).as_ref(), Ok(id), "{name}");
        assert_eq!(signer(&sums, &signature, &[&others]), Err(Refusal::Invalid), "{name}");
        assert_eq!(signer(&sums[1..], &signature, &[&own]), Err(Refusal::Invalid), "{name}");
    }
}

#[test]
fn a_signature_that_is_cut_short_is_refused() {
    let (sums, signature) = (read("SHA256SUMS"), read("ed25519.sig"));
    for length in 0..signature.len() {
        let outcome = signer(&sums, &signature[..length], &[&key("ed25519")]);
        assert_eq!(outcome, Err(Refusal::Unreadable));
    }
}

#[test]
fn the_version_and_the_constraints_are_those_that_terraform_locks() {
    #[derive(serde::Deserialize)]
    struct Recording {
        offered: Vec<String>,
        locked: BTreeMap<String, String>,
    }
    let Recording { offered, locked } = serde_json::from_slice(&read("constraints.json")).unwrap();
    let lock = |text: &String| match Constraints::parse_for_provider(text) {
        Ok(constraints) => match constraints.newest(&offered) {
            Ok(version) if constraints.is_empty() => version,
            Ok(version) => format!("{version} for {constraints}"),
            Err(_) => "no match".into(),
        },
        Err(_) => "invalid".into(),
    };
    let wrong = locked.iter().filter(|(text, expected)| lock(text) != **expected);
    let wrong: Vec<_> = wrong.map(|(text, _)| [text.clone(), lock(text)]).collect();
    // Terraform refuses these two, whose meaning is plain.
    assert_eq!(wrong, [["", "2.1.0"], ["v1.1.0", "1.1.0 for 1.1.0"]]);
}

/// A working directory that is also the home directory.
struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Puts `acme/demo` below `root` as Terraform does, and returns its binary.
    fn put(&self, root: &str, version: &str) -> PathBuf {
        let folder = format!("{root}/registry.terraform.io/acme/demo/{version}/{}", platform());
        self.write(&format!("{folder}/terraform-provider-demo_v{version}_x5"), version)
    }

    fn lock(&self, version: &str, hash: &str) {
        let entry = format!("version = {version:?}\nhashes = [{hash:?}]");
        let text = format!("provider \"registry.terraform.io/acme/demo\" {{\n{entry}\n}}\n");
        self.write(".terraform.lock.hcl", text);
    }

    fn find(&self, constraints: &str) -> Result<Plugin, String> {
        let variables = ["HOME", "XDG_DATA_DIRS"].map(|name| (name.into(), self.0.path().into()));
        let span = Span::new(&Source::new("main.tf", ""), 0..0);
        let requirement = ProviderRequirement {
            constraints: Constraints::parse_for_provider(constraints).unwrap(),
            ..ProviderRequirement::new("acme/demo".parse().unwrap(), &span)
        };
        let plugin = find(&Environment::new(self.0.path().into(), variables), &requirement);
        plugin.map_err(|error| format!("{}; {}", error.message, error.hints.concat()))
    }
}

#[test]
fn what_is_installed_comes_before_the_cache_and_the_mirrors() {
    let machine = Machine::new();
    let missing = "the provider acme/demo is not installed; run `hullform init`";
    assert_eq!(machine.find("").unwrap_err(), missing);
    let implied = machine.put(".terraform.d/plugins", "1.0.0");
    assert_eq!(machine.find("").unwrap().binary, implied);

    let (cached, mirrored) = (machine.put("cache", "1.1.0"), machine.put("mirror", "2.0.0"));
    let methods = |pattern| {
        let mirror = format!("filesystem_mirror {{ path = \"mirror\", exclude = [{pattern:?}] }}");
        format!(
            "\u{feff}plugin_cache_dir = \"${{HOME}}/cache\"\r\nprovider_installation {{ {mirror} }}"
        )
    };
    machine.write(".tofurc", methods("other/*"));
    assert_eq!(machine.find("").unwrap().binary, mirrored);
    machine.write(".tofurc", methods("registry.terraform.io/ACME/*"));
    assert_eq!(machine.find("").unwrap().binary, cached);
    assert!(machine.find("1.0.0").unwrap_err().starts_with("no installed version"));

    let installed = machine.put(".terraform/providers", "0.9.0");
    assert_eq!(machine.find("").unwrap().binary, installed);
    assert_eq!(machine.find("~> 1.0").unwrap().binary, cached);

    let own = machine.write("build/terraform-provider-demo", "");
    machine.write(
        ".tofurc",
        r#"{"provider_installation": {"dev_overrides": {"acme/demo": "build"}}}"#,
    );
    let plugin = machine.find("9.9.9").unwrap();
    assert_eq!((plugin.binary, plugin.warning.is_some()), (own, true));
}

#[test]
fn the_lock_file_chooses_the_version_and_a_changed_binary_is_refused() {
    let machine = Machine::new();
    let binary = machine.put(".terraform/providers", "1.0.0");
    machine.put("terraform.d/plugins", "1.0.0");
    machine.lock("1.0.0", &machine.find("").unwrap().checksum);
    machine.put(".terraform/providers", "1.1.0");
    assert_eq!(machine.find("~> 1.0").unwrap().binary, binary);
    assert!(machine.find(">= 1.1").unwrap_err().contains("run `hullform init --upgrade`"));

    // The size and the time of modification stay as they were.
    let (modified, changed) =
        (binary.metadata().unwrap().modified().unwrap(), machine.write("new", "6.6.6"));
    fs::File::open(&changed).unwrap().set_modified(modified).unwrap();
    fs::rename(changed, &binary).unwrap();
    assert!(machine.find("").unwrap_err().contains("matches none of the checksums"));
}

#[test]
fn a_package_that_has_not_changed_is_not_read_again() {
    let machine = Machine::new();
    machine.put(".terraform/providers", "1.0.0");
    let checksum = machine.find("").unwrap().checksum;
    let mut notes = machine.0.path().join(".cache/hullform/checksums").read_dir().unwrap();
    let note = notes.next().unwrap().unwrap().path();
    fs::write(&note, fs::read_to_string(&note).unwrap().replace(&checksum, "h1:noted")).unwrap();
    assert_eq!(machine.find("").unwrap().checksum, "h1:noted");
}

#[test]
fn a_zip_file_in_a_mirror_is_unpacked_once_and_keeps_its_checksum() {
    let machine = Machine::new();
    let name = format!("terraform-provider-demo_1.0.0_{}.zip", platform());
    let path = format!("terraform.d/plugins/registry.terraform.io/acme/demo/{name}");
    let sums = String::from_utf8(read("SHA256SUMS")).unwrap();
    machine.lock("1.0.0", &format!("zh:{}", &sums[..64]));
    machine.write(&path, read(&zip_name("2.0.0")));
    assert!(machine.find("").unwrap_err().contains("matches none of the checksums"));
    let zip = machine.write(&path, read(&zip_name("1.0.0")));
    let binary = machine.find("").unwrap().binary;
    fs::remove_file(zip).unwrap();
    assert_eq!(machine.find("").unwrap().binary, binary);
}
