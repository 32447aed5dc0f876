//! What Terraform never evaluates is no error. Terraform 1.15 gave each verdict.

use crate::support::hcl::{config_map, service};
use crate::support::{Fault, Project, proxy};

const COUNTED: &str =
    "module \"m\" {\n source = \"./m\"\n count = var.n\n}\nvariable \"n\" { default = 1 }";

fn project(module: &str) -> Project {
    let project = Project::offline();
    project.write("m/main.tf", module);
    project
}

#[test]
fn a_condition_or_try_guards_a_modules_output() {
    let project = project("output \"name\" { value = 1 }");
    for (value, error) in [
        ("var.n == 1 ? 0 : module.m.name", None),
        ("var.n == 1 ? 0 : module.m[0].nme", None),
        ("try(module.m[0].nme, 0)", None),
        ("var.n == 1 || module.m.name", None),
        ("var.n == 0 ? 0 : module.m.name", Some("`module.m` has `count`")),
        ("module.m[0].nme", Some("did you mean `name`?")),
        ("var.n == 1 ? 0 : var.undeclared", Some("is not declared")),
    ] {
        project.configure(&[COUNTED, &format!("output \"it\" {{ value = {value} }}")]);
        match error {
            None => project.run(&["render"]).success().lacks("warning"),
            Some(error) => project.run(&["render"]).failure().mentions(error),
        };
    }
}

#[test]
fn the_content_of_a_dynamic_block_counts_once_there_is_a_block() {
    let project = Project::offline();
    for (port, error) in [
        ("var.undeclared", "is not declared"),
        ("each.value", "only inside a block that has `for_each`"),
        ("file(\"missing\")", "missing"),
    ] {
        let dynamic =
            format!("dynamic \"port\" {{\n for_each = var.ports\n content {{ port = {port} }}\n}}");
        project.configure(&["variable \"ports\" { default = [] }", &service("it", &dynamic)]);
        project.run(&["validate"]).success();
        project.run(&["render"]).success();
        project.run(&["render", "--var=ports=[1]"]).failure().mentions("error: ").mentions(error);
    }
}

#[test]
fn a_module_that_may_have_no_instances_is_not_judged_by_its_variables() {
    let module = "variable \"path\" { default = \"missing\" }\nlocals { text = file(var.path) }\n";
    let project = project(&format!("{module}{}", config_map("it", "file(var.path)")));
    project.configure(&[COUNTED]);
    project.run(&["validate"]).success();
    project.run(&["render", "--var=n=0"]).success();
    project.run(&["render"]).failure().mentions("missing");

    project.write("m/main.tf", "locals { text = file(\"missing\") }");
    project.run(&["validate"]).failure().mentions("missing");
}

#[test]
fn another_providers_block_needs_no_provider_without_an_instance() {
    let project = project("resource \"aws_iam_role\" \"it\" {}");
    project.configure(&[COUNTED]);
    project.run(&["render", "--var=n=0"]).success();
    project.run(&["render"]).failure().mentions("hashicorp/aws is not installed");
}

#[test]
fn a_provider_block_is_judged_once_something_uses_it() {
    let project = Project::with_namespace();
    let spare =
        |setting: &str| format!("provider \"kubernetes\" {{\n alias = \"spare\"\n {setting}\n}}");
    let spares = [
        "provider \"helm\" { kubernetes = { config_path = var.undeclared } }".to_owned(),
        spare("token = file(\"missing\")"),
        spare("misspelt = 1"),
    ];
    for spare in &spares {
        project.configure(&[spare, &config_map("it", "1")]);
        project.plan().success().mentions("warning: ").mentions("1 to add");
    }
    let user = config_map("it", "1").replacen('{', "{\n provider = kubernetes.spare", 1);
    for spare in &spares[1..] {
        project.configure(&[spare, &user]);
        project.run(&["validate"]).failure();
    }
}

#[test]
fn a_faulty_block_that_would_hold_the_stack_leads_nowhere_else() {
    let (project, ambient) = (Project::new(), proxy(|_| Fault::Pass));
    project.configure(&[
        "provider \"kubernetes\" { host = var.undeclared }",
        "resource \"random_pet\" \"it\" {}",
    ]);
    project.run(&["validate"]).success();
    project
        .command(&["apply", "--auto-approve"])
        .via(&ambient)
        .run()
        .failure()
        .mentions("is not declared");
    assert_eq!(ambient.requests().len(), 0);
}
