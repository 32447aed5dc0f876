//! Modules from local git repositories, and from a web server on loopback.

use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use serde_json::json;
use sha2::{Digest, Sha256};
use xtask::sandbox::{Page, Website};

use crate::support::network::ForwardProxy;
use crate::support::{Output, Project};

fn module(version: &str) -> String {
    format!("output \"version\" {{ value = \"{version}\" }}\n")
}

fn git(project: &Project, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
    git.env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .current_dir(project.home().join("team/modules.git"));
    xtask::tools::stdout_of(&mut git).unwrap();
}

/// Commits and tags a module at the top of the repository, and one in `inner`. Gives its path.
fn release(project: &Project, tag: &str) -> String {
    project.write("../home/team/modules.git/main.tf", &module(tag));
    project.write("../home/team/modules.git/inner/main.tf", &module(&format!("inner {tag}")));
    for arguments in [
        &["init", "--initial-branch=main"][..],
        &["add", "."],
        &["commit", "-m", tag],
        &["tag", tag],
    ] {
        git(project, arguments);
    }
    project.home().join("team/modules.git").display().to_string()
}

fn call(project: &Project, source: &str, more: &str) {
    project.configure(&[&format!("module \"m\" {{\n source = \"{source}\"\n {more}\n}}")]);
}

#[track_caller]
fn assert_version(output: Output, expected: &str) {
    assert_eq!(output.success().stdout, format!("\"{expected}\"\n"));
}

fn version(project: &Project) -> Output {
    project.command(&["console"]).stdin("module.m.version").run()
}

#[test]
fn every_form_of_git_source_goes_through_the_users_git() {
    let project = Project::offline();
    release(&project, "v1");
    let repository = release(&project, "v2");
    let hosts = [
        "ssh://git@example.com/",
        "git@example.com:",
        "https://github.com/",
        "git@github.com:",
        "ssh://git@github.com/",
    ];
    let redirects = hosts.map(|host| format!("\tinsteadOf = {host}\n")).concat();
    project.write(
        "../home/.gitconfig",
        &format!("[url \"file://{}/\"]\n{redirects}", project.home().display()),
    );

    for (source, expected) in [
        (format!("git::file://{repository}"), "v2"),
        (format!("git::file://{repository}//?ref=v1"), "v1"),
        (format!("git::file://{repository}//inner?ref=v1"), "inner v1"),
        ("git::ssh://git@example.com/team/modules.git?ref=main".into(), "v2"),
        ("git@example.com:team/modules.git//inner".into(), "inner v2"),
        ("github.com/team/modules?ref=v1".into(), "v1"),
        ("git@github.com:team/modules.git".into(), "v2"),
    ] {
        call(&project, &source, "");
        assert_version(version(&project), expected);
    }
    call(&project, &format!("git::file://{repository}?ref=v9"), "");
    version(&project)
        .failure()
        .mentions("cannot fetch `module.m`")
        .mentions("v9")
        .mentions("main.tf:2");
}

#[test]
fn no_part_of_a_source_becomes_an_option_of_git() {
    let project = Project::offline();
    let (repository, mark) = (release(&project, "v1"), project.home().join("mark"));
    let option = format!("--upload-pack=touch {}", mark.display());
    for source in [format!("git::file://{repository}?ref={option}"), format!("git::{option}")] {
        call(&project, &source, "");
        version(&project).failure().mentions("main.tf:2").lacks("git failed");
        assert!(!mark.exists(), "{source}");
    }
}

#[test]
fn a_commit_is_reused_until_an_upgrade() {
    let project = Project::offline();
    call(&project, &format!("git::file://{}?ref=main", release(&project, "v1")), "");
    assert_version(version(&project), "v1");
    release(&project, "v2");
    project.run(&["init"]).success().mentions("module.m: reusing");
    assert_version(version(&project), "v1");
    project.run(&["init", "-upgrade"]).success().mentions("module.m: fetched");
    assert_version(version(&project), "v2");
}

