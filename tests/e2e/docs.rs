//! The links in the docs resolve, and their commands run.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::Regex;
use walkdir::WalkDir;
use xtask::workspace_root;

use crate::support::hcl::deployment;
use crate::support::{Project, sandbox};

fn files(folder: &str, extensions: &[&str]) -> Vec<(PathBuf, String)> {
    let found = WalkDir::new(workspace_root().join(folder)).sort_by_file_name().into_iter();
    found
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| extensions.iter().any(|it| path.extension() == Some(it.as_ref())))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    [files("README.md", &["md"]), files("docs", &["md", "yml"])].concat()
}

/// The first group of each match.
fn find<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|it| it.get(1).unwrap().as_str()).collect()
}

#[test]
fn every_link_resolves() {
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(|c: char| "'.,`".contains(c), "")
    };
    for (path, text) in pages() {
        for link in find(r"\]\(([^):]+)\)", &text) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let target = fs::read_to_string(target).unwrap_or_default();
            let has_heading =
                find(r"(?m)^#+ (.+)", &target).iter().any(|it| anchor(it) == fragment);
            assert!(!target.is_empty() && (fragment.is_empty() || has_heading), "{path:?}: {link}");
        }
    }
}

/// Runs the commands in the order of the page, on a stack of one Deployment with two revisions.
fn run_commands(page: &Path, lines: &[&str]) {
    let project = Project::with_namespace();
    for image in ["nginx:1", "nginx:2"] {
        project.configure(&[&deployment("web", image)]);
        project.apply().success();
    }
    project.run(&["fmt"]).success();
    let kubeconfig = sandbox().admin().kubeconfig_text();
    project.write("kubeconfig", &kubeconfig.replace("\"sandbox\"", "\"kind-kind\""));
    project.write("old.tfstate", r#"{"version": 4, "resources": []}"#);
    for line in lines {
        let output = project
            .command(&line.split_whitespace().collect_vec())
            .env("KUBECONFIG", "kubeconfig")
            .env("TF_CLI_ARGS_apply", "-auto-approve")
            .env("TF_CLI_ARGS_destroy", "-auto-approve")
            .env("TF_CLI_ARGS_rollback", "-auto-approve")
            .stdin("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
            .run();
        println!("{page:?}: hullform {line}");
        output.success();
    }
}

#[test]
fn every_command_runs() {
    let mut count = 0;
    for (path, text) in pages().into_iter().filter(|(path, _)| !path.ends_with("tutorial.md")) {
        let is_prose = path.extension() == Some("md".as_ref());
        let script = if is_prose { find(r"(?s)```sh\n(.*?)```", &text).concat() } else { text };
        let mut lines = find(r"(?m)(?:^ *|- |\| |run: )hullform ([a-z][^#|>\n]*)", &script);
        // That one never ends, and has a test of its own.
        lines.retain(|line| !line.contains("--watch"));
        count += lines.len();
        if !lines.is_empty() {
            run_commands(&path, &lines);
        }
    }
    assert!(count > 20, "only {count} commands were found");
}

/// Each `text` block must show lines that the commands before it print. `...` stands for the rest.
#[test]
fn the_tutorial_runs_and_prints_what_it_shows() {
    let project = Project::new().with_helm();
    project.copy_example("tutorial");
    let (page, mut printed, mut compared) = (files("docs/tutorial.md", &["md"]), String::new(), 0);
    for block in find(r"(?s)```(\w+\n.*?)```", &page[0].1) {
        match block.split_once('\n').unwrap() {
            ("hcl", text) => assert_eq!(text, project.read("main.tf")),
            ("text", text) => {
                for line in text.lines().map(|line| line.split("...").next().unwrap().trim()) {
                    assert!(printed.contains(line), "{line:?} is not in\n{printed}");
                    compared += 1;
                }
            }
            (_, script) => {
                printed.clear();
                for line in script.lines() {
                    let words = line.split('#').next().unwrap().split_whitespace().collect_vec();
                    let output = match words[..] {
                        ["hullform", ..] => project.command(&words[1..]).typing("yes\n").run(),
                        ["kubectl", ..] => project.kubectl(&words[1..]),
                        _ => continue,
                    };
                    let text = format!("{:?}", output.exits_with(line.contains("# fails").into()));
                    printed += &anstream::adapter::strip_str(&text).to_string();
                }
            }
        }
    }
    assert!(compared > 20, "only {compared} lines were compared");
}
