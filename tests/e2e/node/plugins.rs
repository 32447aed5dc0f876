//! A plugin that configures a server which the same run starts.

use indoc::formatdoc;

use super::*;
use crate::support::hcl::{password, resource};

/// A REST server for one object, which starts late and wants the password in `$PASSWORD`.
const SERVER: &str = r#"
mkdir -p /tmp/www/cgi-bin; echo "/cgi-bin:admin:$PASSWORD" > /tmp/conf; echo up > /tmp/www/up
cat > /tmp/www/cgi-bin/things <<'END'
#!/bin/sh
case $QUERY_STRING in
  delete) rm /tmp/thing; printf 'Content-Type: application/json\n\n{}'; exit ;;
  create) head -c $CONTENT_LENGTH > /tmp/thing ;;
esac
printf 'Content-Type: application/json\n\n'; cat /tmp/thing
END
chmod +x /tmp/www/cgi-bin/things; sleep 3; httpd -p 8080 -h /tmp/www -c /tmp/conf
"#;

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_server_is_started_and_configured_in_one_apply() {
    let project = project();
    project.use_mirrors(&["postgres"]);
    let variable = "env {\n name = \"PASSWORD\"\n value = random_password.admin.result\n}";
    let server = running("deployment_v1", "web", &format!("{SERVER}{IDLE}"));
    let spec =
        "spec {\n type = \"NodePort\"\n selector = { app = \"web\" }\n port { port = 8080 }\n}";
    let query = "--output=jsonpath={.items[0].status.addresses[?(@.type=='InternalIP')].address}";
    let node = project.kubectl(&["get", "nodes", query]).stdout;
    let client = formatdoc! {r#"
        provider "restapi" {{
          uri      = "http://{node}:${{kubernetes_service_v1.web.spec[0].port[0].node_port}}/cgi-bin"
          username = "admin"
          password = kubernetes_deployment_v1.web.spec[0].template[0].spec[0].container[0].env[0].value
        }}
        resource "restapi_object" "user" {{
          path           = "/things"
          create_path    = "/things?create"
          destroy_path   = "/things?delete"
          destroy_method = "POST"
          data           = jsonencode({{ id = "ada" }})
        }}
    "#};
    project.converge(&[
        &password("admin", "special = false"),
        &server.with("container", variable).with("container", &probe("readiness", "/up")),
        &resource("service_v1", "web", spec),
        &client,
    ]);
    project.by_hand("exec deployment/web -- cat /tmp/thing").mentions("ada");
    project.destroy().success().in_order(&["user: deleted", "deployment_v1.web: deleting"]);
}
