//! Secrets never show, and text stays text.

use base64::prelude::*;

use crate::support::chart::release;
use crate::support::hcl::{With, config_map, deployment, resource};
use crate::support::store::stored_text;
use crate::support::{Output, Project};

/// The sandbox's crashing container prints the last of these.
const MARKERS: [&str; 4] = ["old-marker-1", "new-marker-2", "literal-marker", "DATABASE_URL"];

fn blocks(container: &str, image: &str, more: &str) -> String {
    let reads = "env {\n name = \"A\"\n value = \"x-${var.secret}\"\n}\nenv_from {\n secret_ref { name = \"theirs\" }\n}";
    [
        "variable \"secret\" { sensitive = true }\noutput \"secret\" {\n value = var.secret\n sensitive = true\n}\n",
        &resource("secret_v1", "login", &format!("data = {{ a = var.secret, b = \"literal-marker\"{more} }}")),
        &config_map("settings", "var.secret"),
        &deployment("web", image).with("container", reads).with("container", container),
        "resource \"terraform_data\" \"a\" { input = var.secret }\n",
    ].concat()
}

#[test]
fn a_marker_comes_out_of_no_command() {
    let project = Project::with_namespace();
    project.by_hand("create secret generic theirs --from-literal=a=DATABASE_URL");
    // Its last-applied annotation holds the old value.
    project.send(
        "apply",
        "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: old-marker-1}}",
    );
    let check = |secret: &str, line: &str, code| {
        let output = project
            .command(&line.split(' ').chain(["-v"]).collect::<Vec<_>>())
            .env("TF_VAR_secret", secret)
            .env("HULLFORM_PATIENCE", "1s")
            .stdin("var.secret")
            .run();
        MARKERS.iter().fold(output.exits_with(code), |output, marker| {
            output.lacks(marker).lacks(BASE64_STANDARD.encode(marker).trim_end_matches('='))
        })
    };
    project.configure(&[&blocks("", "nginx", "")]);
    check(MARKERS[0], "apply --auto-approve --adopt", 0);
    for line in [
        "plan --out=saved",
        "plan --json",
        "plan --markdown",
        "show saved",
        "show --json saved",
        "show --markdown saved",
        "plan --destroy",
        "apply --json saved",
        "output",
        "status",
        "state show kubernetes_secret_v1.login",
        "state show kubernetes_deployment_v1.web",
        "render",
        "console",
        "graph",
        "validate",
    ] {
        check(MARKERS[1], line, 0);
    }
    assert!(project.run(&["output", "secret"]).stdout.contains(MARKERS[1]));

    project.configure(&[&blocks("port { container_port = 80\n name = var.secret }", "nginx", "")
        .replace(MARKERS[2], "other")]);
    check("new-marker-2-is-too-long", "plan", 1).mentions("must be no more than 15 characters");
    project.configure(&[&blocks("", "nginx", ", \"bad key\" = 1")]);
    check(MARKERS[1], "plan", 1).mentions("b = ****");
    project.configure(&[&blocks("", "crashing", "")]);
    for line in ["apply --auto-approve", "apply --auto-approve --json"] {
        check(MARKERS[1], line, 1).mentions("fatal: (sensitive value) is not set");
    }
    project.configure(&[&config_map("other", "1")]);
    check(MARKERS[1], "apply --auto-approve --stack=TEST_NAME", 0).mentions("4 destroyed");
}

#[test]
fn the_record_is_the_same_whatever_the_secrets_are() {
    let project = Project::with_namespace();
    // A revision has the time of its run, so two never match.
    project.write("hullform.hcl", "history_limit = 0");
    let record = |secret: &str| {
        let backend = format!(
            "terraform {{\n backend \"s3\" {{\n bucket = \"a\"\n secret_key = \"{secret}\"\n}}\n}}\n"
        );
        project.configure(&[
            &backend,
            &blocks("", "nginx", "")
                .replace("secret_ref {", "secret_ref {\n optional = true\n")
                .replace("\"theirs\" }", "\"theirs\"\n}"),
        ]);
        project
            .command(&["apply", "--auto-approve", "--stack=TEST_NAME"])
            .env("TF_VAR_secret", secret)
            .run()
            .success();
        project.get("configmap", "default", "hullform-TEST_NAME").unwrap()["binaryData"].take()
    };
    assert_eq!(record(MARKERS[0]), record(MARKERS[1]));
}

