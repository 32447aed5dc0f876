//! The guards that every delete and every replacement passes.

use super::case::{Case, constant_member};
use crate::support::deletion::{APPLY, DESTROY};
use crate::support::hcl::PROTECTED;
use crate::support::store::NAMED_STACK;

pub const PROTECTION: &str = "it has `prevent_destroy`";

pub fn prevent_destroy_holds_with_and_without_the_block(case: &Case) {
    let block = case.this(PROTECTED);
    let before = case.create(&[&block], &["a0"]);
    case.project.refuses(DESTROY).mentions(PROTECTION);
    case.refuses(&[], &[]).mentions(PROTECTION);
    case.refuses(&[&case.block("this", "b0", PROTECTED)], &[]).mentions(PROTECTION);
    case.refuses(&[&block], &[&case.replace_flag()]).mentions(PROTECTION);
    assert_eq!(case.inventory(), before);

    case.apply(&[&format!("removed {{ from = {} }}", case.address("this"))]);
    case.assert_left(&[]);
}

pub fn prevent_destroy_of_the_block_judges_a_smaller_count(case: &Case) {
    let before = case.create(&[&case.counted(2, "")], &["a0", "a1"]);
    for count in [1, 0] {
        case.refuses(&[&case.counted(count, PROTECTED)], &[]).mentions(PROTECTION);
    }
    // This records the protection, which the block then lifts.
    case.apply(&[&case.counted(2, PROTECTED)]);
    case.apply(&[&case.counted(1, &PROTECTED.replace("true", "false"))]);
    assert_eq!(case.assert_left(&["a0"])["a0"], before["a0"]);
}

pub fn another_origin_or_backend_deletes_nothing(case: &Case) {
    let (project, block) = (&case.project, case.this(""));
    let backend = |key| format!("terraform {{\n backend \"s3\" {{ key = \"{key}\" }}\n}}\n");
    let defaulted_stack = "stack_namespace = \"TEST_NAME\"";
    project.write("hullform.hcl", defaulted_stack);
    let before = case.create(&[&backend("dev"), &block], &["a0"]);

    project.write("elsewhere/TEST_NAME/hullform.hcl", defaulted_stack);
    let providers = project.has_file("providers.tf").then(|| project.read("providers.tf"));
    let others = constant_member() + &providers.unwrap_or_default();
    project.write("elsewhere/TEST_NAME/main.tf", &(backend("dev") + &others));
    project.refuses(&[&["--chdir=elsewhere/TEST_NAME"], APPLY].concat()).mentions("--stack");

    project.write("hullform.hcl", NAMED_STACK);
    case.refuses(&[&backend("prod")], &[]).mentions("--confirm-backend");
    case.refuses(&[&backend("prod"), &block], &[&case.replace_flag()])
        .mentions("--confirm-backend");
    assert_eq!(case.inventory(), before);

    case.configure(&[&backend("prod")]);
    project.run(&[APPLY, &["--confirm-backend"]].concat()).success();
    case.assert_left(&[]);
}

pub fn a_destroy_provisioner_runs_first(case: &Case) {
    let project = &case.project;
    let provisioner = "provisioner \"local-exec\" {\n when = destroy\n command = \"sh ./step\"\n}";
    let before = case.create(&[&case.counted(1, provisioner)], &["a0"]);
    let replace = || project.run(&[APPLY, &[&case.replace_flag()]].concat());

    project.write("step", "exit 3");
    replace().failure().mentions("the provisioner failed");
    project.destroy().failure().mentions("the provisioner failed");
    assert_eq!(case.assert_left(&["a0"]), before);

    project.write("step", "echo ran >> log");
    replace().success();
    assert_eq!(project.read("log"), "ran\n");
    case.apply(&[&case.counted(0, provisioner)]);
    assert_eq!(project.read("log"), "ran\nran\n");
    case.assert_left(&[]);
}

pub fn a_target_limits_what_is_deleted(case: &Case) {
    let other = case.block("other", "b0", "");
    let before = case.create(&[&case.this(""), &other], &["a0", "b0"]);
    case.configure(&[&case.block("new", "a1", "")]);
    let target = format!("--target={}", case.address("this"));
    case.project.run(&[APPLY, &[&target]].concat()).success();
    assert_eq!(case.members(), [case.address("other")]);

    case.apply(&[&other]).lacks("deleting");
    assert_eq!(case.assert_left(&["b0"])["b0"], before["b0"]);
}
