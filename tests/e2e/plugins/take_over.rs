//! Resources that Terraform, or someone else, has made.

use serde_json::json;

use super::{postgres, postgres_provider, project};
use crate::support::deletion::APPLY;
use crate::support::plugins::{rest_api, thing};

const ROLE: &str = "resource \"postgresql_role\" \"app\" { name = \"TEST_NAME\" }";

#[test]
fn terraforms_resources_are_taken_over_unchanged() {
    let project = project();
    let counted = thing("many", "n${count.index}", "", "count = 2");
    project.configure(&[&postgres_provider(), ROLE, &counted]);
    project.terraform(&["init"]).run().success();
    project.terraform(&["apply", "-auto-approve"]).run().success();
    let changes = rest_api().log(project.name());

    project.refuses(APPLY).mentions("postgresql_role.app and 2 more exist outside this stack");
    let applied = project.run(&[APPLY, &["--adopt"]].concat()).success();
    applied.mentions("3 adopted, 0 added, 0 changed").mentions("Terraform must no longer manage");
    project.terraform(&["plan", "-detailed-exitcode"]).run().success();
    std::fs::remove_file(project.directory().join("terraform.tfstate")).unwrap();
    project.assert_settled();
    assert_eq!(rest_api().log(project.name()), changes);
    project.destroy().success().mentions("3 destroyed");
}

#[test]
fn an_old_state_is_upgraded_by_the_plugin_and_a_tainted_resource_is_replaced() {
    let project = project();
    postgres().query(&format!("create role {:?}", project.name())).unwrap();
    project.configure(&[&postgres_provider(), ROLE]);
    let state = |is_tainted: bool| {
        let attributes = json!({"id": "TEST_NAME", "name": "TEST_NAME", "roles.#": "0"});
        let primary = json!({"id": "TEST_NAME", "attributes": attributes, "tainted": is_tainted});
        let resources =
            json!({"postgresql_role.app": {"type": "postgresql_role", "primary": primary}});
        json!({"version": 3, "modules": [{"path": ["root"], "resources": resources}]}).to_string()
    };
    project.write("terraform.tfstate", &state(true));
    project.plan().success().mentions("adopt and replace").mentions("failed halfway");
    project.write("terraform.tfstate", &state(false));
    project.run(&[APPLY, &["--adopt"]].concat()).success().mentions("1 adopted");
    project.assert_settled();
}

#[test]
fn an_import_takes_its_id_from_a_data_source_and_needs_its_object() {
    let project = project();
    project.write("name", "TEST_NAME");
    let import = "import {\n to = postgresql_role.app\n id = data.local_file.name.content\n}";
    let name = "data \"local_file\" \"name\" { filename = \"name\" }";
    project.configure(&[&postgres_provider(), ROLE, name, import]);
    project.refuses(APPLY).mentions("cannot import postgresql_role.app");
    postgres().query(&format!("create role {:?}", project.name())).unwrap();
    project.apply().success().mentions("1 adopted");
    project.assert_settled();
}
