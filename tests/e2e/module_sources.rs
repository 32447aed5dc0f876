//! Modules from local git repositories, and from a web server on loopback.

use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use xtask::sandbox::{Page, Website};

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
