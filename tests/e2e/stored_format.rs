//! What a release stored opens in every later one, and a later format is left alone.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::support::deletion::DESTROY;
use crate::support::hcl::config_map;
use crate::support::{Fault, Project, proxy, sandbox};

/// The format that this release writes.
const CURRENT: &str = "2";

/// A folder of `testdata/formats`, with a project of its files.
struct Fixture {
    project: Project,
    namespace: String,
    objects: Vec<Value>,
}

impl Fixture {
    fn open(folder: &str) -> Self {
        let (project, namespace) = (Project::new().with_helm(), format!("format-{folder}"));
        project.copy(&format!("formats/{folder}"), "");
        project.kubectl(&["create", "namespace", &namespace]);
        let objects = serde_json::from_str(&project.read("objects.json")).unwrap();
        let fixture = Self { project, namespace, objects };
        fixture.restore();
        fixture
    }

    /// Creates the objects, with the field managers that they had.
    fn restore(&self) {
        for object in &self.objects {
            let (kind, metadata) = (object["kind"].as_str().unwrap(), &object["metadata"]);
            let all = self.project.collection(kind, &self.namespace).unwrap();
            all.create(object.clone()).unwrap();
            let managers = json!({"metadata": {"managedFields": metadata["managedFields"]}});
            all.merge(metadata["name"].as_str().unwrap(), managers).unwrap();
        }
    }

    /// Goes back to the objects as they were recorded.
    fn reset(&self) {
        let kinds = xtask::formats::KINDS;
        self.project.kubectl(&["delete", kinds, "--all", "-n", &self.namespace]);
        self.restore();
    }

    fn recorded(&self, name: &str) -> &Value {
        &self.objects.iter().find(|it| it["metadata"]["name"] == name).unwrap()["data"]
    }

    #[track_caller]
    fn live(&self, kind: &str, name: &str) -> Value {
        self.project.get(kind, &self.namespace, name).unwrap()["data"].take()
    }

    /// The stack is in the current format, with the passwords that it had.
    #[track_caller]
    fn assert_migrated(&self, flags: &[&str]) {
        for name in ["login", "web"] {
            assert_eq!(&self.live("secret", name), self.recorded(name), "{name}");
        }
        let password = self.project.run(&["output", "--raw", "password"]).success().stdout;
        assert_eq!(BASE64_STANDARD.encode(password), self.recorded("login")["password"]);
        self.project.run(&[&["plan", "--detailed-exitcode"], flags].concat()).success();
        assert_eq!(self.live("configmap", "hullform-shop")["format"], CURRENT);
        assert!(self.project.get("secret", &self.namespace, "hullform-shop").is_none());
    }

    /// Makes the saved plan one for the sandbox.
    fn rebind_saved_plan(&self) {
        let id = self.project.uid("namespace", "kube-system");
        let path = self.project.directory().join("saved.plan");
        let clusters = json!([[id, sandbox().admin().url]]);
        xtask::formats::edit_plan(&path, "/binding/clusters", clusters).unwrap();
    }
}

/// All but the first, which has too few kinds of members and a test of its own.
fn folders() -> Vec<String> {
    let entries = std::fs::read_dir(xtask::workspace_root().join("testdata/formats")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let folders: Vec<_> = names.filter(|name| name != "1").collect();
    assert!(!folders.is_empty());
    folders
}

#[test]
fn every_format_opens_unchanged_and_its_first_apply_keeps_every_password() {
    for folder in folders() {
        let fixture = Fixture::open(&folder);
        let (project, wire) = (&fixture.project, proxy(|_| Fault::Pass));
        project.command(&["plan", "--detailed-exitcode", "--verify"]).via(&wire).run().success();
        assert!(wire.writes().is_empty(), "{folder}");
        project.apply().success().mentions("No changes.");
        fixture.assert_migrated(&[]);
        // Only the record can say so now.
        std::fs::remove_file(project.directory().join("main.tf")).unwrap();
        project
            .refuses(&[DESTROY, &["--stack=shop"]].concat())
            .mentions("it has `prevent_destroy`");

        project.copy(&format!("formats/{folder}"), "");
        fixture.reset();
        fixture.rebind_saved_plan();
        let applied = project.run(&["apply", "saved.plan"]).success();
        applied.mentions("1 added, 0 changed, 1 replaced, 1 destroyed");
        assert_eq!(
            fixture.live("secret", "second")["password"],
            fixture.recorded("login")["password"]
        );
        fixture.assert_migrated(&["--var=round=2"]);
    }
}

#[test]
fn the_first_format_opens_whole() {
    let Fixture { project, objects, .. } = Fixture::open("1");
    project.assert_settled();
    let login = objects.iter().find(|it| it["metadata"]["name"] == "login").unwrap();
    assert_eq!(
        BASE64_STANDARD.encode(project.run(&["output", "--raw", "password"]).stdout),
        login["data"]["password"]
    );
    project.run(&["show", "saved.plan"]).success().mentions("+   round: \"2\"");
    project.run(&["apply", "saved.plan"]).failure().mentions("was made for another cluster");

    project.configure(&[]);
    project
        .destroy()
        .failure()
        .mentions("kubernetes_config_map_v1.settings: it has `prevent_destroy`");
    project.configure(&["removed { from = kubernetes_config_map_v1.settings }"]);
    project.destroy().success().in_order(&[
        "settings: deleted",
        "secret_v1.login: deleted",
        "random_password.login: deleted",
    ]);
    assert!(
        project.get("configmap", "format-1", "shared").unwrap()["metadata"]["labels"].is_null()
    );
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let project = Project::with_namespace();
    project.converge(&[&config_map("a", "1")]);
    project.kubectl(&[
        "patch",
        "configmap",
        "hullform-TEST_NAME",
        "--patch",
        r#"{"data": {"format": "99"}}"#,
    ]);
    let wire = proxy(|_| Fault::Pass);
    for verb in ["apply", "destroy"] {
        project
            .command(&[verb, "--auto-approve"])
            .via(&wire)
            .run()
            .failure()
            .mentions("written by a newer hullform")
            .mentions("upgrade to");
    }
    assert!(wire.writes().is_empty());
}
