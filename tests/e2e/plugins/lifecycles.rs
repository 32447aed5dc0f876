//! Each provider from its first plan to its destroy.

use indoc::{formatdoc, indoc};
use serde_json::json;
use xtask::sandbox::{Page, Website};

use super::pair::Pair;
use super::{postgres, postgres_provider, project};
use crate::support::Project;
use crate::support::hcl::{config_map, moved, password};
use crate::support::plugins::{rest_api, thing};
use crate::support::store::stored_text;

#[test]
fn postgresql_over_protocol_5() {
    let pair = Pair::new(|project| {
        project.use_mirrors(&["postgres"]);
        project.write("providers.tf", &postgres_provider());
    });
    let role = |limit: u8| {
        formatdoc! {r#"
            resource "postgresql_role" "app" {{
              name             = "TEST_NAME"
              login            = true
              password         = "first-secret"
              connection_limit = {limit}
            }}
            output "limit" {{ value = postgresql_role.app.connection_limit }}
        "#}
    };
    let database = |encoding: &str| {
        formatdoc! {r#"
            resource "postgresql_database" "app" {{
              name     = "TEST_NAME"
              owner    = postgresql_role.app.name
              encoding = "{encoding}"
            }}
            data "postgresql_schemas" "app" {{ database = postgresql_database.app.id }}
            output "schemas" {{ value = data.postgresql_schemas.app.schemas }}
        "#}
    };
    let (read, first) = ("data.postgresql_schemas.app read", [&*role(5), &database("UTF8")]);
    pair.apply(&first, &[read, "postgresql_database.app create", "postgresql_role.app create"]);
    assert!(postgres().accepts(pair.ours.name(), "first-secret"));
    pair.apply(&first, &[]);

    pair.meddle(|name| drop(postgres().query(&format!("alter role {name:?} nologin")).unwrap()));
    pair.apply(&first, &["postgresql_role.app update"]);
    let replaced = "postgresql_database.app delete,create";
    pair.apply(&[&role(7), &database("LATIN1")], &[read, replaced, "postgresql_role.app update"]);
    pair.apply(&[&role(7)], &["postgresql_database.app delete"]);
    pair.meddle(|name| drop(postgres().query(&format!("drop role {name:?}")).unwrap()));
    pair.apply(&[&role(7)], &["postgresql_role.app create"]);
    pair.destroy(&["postgresql_role.app delete"]);
    let left = format!("select 1 from pg_roles where rolname = '{}'", pair.ours.name());
    assert_eq!(postgres().query(&left).unwrap(), "");
}

#[test]
fn restapi_over_protocol_6() {
    let (pair, api) = (Pair::new(Project::use_rest_api), rest_api());
    let both = [&*thing("a", "a", "size = 1", ""), &thing("b", "b", "", "")];
    pair.apply(&both, &["restapi_object.a create", "restapi_object.b create"]);
    pair.apply(&both, &[]);

    pair.meddle(|name| api.set(name, "a", json!({"id": "a", "size": 9})));
    pair.apply(&both, &["restapi_object.a update"]);
    let ignoring = thing("a", "a", "size = 2", "lifecycle { ignore_changes = [data] }");
    pair.apply(&[&ignoring, &thing("b", "c", "", "")], &["restapi_object.b delete,create"]);
    let renamed = thing("z", "a", "size = 2", "") + &moved("restapi_object.a", "restapi_object.z");
    pair.apply(&[&renamed], &["restapi_object.b delete", "restapi_object.z update"]);
    assert_eq!(api.objects(pair.ours.name())["a"].0["size"], 2);
    pair.destroy(&["restapi_object.z delete"]);
    assert!(api.objects(pair.ours.name()).is_empty());
}

#[test]
fn what_depends_on_a_replaced_resource_goes_and_comes_in_terraforms_order() {
    let (pair, api) = (Pair::new(Project::use_rest_api), rest_api());
    let family = |id: &str, child: &str, more: &str| {
        let more = format!("depends_on = [restapi_object.parent]\n{more}");
        thing("parent", id, "", "") + &thing("child", child, &format!("parent = {id:?}"), &more)
    };
    let [child, parent] =
        ["child", "parent"].map(|it| move |actions| format!("restapi_object.{it} {actions}"));
    pair.apply(&[&family("p1", "c1", "")], &[&child("create"), &parent("create")]);
    let replaced = "delete,create";
    pair.apply(&[&family("p2", "c2", "")], &[&child(replaced), &parent(replaced)]);
    // It holds for the parent too.
    let (first, deposed) = ("lifecycle { create_before_destroy = true }", "create,delete");
    pair.apply(&[&family("p3", "c3", first)], &[&child(deposed), &parent(deposed)]);
    pair.apply(&[&family("p3", "c3", "")], &[]);
    pair.apply(&[&thing("parent", "p4", "", "")], &[&child("delete"), &parent(replaced)]);
    assert_eq!(api.log(pair.ours.name()), api.log(pair.theirs.name()));
    pair.ours.assert_settled();
}

#[test]
fn http_is_read_and_functions_are_called() {
    let website = Website::start().unwrap();
    website.serve("/version", Page::json(&json!({"tag": "1.2"})).with("etag", "seven"));
    let pair = Pair::new(|project| project.use_mirrors(&["postgres"]));
    let blocks = formatdoc! {r#"
        terraform {{
          required_providers {{
            time = {{ source = "hashicorp/time" }}
          }}
        }}
        data "http" "version" {{
          url = "http://{}/version"
          retry {{ attempts = 1 }}
        }}
        output "tag" {{ value = jsondecode(data.http.version.response_body).tag }}
        output "etag" {{ value = data.http.version.response_headers.Etag }}
        output "status" {{ value = data.http.version.status_code }}
        output "time" {{ value = provider::time::rfc3339_parse("2030-01-02T03:04:05Z") }}
        output "fallback" {{ value = try(provider::time::rfc3339_parse("soon").year, 0) }}
    "#, website.plain_host};
    pair.apply(&[&blocks], &[]);
    website.serve("/version", Page::json(&json!({"tag": "1.3"})).with("etag", "eight"));
    pair.apply(&[&blocks], &[]);
    assert_eq!(pair.hullform(&["output", "--raw", "tag"]).stdout, "1.3");
}

#[test]
fn an_ephemeral_value_reaches_a_write_only_argument_and_is_stored_nowhere() {
    let project = project();
    let blocks = |version: u8| {
        formatdoc! {r#"
            ephemeral "random_bytes" "salt" {{ length = 8 }}
            resource "postgresql_role" "app" {{
              name                = "TEST_NAME"
              login               = true
              password_wo         = "marker-{version}-${{length(ephemeral.random_bytes.salt.hex)}}"
              password_wo_version = {version}
            }}
        "#}
    };
    for version in [1, 2] {
        project.converge(&[&postgres_provider(), &blocks(version)]).lacks("marker");
        assert!(postgres().accepts(project.name(), &format!("marker-{version}-16")));
    }
    let secrets = project.stack_secrets("TEST_NAME");
    let stored: String = secrets.iter().map(|it| stored_text(&it["data"])).collect();
    assert!(stored.contains("password_wo_version") && !stored.contains("marker"), "{stored}");
}

#[test]
fn a_provider_is_configured_from_what_the_same_run_makes_and_its_resources_go_first() {
    let project = project();
    let blocks = formatdoc! {r#"
        resource "postgresql_role" "admin" {{
          name      = "TEST_NAME"
          login     = true
          superuser = true
          password  = random_password.admin.result
        }}
        provider "postgresql" {{
          alias    = "admin"
          host     = kubernetes_config_map_v1.server.data.key
          port     = {}
          username = postgresql_role.admin.name
          password = random_password.admin.result
          sslmode  = "disable"
        }}
        resource "postgresql_database" "app" {{
          provider = postgresql.admin
          name     = "TEST_NAME"
        }}
    "#, postgres().port};
    let server = config_map("server", "\"127.0.0.1\"");
    let all = [&*postgres_provider(), &server, &password("admin", ""), &blocks];
    project.converge(&all).mentions("checked during the apply, when its provider is ready");
    let owner = "select datdba::regrole from pg_database where datname = 'TEST_NAME'";
    let owner = postgres().query(&owner.replace("TEST_NAME", project.name())).unwrap();
    assert_eq!(owner.trim(), format!("{:?}", project.name()));
    project
        .run(&["state", "show", "postgresql_role.admin"])
        .success()
        .mentions("password: (sensitive value)");

    let destroyed = project.destroy().success();
    let destroyed = destroyed.in_order(&["database.app: deleted", "server: deleting"]);
    destroyed.in_order(&[
        "database.app: deleted",
        "role.admin: deleted",
        "password.admin: deleted",
    ]);
}

#[test]
fn validate_points_at_the_argument() {
    let project = Project::offline();
    project.use_mirrors(&["postgres"]);
    project.configure(&[indoc! {r#"
        provider "postgresql" { hots = "db" }
        resource "postgresql_role" "app" {
          name             = "app"
          connection_limit = -7
        }
        resource "postgresql_database" "app" { ownr = "app" }
        resource "postgresql_rol" "app" {}
        data "http" "page" {
          url    = "http://127.0.0.1:1"
          method = "FETCH"
        }
    "#}]);
    insta::assert_snapshot!(project.run(&["validate"]).failure());
}