fn archive(version: &str) -> Page {
    let mut archive = tar::Builder::new(GzEncoder::new(vec![], Compression::fast()));
    let (text, mut header) = (module(version), tar::Header::new_gnu());
    header.set_size(text.len() as u64);
    header.set_mode(0o644);
    archive.append_data(&mut header, "inner/main.tf", text.as_bytes()).unwrap();
    Page::of(archive.into_inner().unwrap().finish().unwrap())
}

#[test]
fn an_archive_comes_over_https_that_is_verified() {
    let (project, website) = (Project::offline(), Website::start().unwrap());
    website.serve("/modules.tar.gz", archive("packed"));
    call(&project, &website.url("/modules.tar.gz//inner"), "");
    version(&project).failure().mentions("cannot fetch `module.m`");

    project.command(&["init"]).env("SSL_CERT_FILE", website.authority()).run().success();
    website.take_visits();
    assert_version(version(&project), "packed");
    assert_eq!(website.take_visits().len(), 0);
}

#[test]
fn a_registry_gives_the_newest_version_that_fits_and_that_is_kept() {
    let (project, website) = (Project::offline(), Website::start().unwrap());
    let publish = |versions: &[&str]| {
        versions
            .iter()
            .for_each(|version| website.serve(&format!("/{version}.tgz"), archive(version)));
        website.publish("team/app/kubernetes", versions, |version| {
            website.url(&format!("/{version}.tgz//inner"))
        });
    };
    let run = |arguments| {
        project
            .command(arguments)
            .env("SSL_CERT_FILE", website.authority())
            .stdin("module.m.version")
            .run()
    };
    let source = format!("{}/team/app/kubernetes", website.host);
    publish(&["1.0.0", "1.2.0", "1.3.0-rc1", "2.0.0"]);
    call(&project, &source, r#"version = "~> 1.0""#);
    assert_version(run(&["console"]), "1.2.0");

    publish(&["1.2.0", "1.10.0", "2.0.0"]);
    assert_version(run(&["console"]), "1.2.0");
    run(&["init", "--upgrade"]).success();
    assert_version(run(&["console"]), "1.10.0");
    call(&project, &source, r#"version = ">= 3""#);
    run(&["console"]).failure().mentions("2.0.0");

    website.guard("/v1/", "Bearer letmein");
    call(&project, &source, r#"version = "2.0.0""#);
    run(&["console"]).failure().mentions("401");
    project.write(
        "../home/.terraformrc",
        &format!("credentials \"{}\" {{ token = \"letmein\" }}", website.host),
    );
    assert_version(run(&["console"]), "2.0.0");
}

#[test]
fn a_module_with_no_host_is_asked_of_opentofus_registry() {
    let (project, website) = (Project::offline(), Website::start().unwrap());
    // The proxy leads to the website, which has no certificate for a registry.
    let tunnel = ForwardProxy::to(&website.url(""));
    for (written, asked) in
        [("", "registry.opentofu.org"), ("registry.terraform.io/", "registry.terraform.io")]
    {
        call(&project, &format!("{written}team/app/kubernetes"), "");
        project.command(&["init"]).env("HTTPS_PROXY", tunnel.url("http")).run().failure();
        assert!(tunnel.take_requests()[0].starts_with(&format!("CONNECT {asked}:443 ")));
    }
}

#[test]
fn what_terraform_has_installed_is_used_while_it_fits() {
    let (project, website) = (Project::offline(), Website::start().unwrap());
    let tunnel = ForwardProxy::to(&website.url(""));
    let run = |arguments| {
        let command = project.command(arguments).env("HTTPS_PROXY", tunnel.url("http"));
        command.env("SSL_CERT_FILE", website.authority()).stdin("module.m.version").run()
    };
    let install = |source: &str, version: &str| {
        let entry = json!({"Key": "m", "Source": source, "Version": version, "Dir": ".terraform/modules/m"});
        let manifest = json!({"Modules": [{"Key": "", "Source": "", "Dir": "."}, entry]});
        project.write(".terraform/modules/modules.json", &manifest.to_string());
    };
    project.write(".terraform/modules/m/main.tf", &module("installed"));
    install("s3::https://example.test/app.zip", "");
    call(&project, "s3::https://example.test/app.zip", "");
    assert_version(run(&["console"]), "installed");

    install("registry.terraform.io/team/app/kubernetes", "1.2.0");
    call(&project, "team/app/kubernetes", r#"version = "~> 1.0""#);
    assert_version(run(&["console"]), "installed");
    assert!(!tunnel.was_used());
    for (source, version) in [
        ("team/app/kubernetes", "2.0.0"),
        ("team/app/kubernetes//inner", "1.2.0"),
        ("registry.opentofu.org/team/app/kubernetes", "1.2.0"),
    ] {
        call(&project, source, &format!("version = {version:?}"));
        run(&["console"]).failure().mentions("cannot fetch `module.m`");
    }

    let source = format!("{}/team/app/kubernetes", website.host);
    website.serve("/app.tgz", archive("upgraded"));
    website.publish("team/app/kubernetes", &["1.3.0"], |_| website.url("/app.tgz//inner"));
    install(&source, "1.2.0");
    call(&project, &source, "");
    assert_version(run(&["console"]), "installed");
    run(&["init", "--upgrade"]).success();
    assert_version(run(&["console"]), "upgraded");
}

#[test]
fn a_version_that_was_chosen_at_terraforms_registry_is_kept() {
    let (project, website) = (Project::offline(), Website::start().unwrap());
    website.serve("/app.tgz", archive("1.0.0"));
    website.publish("team/app/kubernetes", &["1.0.0"], |_| website.url("/app.tgz//inner"));
    call(&project, &format!("{}/team/app/kubernetes", website.host), "");
    project.command(&["init"]).env("SSL_CERT_FILE", website.authority()).run().success();
    // The index becomes that of a release whose default host was Terraform's.
    let digest = |host: &str| {
        format!(
            "{:02x}",
            Sha256::digest(format!("{host}/team/app/kubernetes@1.0.0")).iter().format("")
        )
    };
    let (index, old) = (".hullform/modules/index.json", "registry.terraform.io");
    project.write(
        index,
        &project
            .read(index)
            .replace(&website.host, old)
            .replace(&digest(&website.host), &digest(old)),
    );

    call(&project, "team/app/kubernetes", "");
    let tunnel = ForwardProxy::to(&website.url(""));
    let console = project.command(&["console"]).env("HTTPS_PROXY", tunnel.url("http"));
    assert_version(console.stdin("module.m.version").run(), "1.0.0");
}

#[test]
fn a_source_and_a_version_may_be_computed() {
    let (project, website) = (Project::offline(), Website::start().unwrap());
    website.serve("/1.0.0.tgz", archive("1.0.0"));
    website.publish("team/app/kubernetes", &["1.0.0", "2.0.0"], |it| {
        website.url(&format!("/{it}.tgz//inner"))
    });
    project.configure(&[
        "variable \"host\" {}\nvariable \"major\" { default = 1 }",
        "locals { source = \"${var.host}/team/app/kubernetes\" }",
        "module \"m\" {\n source = local.source\n version = \"~> ${var.major}.0\"\n}",
    ]);
    project.run(&["init"]).failure().mentions("`source` must be known").mentions("--var");
    let host = format!("--var=host={}", website.host);
    project.command(&["init", &host]).env("SSL_CERT_FILE", website.authority()).run().success();
    project.run(&["validate", &host]).success();
    assert_version(project.command(&["console", &host]).stdin("module.m.version").run(), "1.0.0");
}
