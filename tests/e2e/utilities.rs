//! Generated values, and the data sources that need no cluster.

use std::path::Path;

use base64::prelude::*;
use indoc::{formatdoc, indoc};
use insta::assert_snapshot;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::hcl::{config_map, resource};
use crate::support::{Project, sandbox};

const ADOPT: &[&str] = &["apply", "--auto-approve", "--adopt"];

fn output(project: &Project, name: &str) -> Value {
    project.run(&["output", "--json", name]).success().json()
}

fn password(more: &str) -> String {
    let login = resource("secret_v1", "login", "data = { password = random_password.this.result }");
    format!("resource \"random_password\" \"this\" {{\n  length = 12\n  {more}\n}}\n{login}")
}

fn terraforms_outputs(project: &Project) -> Value {
    project.read("terraform.tfstate").parse::<Value>().unwrap()["outputs"]["all"]["value"].take()
}

#[test]
fn new_values_have_the_form_of_terraforms_and_stay() {
    let project = Project::new();
    project.copy("utilities", "");
    let theirs = terraforms_outputs(&project);
    std::fs::remove_file(project.directory().join("terraform.tfstate")).unwrap();
    project.apply().success();
    let ours = output(&project, "all");
    let forms = [
        ("password", r#"^"[A-Za-z#]{24}"$"#),
        ("password", "#.*#.*#"),
        ("strings", r#"^\["[a-z0-9]{8}","[a-z0-9]{8}"]$"#),
        ("id", r#"^\["p-[0-9a-f]{8}","p-[\w-]{6}","p-\d+"]$"#),
        ("integer", "^[5-9]$"),
        ("uuid", r#"^"[0-9a-f-]{36}"$"#),
        ("pet", r#"^"my(-[a-z]+){3}"$"#),
        ("bytes", r#"^\["[0-9a-f]{12}","[\w+/]{8}"]$"#),
        ("null", r#"^"\d+"$"#),
        ("times", r#"^\["[\d-]{10}T[\d:]{8}Z",\d{10},"[\d-]{10}T[\d:]{8}Z"]$"#),
        ("data", r#"^\{"sizes":\[1,2]}$"#),
        ("fingerprint", r#"^"SHA256:[\w+/]{43}"$"#),
    ];
    for ((name, form), values) in itertools::iproduct!(forms, [&theirs, &ours]) {
        assert!(
            Regex::new(form).unwrap().is_match(&values[name].to_string()),
            "{name}: {}",
            values[name]
        );
    }
    assert_ne!(ours["password"], theirs["password"]);
    project.assert_settled();
    project.destroy().success().mentions("14 destroyed");
}

#[test]
fn values_are_taken_from_terraforms_state() {
    let project = Project::new();
    project.copy("utilities", "");
    let (theirs, state) = (terraforms_outputs(&project), project.read("terraform.tfstate"));
    project.apply().success().mentions("14 adopted, 0 added, 0 changed, 0 destroyed");
    assert_eq!((output(&project, "all"), project.read("terraform.tfstate")), (theirs, state));
    std::fs::remove_file(project.directory().join("terraform.tfstate")).unwrap();
    project.assert_settled();
}

#[test]
fn a_take_over_never_rotates_a_password_unasked() {
    let project = Project::with_namespace();
    project.by_hand("create secret generic login --from-literal=password=from-the-old");
    project.configure(&[&password("")]);
    assert_snapshot!(project.run(ADOPT).failure().messages());

    let attributes =
        json!({"length": "12", "result": "from-the-old", "special": "true", "keepers.%": "0"});
    let state = json!({
        "version": 3,
        "modules": [{"path": ["root"], "resources": {"random_password.this": {"primary": {"attributes": attributes}}}}],
    });
    project.write("old.tfstate", &state.to_string());
    project
        .run(&[ADOPT, &["--from-state=old.tfstate"]].concat())
        .success()
        .mentions("2 adopted")
        .lacks("from-the-old");
    assert_eq!(project.live("secret", "login")["data"]["password"], "ZnJvbS10aGUtb2xk");
}

#[test]
fn a_state_that_cannot_be_read_is_refused_with_the_cause() {
    let project = Project::with_namespace();
    project.configure(&[&password("")]);
    for (text, cause) in [
        ("", "it is empty"),
        ("{\n\"version\": 4,\n}", "invalid JSON, trailing comma at line 3"),
        ("{\"format_version\": \"1.0\"}", "it has no `version`"),
    ] {
        project.write("old.tfstate", text);
        project.run(&["plan", "--from-state=old.tfstate"]).failure().mentions(cause);
    }
    // Terraform leaves this behind when it moves a state to a backend.
    project.write("terraform.tfstate", "");
    project.plan().success().mentions("2 to add");
}

#[test]
fn a_value_moves_with_its_block_and_changes_with_its_keepers() {
    let project = Project::with_namespace();
    let live = || project.existing("secret", "login")["data"]["password"].take();
    project.converge(&[&password("keepers = { round = 1 }")]);
    let first = live();
    let renamed = |more| {
        password(more).replace("\"this\"", "\"db\"").replace(".this", ".db")
            + "moved {\n from = random_password.this\n to = random_password.db\n}"
    };
    project.converge(&[&renamed("keepers = { round = 1 }")]).mentions("No changes.");
    project.converge(&[&renamed(
        "special = false\nlifecycle { ignore_changes = [keepers, special] }",
    )]);
    assert_eq!(live(), first);
    project.configure(&[&renamed("keepers = { round = 2 }\nlifecycle { prevent_destroy = true }")]);
    project.apply().failure().mentions("prevent_destroy");
    project.converge(&[&renamed("keepers = { round = 2 }")]).mentions("forced by keepers");
    assert_ne!(live(), first);

    project.lose_state_secrets("default");
    project.apply().failure().mentions("is lost").mentions("--replace 'random_password.db'");
    project.run(&["apply", "--auto-approve", "--replace=random_password.db"]).success();
}

#[test]
fn openssl_accepts_the_keys_and_certificates() {
    let project = Project::new();
    project.configure(&[indoc! {r#"
        locals { kinds = toset(["RSA-P224", "ED25519-P224", "ECDSA-P224", "ECDSA-P256", "ECDSA-P384", "ECDSA-P521"]) }
        resource "tls_private_key" "this" {
          for_each    = local.kinds
          algorithm   = split("-", each.key)[0]
          ecdsa_curve = split("-", each.key)[1]
        }
        resource "tls_self_signed_cert" "this" {
          for_each              = local.kinds
          private_key_pem       = tls_private_key.this[each.key].private_key_pem
          validity_period_hours = 48
          is_ca_certificate     = true
          allowed_uses          = ["cert_signing"]
          subject { common_name = "Autorité" }
        }
        resource "tls_cert_request" "this" {
          for_each        = local.kinds
          private_key_pem = tls_private_key.this[each.key].private_key_pem_pkcs8
          dns_names       = ["*.shop.example"]
          ip_addresses    = ["192.0.2.1"]
          subject {
            common_name  = "web"
            organization = "Shop"
          }
        }
        resource "tls_locally_signed_cert" "this" {
          for_each              = local.kinds
          cert_request_pem      = tls_cert_request.this[each.key].cert_request_pem
          ca_private_key_pem    = tls_private_key.this[each.key].private_key_pem
          ca_cert_pem           = tls_self_signed_cert.this[each.key].cert_pem
          validity_period_hours = 2
          early_renewal_hours   = var.early
          allowed_uses          = ["digital_signature", "server_auth"]
        }
        variable "early" { default = 1 }
        resource "local_file" "this" {
          for_each = merge([for kind in local.kinds : {
            "${kind}/key"     = tls_private_key.this[kind].private_key_pem
            "${kind}/ca"      = tls_self_signed_cert.this[kind].cert_pem
            "${kind}/request" = tls_cert_request.this[kind].cert_request_pem
            "${kind}/leaf"    = tls_locally_signed_cert.this[kind].cert_pem
          }]...)
          filename = each.key
          content  = each.value
        }
    "#}]);
    project.apply().success().lacks("PRIVATE KEY");
    project.assert_settled();
    for kind in ["RSA-P224", "ED25519-P224", "ECDSA-P224", "ECDSA-P256", "ECDSA-P384", "ECDSA-P521"]
    {
        let openssl = |line: &str| {
            project
                .invocation(
                    Path::new("openssl"),
                    &line.replace('@', kind).split(' ').collect::<Vec<_>>(),
                )
                .run()
                .success()
        };
        openssl("req -in @/request -verify -noout").mentions("OK");
        // The API server checks a request's signature, and Go knows fewer algorithms than openssl.
        let request = BASE64_STANDARD.encode(project.read(&format!("{kind}/request")));
        let request = json!({
            "apiVersion": "certificates.k8s.io/v1",
            "kind": "CertificateSigningRequest",
            "metadata": {"name": "TEST_NAME"},
            "spec": {"signerName": "example.com/any", "usages": ["client auth"], "request": request},
        });
        project.send("create --dry-run=server", &request.to_string());
        for name in ["-verify_hostname a.shop.example", "-verify_ip 192.0.2.1"] {
            openssl(&format!("verify -check_ss_sig -CAfile @/ca -purpose sslserver {name} @/leaf"));
        }
        openssl("x509 -in @/leaf -noout -subject -nameopt compat -checkend 7000")
            .mentions("/O=Shop/CN=web");
        assert_eq!(
            openssl("x509 -in @/leaf -noout -pubkey").stdout,
            openssl("pkey -in @/key -pubout").stdout
        );
    }
    project.run(&["plan", "--var=early=2"]).success().mentions("forced by its expiry");
    project.destroy().success();
    assert!(!project.has_file("RSA-P224/key"));
}

#[test]
fn a_local_file_is_written_again_and_read_after_that() {
    let project = Project::with_namespace();
    let blocks = indoc! {r#"
        resource "local_file" "a" {
          filename        = "out/a"
          content         = "a"
          file_permission = "0600"
        }
        data "local_file" "a" { filename = local_file.a.filename }
    "#};
    project.converge(&[
        blocks,
        &config_map("a", "\"${data.local_file.a.content} ${local_file.a.id}\""),
    ]);
    assert_eq!(
        project.live("configmap", "a")["data"]["key"],
        "a 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"
    );
    project.write("out/a", "edited");
    project.apply().success().mentions("a file that differs");
    assert_eq!(project.read("out/a"), "a");
}

#[test]
fn a_provider_can_be_made_from_local_data() {
    let project = Project::with_namespace();
    project.copy("utilities", "other");
    std::fs::remove_file(project.directory().join("other/main.tf")).unwrap();
    project.script("echo", "echo ran >> log; cat");
    let data = formatdoc! {r#"
        data "external" "cluster" {{
          program = ["./echo"]
          query   = {{ path = {:?} }}
        }}
        provider "kubernetes" {{ config_path = data.external.cluster.result.path }}
        data "terraform_remote_state" "other" {{
          backend = "local"
          config  = {{ path = "other/terraform.tfstate" }}
        }}
        data "template_file" "text" {{
          template = "size $${{size + 1}}"
          vars     = {{ size = data.terraform_remote_state.other.outputs.all.data.sizes[1] }}
        }}
        resource "random_pet" "this" {{}}
    "#, sandbox().kubeconfig()};
    project.configure(&[&data, &config_map("a", "data.template_file.text.rendered")]);
    project
        .command(&["apply", "--auto-approve"])
        .env("KUBECONFIG", "/nowhere")
        .run()
        .success()
        .lacks("size 3");
    assert_eq!(
        (project.live("configmap", "a")["data"]["key"].take(), project.read("log")),
        (json!("size 3"), "ran\n".to_owned())
    );
    project.destroy().success().mentions("2 destroyed");

    project.script("echo", "echo no such cluster >&2; exit 1");
    project.plan().failure().mentions("no such cluster").mentions("main.tf:2");
}
