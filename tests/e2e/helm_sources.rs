//! Charts from a repository and from an OCI registry, both on loopback and behind a password.

use base64::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};
use xtask::sandbox::{Page, Website};

use crate::support::Project;
use crate::support::chart::release;

fn site() -> Website {
    let site = Website::start().unwrap();
    site.guard("/", &format!("Basic {}", BASE64_STANDARD.encode("robot:hunter2")));
    site
}

fn package(project: &Project, version: &str) -> Vec<u8> {
    project.helm(&format!("package shop --version={version} --destination=packages"));
    std::fs::read(project.directory().join(format!("packages/shop-{version}.tgz"))).unwrap()
}

fn from(site: &Website, repository: &str, more: &str) -> String {
    let login = "repository_username = \"robot\"\nrepository_password = \"hunter2\"";
    release(&format!(
        "repository = {repository:?}\nrepository_ca_file = {:?}\n{login}\n{more}",
        site.authority()
    ))
    .replace("./shop", "shop")
}

fn installed(project: &Project) -> serde_json::Value {
    project.assert_helm_arguments_lack(&["hunter2", "robot"]);
    project.helm("list --output=json").json()[0]["chart"].take()
}

#[test]
fn a_repository() {
    let (project, site) = (Project::with_namespace().with_chart(), site());
    let publish = |version| {
        site.serve(&format!("/shop-{version}.tgz"), Page::of(package(&project, version)));
        project.helm("repo index packages");
        site.serve("/index.yaml", Page::of(project.read("packages/index.yaml")));
    };
    let apply = |more| {
        project.configure(&[&from(&site, &site.url(""), more)]);
        project.apply()
    };
    publish("1.0.0");
    apply("").success();
    publish("1.1.0");
    apply("").success().mentions("No changes.");
    apply("version = \"2.0.0\"").failure().mentions("cannot get the chart").mentions("2.0.0");
    apply("version = \"^1.0\"").success();
    assert_eq!(installed(&project), "shop-1.1.0");

    let wrong_login = |more| from(&site, &site.url(""), more).replace("hunter2", "hunter3");
    // Only the cache can answer now.
    project.configure(&[&wrong_login("version = \"1.0.0\"")]);
    project.plan().success().mentions("1.0.0");
    project.configure(&[&wrong_login("version = \"1.0.0\"\nverify = true")]);
    project.plan().failure().mentions("its credentials");
    project.configure(&[&wrong_login("version = \"^1.0\"")]);
    project.plan().failure().mentions("its credentials").lacks("hunter3");
}

/// The block as a `helm_template`, which costs less than a release.
fn as_template(release: &str) -> String {
    release.replace("resource \"helm_release\"", "data \"helm_template\"")
}

#[test]
fn the_login_also_holds_for_a_url_and_for_a_repository_that_helm_knows() {
    for project in [Project::new().with_chart().with_helm_3(), Project::new().with_chart()] {
        let site = site();
        site.serve("/shop-1.0.0.tgz", Page::of(package(&project, "1.0.0")));
        project.helm("repo index packages");
        site.serve("/index.yaml", Page::of(project.read("packages/index.yaml")));
        let list = json!({"repositories": [{"name": "added", "url": site.url("")}]});
        project.write("../home/.config/helm/repositories.yaml", &list.to_string());
        for chart in [site.url("/shop-1.0.0.tgz"), "added/shop".to_owned()] {
            let block =
                from(&site, "", "version = \"1.0.0\"").replace("\"shop\"", &format!("{chart:?}"));
            project.configure(&[&as_template(&block)]);
            project.plan().success();
            assert!(!site.take_visits().is_empty());
            project.plan().success();
            assert!(site.take_visits().is_empty(), "{chart} was not cached");
        }
        std::fs::rename(project.home().join(".config/helm"), project.home().join("moved")).unwrap();
        project.plan().failure().mentions("added");
        project.command(&["plan"]).env("HELM_CONFIG_HOME", "../home/moved").run().success();
        assert!(site.take_visits().is_empty(), "the repository's address was not found");
        assert!(!project.read("helm.log").contains("hunter2"));
    }
}

#[test]
fn devel_pass_credentials_and_verify() {
    let (project, index, storage) = (Project::new().with_chart().with_helm_3(), site(), site());
    storage.serve("/shop-2.0.0-rc.1.tgz", Page::of(package(&project, "2.0.0-rc.1")));
    project.helm(&format!("repo index packages --url={}", storage.url("")));
    index.serve("/index.yaml", Page::of(project.read("packages/index.yaml")));
    let authorities = [&index, &storage].map(|it| std::fs::read_to_string(it.authority()).unwrap());
    project.write("both.crt", &authorities.concat());
    let plan = |more: &str| {
        let block = from(&index, &index.url(""), more);
        project.configure(&[&as_template(
            &block.replace(index.authority().to_str().unwrap(), "both.crt"),
        )]);
        project.plan()
    };
    plan("pass_credentials = true").failure().mentions("not found");
    plan("devel = true\npass_credentials = true").success();
    plan("devel = true\npass_credentials = true\nverify = true").failure().mentions("provenance");
    plan("devel = true").failure().mentions("401");
}

#[test]
fn a_registry() {
    let (project, site) = (Project::with_namespace().with_chart(), site());
    let store = |folder: &str, media_type: &str, bytes: Vec<u8>| {
        let digest = format!(
            "sha256:{}",
            Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
        );
        let description = json!({"mediaType": media_type, "digest": digest, "size": bytes.len()});
        let page =
            Page::of(bytes).with("content-type", media_type).with("docker-content-digest", &digest);
        site.serve(&format!("/v2/charts/shop/{folder}/{digest}"), page.clone());
        (description, page)
    };
    let config = store(
        "blobs",
        "application/vnd.cncf.helm.config.v1+json",
        json!({"name": "shop", "version": "1.2.0", "apiVersion": "v2"}).to_string().into(),
    )
    .0;
    let layer = store(
        "blobs",
        "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
        package(&project, "1.2.0"),
    )
    .0;
    let manifest = json!({"schemaVersion": 2, "config": config, "layers": [layer]});
    site.serve(
        "/v2/charts/shop/manifests/1.2.0",
        store(
            "manifests",
            "application/vnd.oci.image.manifest.v1+json",
            manifest.to_string().into(),
        )
        .1,
    );

    project.configure(&[&from(
        &site,
        &format!("oci://{}/charts", site.host),
        "version = \"1.2.0\"",
    )]);
    project.apply().success();
    assert_eq!(installed(&project), "shop-1.2.0");

    // With Helm 3, an empty cache, and the login in the provider block.
    let project = project.with_helm_3();
    let login =
        format!("url = \"oci://{}\", username = \"robot\", password = \"hunter2\"", site.host);
    let provider = format!(
        "provider \"helm\" {{\n repository_cache = \"cache\"\n registries = [{{ {login} }}]\n}}"
    );
    let block =
        release(&format!("version = \"1.2.0\"\nrepository_ca_file = {:?}", site.authority()));
    project.configure(&[
        &provider,
        &block.replace("./shop", &format!("oci://{}/charts/shop", site.host)),
    ]);
    project.plan().success();
    assert!(project.has_file("cache/hullform"));
}