#[test]
fn a_value_drives_no_terminal_no_pipeline_and_no_request() {
    let project = Project::with_namespace();
    let text = |last: &str| format!("\"::add-mask::a\\n{last}\\n##[error]b\\n```\\n\"");
    project.converge(&[&config_map("a", &text("1"))]);
    let escapes = config_map("b", r#""\u001b]0;title\u0007""#)
        .and("for_each = toset([\"\\u001b[2J\\n::stop-commands::x\"])");
    project.configure(&[
        &config_map("a", &text("2")),
        &escapes,
        &format!("output \"a\" {{ value = {} }}", text("\\u001b[2J")),
    ]);
    for line in [&["plan", "--markdown"][..], &["plan"], &["apply", "--auto-approve"], &["status"]]
    {
        let output = project
            .command(line)
            .env("CLICOLOR_FORCE", "1")
            .run()
            .success()
            .lacks("\u{1b}]")
            .lacks("\u{1b}[2J")
            .lacks("##[");
        let text =
            anstream::adapter::strip_str(&(output.stdout.clone() + &output.stderr)).to_string();
        assert!(text.lines().all(|line| !line.trim_start().starts_with("::")), "{text}");
    }
    project.run(&["plan", "--markdown", "--destroy"]).success().mentions("````diff");

    project.configure(&[&config_map("a", "1").replace("= \"a\"", "= \"../secrets/a\"")]);
    project.plan().failure().mentions("may not be empty, '.' or '..', or contain '/' or '%'");
}

const SECRET_VARIABLE: &str = "variable \"secret\" { sensitive = true }\n";

/// Every secret of these tests has `Hunter` in it.
#[track_caller]
fn run_with_secret(project: &Project, secret: &str, line: &str) -> Output {
    let words: Vec<_> = line.split(' ').collect();
    project.command(&words).env("TF_VAR_secret", secret).run().lacks("Hunter")
}

#[test]
fn a_secret_stays_masked_when_its_list_shifts() {
    let container = "args = [\"--password=${var.secret}\", \"--public\"]\nenv {\n name = \"A\"\n value = \"a\"\n}\nenv {\n name = \"B\"\n value = var.secret\n}";
    let place = "/spec/template/spec/containers/0";
    for edit in [
        format!(r#"{{"op":"add","path":"{place}/args/0","value":"--debug"}}"#),
        format!(r#"{{"op":"add","path":"{place}/env/0","value":{{"name":"C","value":"c"}}}}"#),
        format!(r#"{{"op":"remove","path":"{place}/env/0"}}"#),
    ] {
        let project = Project::with_namespace();
        let web = deployment("web", "nginx");
        project.configure(&[SECRET_VARIABLE, &web.clone().with("container", container)]);
        run_with_secret(&project, "Hunter-old", "apply --auto-approve").success();
        let patch = format!("--patch=[{edit}]");
        let namespace = format!("--namespace={}", project.name());
        project
            .kubectl(&["patch", "deployment", "web", &namespace, "--type=json", &patch])
            .success();
        let show = "state show kubernetes_deployment_v1.web";
        run_with_secret(&project, "Hunter-old", "plan").success();
        for line in ["plan --json", "plan --markdown", "plan --destroy", show] {
            run_with_secret(&project, "Hunter-new", line).success().mentions("sensitive value");
        }
        for blocks in [web, config_map("other", "1")] {
            project.configure(&[&blocks]);
            for line in ["plan --json", show] {
                run_with_secret(&project, "", line).success().mentions("nginx");
            }
        }
    }
}

#[test]
fn a_secret_stays_masked_when_a_chart_encodes_it() {
    let project = Project::with_namespace().with_chart();
    let forms = [
        "toJson .Values.db",
        "toJson .Values.db | toJson",
        "toJson .Values.db | b64enc",
        "toJson .Values.db | b64enc | printf \"a: %s\" | b64enc",
        "printf \"a:%s\" $it | b64enc",
        "printf \"ab:%s\" $it | b64enc",
        "printf \"abc:%s\" $it | b64enc",
        "printf \"a:%s\" $it | b32enc",
        "printf \"a%x\" $it",
        "urlquery $it",
        "html $it",
        "js $it",
        "upper $it",
        "dict \"a\" (printf \"%s %s\" (repeat 72 \"x\") $it) | toYaml",
    ];
    let data =
        forms.iter().enumerate().map(|(n, it)| format!("  form{n}: {{{{ {it} | quote }}}}\n"));
    project.write(
        "shop/templates/forms.yaml",
        &format!(
            "{{{{ $it := .Values.db.password }}}}\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: forms}}\ndata:\n  plain: readable\n  k{{{{ printf \"%x\" $it }}}}: a\n{}",
            data.collect::<String>()
        ),
    );
    let setter = "set_sensitive = [{ name = \"db.password\", value = var.secret }]";
    project.configure(&[SECRET_VARIABLE, &release(setter)]);
    let check = |secret, side: &str| {
        // The start of the secret in hex, as the key has it.
        let output =
            run_with_secret(&project, secret, "plan --json").success().lacks("48756e746572");
        let mut lines = output.stdout.lines().map(|it| it.parse::<serde_json::Value>().unwrap());
        let mut line = lines.find(|it| it["type"] == "planned_change").unwrap();
        let objects = line["resource_change"]["change"][side]["objects"].take();
        let forms_map =
            objects.as_object().unwrap().iter().find(|(name, _)| name.ends_with("forms"));
        let data = &forms_map.unwrap().1["data"];
        assert_eq!(data["plain"], "readable");
        for (n, form) in forms.iter().enumerate() {
            let shown = data[format!("form{n}")].as_str().unwrap();
            assert!(shown.ends_with("sensitive value)"), "{form} on the side {side}: {shown}");
        }
    };
    let (old, new) = ("Hunter <1>&\"é' x y z", "Hunter <2>&\"é' x y z");
    check(old, "after");
    run_with_secret(&project, old, "apply --auto-approve").success();
    check(new, "before");
    project.configure(&["locals {}"]);
    check("", "before");
}

/// Helm reads `a=x,b=y` as two settings, so the tail of such a secret becomes a key and a value.
#[test]
fn a_secret_stays_masked_when_helm_splits_it_at_a_comma() {
    let project = Project::with_named_stack().with_chart();
    let setter = "set_sensitive = [{ name = \"login\", value = var.secret }]";
    project.configure(&[SECRET_VARIABLE, &release(setter)]);
    let (old, new) = ("Hunter-a,Hunter-b=Hunter-c", "Hunter-d,Hunter-e=Hunter-f");
    run_with_secret(&project, old, "apply --auto-approve").success();
    assert_eq!(project.helm("get values web --output=json").json()["Hunter-b"], "Hunter-c");
    for line in ["plan", "plan --json", "plan --destroy", "plan --markdown"] {
        run_with_secret(&project, new, line).success().mentions("sensitive value");
    }
    run_with_secret(&project, "Hunter-g,Hunter-h", "plan").failure().mentions("a key has no value");
    let record = project.existing("configmap", "hullform-TEST_NAME");
    assert!(!stored_text(&record["binaryData"]).contains("Hunter"));
    project.configure(&["locals {}"]);
    run_with_secret(&project, "", "plan --json").success().mentions("sensitive value");
}

#[test]
fn a_secret_that_is_part_of_a_name_is_masked_in_quoted_source() {
    let project = Project::offline();
    project.configure(&[
        &config_map("tiger-settings", "1"),
        &resource("secret_v1", "a", "data = { password = \"tiger\", \"bad key\" = [] }"),
    ]);
    project.run(&["validate"]).failure().mentions("password = ***").lacks("\"tiger\"");
}
