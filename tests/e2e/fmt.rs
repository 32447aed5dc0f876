//! `fmt`, and files in the syntax of Terraform 0.11. The layout itself has unit tests.

use std::fs;

use indoc::indoc;
use insta::assert_snapshot;

use crate::support::Project;

const MESSY: &str = "locals {\na=1 # one\n    bcd =   \"${var.x}\"\n}\n";
const TIDY: &str = "locals {\n  a   = 1 # one\n  bcd = var.x\n}\n";

fn read(project: &Project, path: &str) -> String {
    fs::read_to_string(project.directory().join(path)).unwrap()
}

#[test]
fn check_and_diff_change_nothing_and_recursive_goes_deeper() {
    let project = Project::offline();
    for path in ["main.tf", "inner/main.tf", ".hullform/main.tf", "main.tf~"] {
        project.write(path, MESSY);
    }
    project.write("tidy.tf", TIDY);
    assert_snapshot!(project.run(&["fmt", "-check", "-diff"]).exits_with(3));
    project.run(&["fmt", "-write=false"]).success();
    assert_eq!(read(&project, "main.tf"), MESSY);

    assert_eq!(project.run(&["fmt"]).success().stdout, "main.tf\n");
    assert_eq!(project.run(&["fmt", "--recursive"]).success().stdout, "inner/main.tf\n");
    project.run(&["fmt", "--check", "--recursive"]).success();
    let texts = ["main.tf", "inner/main.tf", ".hullform/main.tf", "main.tf~"]
        .map(|path| read(&project, path));
    assert_eq!(texts, [TIDY, TIDY, MESSY, MESSY]);
    assert_eq!(project.command(&["fmt", "-"]).stdin(MESSY).run().success().stdout, TIDY);
}

#[test]
fn a_broken_file_is_left_and_an_encoding_is_kept() {
    let project = Project::offline();
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    fs::write(project.directory().join("windows.tf"), utf16(MESSY)).unwrap();
    project.write("broken.tf", "a   = {");
    project.run(&["fmt"]).failure().mentions("broken.tf:1");
    assert_eq!(read(&project, "broken.tf"), "a   = {");
    assert_eq!(fs::read(project.directory().join("windows.tf")).unwrap(), utf16(TIDY));
}

#[test]
fn old_files_run_as_they_are_with_one_note() {
    let project = Project::new();
    project.copy_example("terraform-0.11");
    project.write("terraform.tfvars", r#"namespace = "TEST_NAME""#);
    let output = project.apply().success().mentions(r#"address = "127.0.0.1""#);
    assert_eq!(output.stderr.matches("Terraform 0.11 syntax was read").count(), 1);
    project.assert_settled();
    let args =
        project.live("deployment", "web")["spec"]["template"]["spec"]["containers"][0]["args"]
            .take();
    assert_eq!(args, serde_json::json!(["serve", "--verbose", "--port=80", "--color"]));
    assert_eq!(
        project.live("ingress", "web")["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]
            ["port"]["number"],
        80
    );
}

#[test]
fn an_upgrade_keeps_the_objects_and_the_comments() {
    for line_break in ["\n", "\r\n"] {
        let project = Project::offline();
        project.copy_example("terraform-0.11");
        project.write("main.tf", &read(&project, "main.tf").replace('\n', line_break));
        project.write("terraform.tfvars", "labels {\n app = \"web\"\n a.b = 1\n}");
        let before = project.run(&["render"]).success().mentions("0.11 syntax");

        project.run(&["fmt", "--upgrade"]).success().lacks("warning");
        let after = project.run(&["render"]).success();
        assert_eq!((after.stdout, after.stderr), (before.stdout, String::new()));
        project.run(&["fmt", "--upgrade", "--check"]).success();
        let upgraded = read(&project, "main.tf");
        assert_eq!(upgraded.matches('\n').count(), upgraded.matches(line_break).count());
        assert_snapshot!("upgraded", upgraded.replace(line_break, "\n"));
    }
}

/// Terraform 0.11 gives two, and today's gives one.
#[test]
fn a_list_in_brackets_is_flat_in_the_module_that_is_old() {
    let project = Project::offline();
    project.write(
        "main.tf",
        indoc! {r#"
        locals { names = ["a", "b"] }
        module "m" {
          source = "./m"
          names  = ["${local.names}"]
        }
    "#},
    );
    project.write("m/outputs.tf", r#"output "length" { value = "${length(var.names)}" }"#);
    let length = || project.command(&["console"]).stdin("module.m.length").run().success().stdout;
    let (new, old) = ("list", "\"list\"");
    for (caller, callee, expected) in [(new, new, "1\n"), (new, old, "1\n"), (old, new, "2\n")] {
        project.write("old.tf", &format!("variable \"x\" {{\n type = {caller}\n default = []\n}}"));
        project.write("m/variables.tf", &format!("variable \"names\" {{ type = {callee} }}"));
        assert_eq!(length(), expected, "{caller} calls {callee}");
    }
    project.run(&["fmt", "--upgrade", "--recursive"]).success();
    assert_eq!(length(), "2\n");
}
