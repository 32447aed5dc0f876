//! The forms that OpenTofu adds to the language. OpenTofu 1.11 gave the expected values.

use indoc::{formatdoc, indoc};

use crate::support::hcl::{With, config_map, resource};
use crate::support::{Fault, Project, proxy};

#[track_caller]
fn answer(project: &Project, expression: &str) -> String {
    let console = project.command(&["console"]).stdin(&format!("join(\" \", [{expression}])"));
    console.run().success().lacks("0.11").stdout.trim().trim_matches('"').to_owned()
}

#[test]
fn a_tofu_file_hides_the_tf_file_of_its_name_and_form() {
    let project = Project::offline();
    for (file, text) in [
        ("a.tf", "locals { a = 1 }"),
        ("a.tofu", "locals { a=2 }"),
        ("b.tf.json", r#"{"locals": {"b": 1}}"#),
        ("b.tofu", "locals { c = 1 }"),
        ("d.tf.json", r#"{"locals": {"d": 1}}"#),
        ("d.tofu.json", r#"{"locals": {"d": 2}}"#),
        ("a_override.tofu", "locals { c = 3 }"),
    ] {
        project.write(file, text);
    }
    assert_eq!(answer(&project, "local.a, local.b, local.c, local.d"), "2 1 3 2");
    project.run(&["fmt", "--check"]).exits_with(3).mentions("a.tofu");
}

#[test]
fn its_names_and_functions() {
    let project = Project::offline();
    let calls = r#"tofu.workspace, base64gunzip(base64gzip("é")), urldecode("a+b%2B%C3%A9"), can(urldecode("%z")),
        cidrcontains("10.0.0.0/8", "10.1.2.3"), cidrcontains("10.0.0.0/16", "10.0.0.0/8"), can(cidrcontains("::/0", "10.0.0.1"))"#;
    assert_eq!(answer(&project, calls), "default é a b+é false true false false");
}

#[test]
fn a_block_that_is_not_enabled_is_null() {
    let project = Project::offline();
    project.write("m/main.tf", "output \"a\" { value = 1 }");
    project.write(
        "off.tf.json",
        r#"{"module": {"off": {"source": "./m", "lifecycle": {"enabled": false}}}}"#,
    );
    project.configure(&[
        "resource \"terraform_data\" \"off\" {\n lifecycle { enabled = false }\n}",
        "module \"on\" {\n source = \"./m\"\n lifecycle { enabled = \"true\" }\n}",
    ]);
    let reads = "terraform_data.off == null, length(terraform_data.off[*].id), try(module.off.a, 0), module.on.a";
    assert_eq!(answer(&project, reads), "true 0 0 1");
    for (arguments, message) in [
        ("lifecycle { enabled = null }", "`enabled` must be true or false, not null"),
        ("lifecycle { enabled = sensitive(true) }", "`enabled` may not be sensitive"),
        ("count = 1\n lifecycle { enabled = true }", "`count` or `enabled`, but not both"),
    ] {
        project.configure(&[&format!("resource \"terraform_data\" \"it\" {{\n{arguments}\n}}")]);
        project.run(&["validate"]).failure().mentions(message);
    }
}

#[test]
fn enabled_takes_the_place_of_count_and_keeps_the_guards() {
    let project = Project::new();
    let password =
        |more: &str| format!("resource \"random_string\" \"it\" {{\n length = 9\n {more}\n}}");
    project.configure(&[&password("count = 1")]);
    project.apply().success();
    project.configure(&[&password("lifecycle { enabled = true }")]);
    project.apply().success().mentions("No changes.");
    project.configure(&[&password("lifecycle {\n enabled = false\n prevent_destroy = true\n}")]);
    project.apply().failure().mentions("prevent_destroy");
    project.configure(&[&password("lifecycle { enabled = false }")]);
    project
        .run(&["apply", "--auto-approve", "--stack=TEST_NAME"])
        .success()
        .mentions("1 destroyed");
}

#[test]
fn each_call_loads_the_source_that_its_arguments_name() {
    let project = Project::with_namespace();
    project.write("terraform.tfvars", "folder = \"outer\"");
    project.write(
        "outer/main.tf",
        indoc! {r#"
        variable "inner" { default = "a" }
        module "it" { source = "../${var.inner}" }
        output "name" { value = module.it.name }
    "#},
    );
    for name in ["a", "b"] {
        project
            .write(format!("{name}/main.tofu"), &format!("output \"name\" {{ value = {name:?} }}"));
    }
    project.configure(&[
        "variable \"folder\" {}\nmodule \"one\" { source = \"./${var.folder}\" }",
        "module \"other\" {\n source = \"./outer\"\n inner = \"b\"\n}",
        &config_map("names", "\"${module.one.name}${module.other.name}\""),
    ]);
    project.run(&["plan", "--out=saved"]).success();
    project.write("terraform.tfvars", "folder = \"gone\"");
    project.run(&["apply", "saved"]).success();
    assert_eq!(project.live("configmap", "names")["data"]["key"], "ab");

    project.configure(&[
        "variable \"folder\" { sensitive = true }\nmodule \"m\" { source = var.folder }",
    ]);
    project.run(&["validate"]).failure().mentions("`source` may not be sensitive").lacks("gone");
}

#[test]
fn each_instance_of_a_provider_serves_its_own_resources() {
    let project = Project::with_namespace();
    let [east, west] = [(); 2].map(|()| proxy(|_| Fault::Pass));
    let provider = formatdoc! {r#"
        locals {{ sites = {{ east = {:?}, west = {:?} }} }}
        provider "kubernetes" {{
          alias    = "site"
          for_each = local.sites
          host     = each.value
        }}
        module "m" {{
          source    = "./m"
          for_each  = local.sites
          providers = {{ kubernetes = kubernetes.site[each.key] }}
          site      = each.key
        }}
    "#, east.url(), west.url()};
    let named = |name: &str| {
        resource("config_map_v1", "it", "").replace("= \"it\"", &format!("= \"{name}\""))
    };
    project.write("m/main.tf", &format!("variable \"site\" {{}}\n{}", named("inner-${var.site}")));
    let own = named("own-${each.key}")
        .and("for_each = local.sites\nprovider = kubernetes.site[each.key]");
    project.converge(&[&provider, &own]);
    for (site, wire) in [("east", &east), ("west", &west)] {
        let mut written: Vec<_> = wire.writes().into_iter().map(|it| it.path).collect();
        written.retain(|path| path.contains(&format!("namespaces/{}/configmaps/", project.name())));
        assert_eq!(written.len(), 2, "{written:?}");
        assert!(written.iter().all(|path| path.ends_with(site)), "{written:?}");
    }

    project.configure(&[&provider, &own, "resource \"random_pet\" \"it\" {}"]);
    project
        .plan()
        .success()
        .mentions("stored in the cluster of provider.kubernetes.site[\"east\"]");

    for (reference, message) in [
        ("kubernetes.site", "the provider `kubernetes.site` has `for_each`"),
        ("kubernetes.site[\"north\"]", "the provider's `for_each` has no key \"north\""),
        ("kubernetes.other[\"east\"]", "has no `for_each` in this module"),
    ] {
        project.configure(&[&provider, &named("it").and(&format!("provider = {reference}"))]);
        project.run(&["validate"]).failure().mentions(message);
    }
    project.configure(&["provider \"kubernetes\" { for_each = {} }"]);
    project.run(&["validate"]).failure().mentions("needs an `alias`");
    project.configure(&[&provider.replace("local.sites", "var.sites"), "variable \"sites\" {}"]);
    project.run(&["validate"]).success();
}
