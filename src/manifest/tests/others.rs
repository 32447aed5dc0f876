//! Data sources, patches and requests, beyond what is recorded.

use insta::assert_snapshot;

use super::*;
use crate::manifest::query::Selection;

fn built<T>(
    new: fn(&str, &Block) -> Result<T, Diagnostics>,
    type_name: &str,
    body: &str,
) -> Result<T, String> {
    let Declared { type_name, block, .. } = declare(type_name, body);
    new(&type_name, &block).map_err(|errors| show(&errors))
}

fn query(type_name: &str, body: &str) -> Query {
    built(Query::new, type_name, body).unwrap()
}

fn patch(type_name: &str, body: &str) -> Patch {
    built(Patch::new, type_name, &format!("metadata {{ name = \"x\" }}\n{body}")).unwrap()
}

fn of_kind(api_version: &str, kind: &str, rest: &str) -> String {
    format!("api_version = \"{api_version}\"\nkind = \"{kind}\"\n{rest}")
}

#[test]
fn a_list_has_its_selectors_and_a_namespace_if_the_kind_does() {
    let selection = |type_name, body: &str| match query(type_name, body).fetch {
        Fetch::List(selection) => selection,
        other => panic!("{other:?}"),
    };
    let pods = selection(
        "resources",
        &of_kind("v1", "Pod", "label_selector = \"a\"\nfield_selector = \"b=c\"\nlimit = 2"),
    );
    let expected = Selection {
        api_version: "v1".into(),
        kind: "Pod".into(),
        namespace: Some("default".into()),
        label_selector: Some("a".into()),
        field_selector: Some("b=c".into()),
        limit: Some(2),
    };
    assert_eq!(pods, expected);
    assert_eq!(selection("resources", &of_kind("v1", "Node", "namespace = \"a\"")).namespace, None);
    assert_eq!(selection("resources", &of_kind("example.com/v1", "Pod", "")).namespace, None);
    let nodes = selection("nodes", "metadata { labels = { a = 1, b = \"\" } }");
    assert_eq!((&*nodes.kind, nodes.label_selector.as_deref()), ("Node", Some("a=1,b=")));
}

#[test]
fn a_data_source_with_an_unknown_input_waits() {
    let later = [
        ("secret", "metadata { name = var.later }".into()),
        ("secret", "metadata {\nname = \"a\"\nnamespace = var.later\n}".into()),
        ("secret", "metadata { name = \"a\" }\nbinary_data = var.later".into()),
        ("nodes", "metadata { labels = { a = var.later } }".into()),
        ("resources", of_kind("v1", "Pod", "label_selector = var.later")),
        ("resource", "api_version = \"v1\"\nkind = var.later\nmetadata { name = \"a\" }".into()),
    ];
    for (type_name, body) in later {
        assert_eq!(query(type_name, &body).fetch, Fetch::NotKnownYet, "{body}");
    }
    let pending = query("secret", "metadata { name = \"a\" }").read_back(Answer::Pending);
    assert_eq!(at(&pending, "metadata[0].name"), "a".into());
    for later in ["data", "type", "metadata[0].labels", "metadata[0].uid"] {
        assert!(at(&pending, later).is_unknown(), "{later}");
    }
    assert!(at(&query("server_version", "").read_back(Answer::Pending), "minor").is_unknown());
    assert!(
        at(&query("resources", &of_kind("v1", "Pod", "")).read_back(Answer::Pending), "objects")
            .is_unknown()
    );
}

#[test]
fn a_secret_that_is_read_is_sensitive_and_our_label_is_not_seen() {
    let live = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": { "name": "a", "labels": { "applyset.kubernetes.io/part-of": "x" } },
        "data": { "a": "Yg==" },
    });
    let typed = query("secret", "metadata { name = \"a\" }");
    for answer in [Answer::Pending, Answer::Missing, Answer::One(&live)] {
        assert!(at(&typed.read_back(answer), "data").is_sensitive());
    }
    assert_eq!(at(&typed.read_back(Answer::One(&live)), "metadata[0].labels").to_json(), json!({}));
    let untyped = query("resource", &of_kind("v1", "Secret", "metadata { name = \"a\" }"));
    assert!(at(&untyped.read_back(Answer::One(&live)), "object.data.a").is_sensitive());
    assert!(at(&untyped.read_back(Answer::Missing), "object").is_null());
}

#[test]
fn listed_objects_say_their_kind_and_a_version_keeps_its_suffix() {
    let items = [json!({ "metadata": { "name": "a" } })];
    let pods = query("resources", &of_kind("v1", "Pod", "")).read_back(Answer::Many(&items));
    assert_eq!(at(&pods, "objects[0].kind"), "Pod".into());
    assert!(at(&pods, "objects[0].spec").is_null());
    let version = json!({ "gitVersion": "v1.31.2-eks-7f9249a", "minor": "31+" });
    let read = query("server_version", "").read_back(Answer::One(&version));
    assert_eq!(
        [at(&read, "version"), at(&read, "minor")],
        ["1.31.2-eks-7f9249a".into(), "31+".into()]
    );
}

#[test]
fn the_old_ingress_data_source_reads_a_new_ingress() {
    let backend = json!({ "service": { "name": "web", "port": { "number": 80 } } });
    let live = json!({ "metadata": { "name": "a" }, "spec": { "defaultBackend": backend } });
    let read = query("ingress", "metadata { name = \"a\" }").read_back(Answer::One(&live));
    assert_eq!(at(&read, "spec[0].backend[0].service_port"), "80".into());
}

#[test]
fn the_place_of_a_variable_depends_on_the_kind() {
    let env = "container = \"app\"\nenv {\nname = \"A\"\nvalue = sensitive(\"b\")\n}\nenv {\nname = \"B\"\nvalue = var.later\n}";
    let kinds = [
        ("v1", "Pod", "spec"),
        ("apps/v1", "StatefulSet", "spec.template.spec"),
        ("batch/v1", "CronJob", "spec.jobTemplate.spec.template.spec"),
    ];
    for (api_version, kind, pod) in kinds {
        let patch = patch("env", &of_kind(api_version, kind, env));
        assert_eq!(texts(&patch.sensitive), [format!("{pod}.containers[0].env[0].value")]);
        assert_eq!(texts(&patch.unknown), [format!("{pod}.containers[0].env[1].value")]);
    }
}

#[test]
fn a_patch_holds_only_what_is_written() {
    let data =
        patch("config_map_v1_data", "data = { a = 1 }\nforce = true\nfield_manager = \"mine\"");
    let metadata = json!({ "name": "x", "namespace": "default" });
    assert_eq!(
        data.body,
        json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": { "a": "1" } })
    );
    assert_eq!(
        (data.force, data.field_manager.as_deref(), data.awaits_target),
        (true, Some("mine"), false)
    );

    let custom = patch("labels", &of_kind("example.com/v1", "Thing", "labels = { a = \"b\" }"));
    assert_eq!(custom.body["metadata"], json!({ "name": "x", "labels": { "a": "b" } }));
    assert_eq!(
        (custom.target.unwrap().namespace, custom.force, custom.field_manager),
        (None, false, None)
    );

    let later = patch("labels", "api_version = \"v1\"\nkind = var.later\nlabels = { a = \"b\" }");
    assert!(later.target.is_none() && at(&later.read_back(Observed::Absent), "id").is_unknown());
}

#[test]
fn taints_join_the_live_ones() {
    let taint = |key, value| json!({ "key": key, "value": value, "effect": "NoExecute" });
    let written =
        |key| format!("taint {{\nkey = \"{key}\"\nvalue = \"new\"\neffect = \"NoExecute\"\n}}\n");
    let patch = patch("node_taint", &["a", "b", "c"].map(written).concat());
    let mut stamped = taint("b", "new");
    stamped["timeAdded"] = json!("2000-01-01T00:00:00Z");
    let node = json!({ "spec": { "taints": [taint("a", "old"), taint("other", "old"), stamped] } });

    let merged = patch.body_for(&node);
    assert_eq!(
        merged["spec"]["taints"],
        json!([taint("a", "new"), taint("other", "old"), stamped, taint("c", "new")])
    );
    assert_eq!(merge_taints(&merged, &patch.taints, &[]), json!([taint("other", "old")]));
}

const SIGNING: &str = r#"metadata { name = "ada" }
    spec {
      request     = "PEM"
      signer_name = "example.com/signer"
    }"#;

#[test]
fn a_signing_request_gives_its_certificate() {
    let signed = json!({ "metadata": { "name": "ada" }, "status": { "certificate": "Q0VSVA==" } });
    let resource = built(Request::new, "certificate_signing_request_v1", SIGNING).unwrap();
    let ephemeral = built(Request::ephemeral, "certificate_signing_request_v1", SIGNING).unwrap();
    for request in [&resource, &ephemeral] {
        assert_eq!(request.asks_for, Credential::Certificate { auto_approve: true });
        assert_eq!(
            request.body["spec"],
            json!({ "request": "UEVN", "signerName": "example.com/signer" })
        );
        assert!(at(&request.read_back(None), "certificate").is_unknown());
        assert_eq!(at(&request.read_back(Some(&signed)), "certificate"), "CERT".into());
    }
    assert_eq!(at(&resource.read_back(Some(&signed)), "id"), "ada".into());
    assert!(at(&ephemeral.read_back(None), "spec.expiration_seconds").is_null());

    let old = built(
        Request::new,
        "certificate_signing_request",
        &format!("{SIGNING}\nauto_approve = false"),
    )
    .unwrap();
    assert_eq!(old.asks_for, Credential::Certificate { auto_approve: false });
    assert_eq!(old.body["apiVersion"], "certificates.k8s.io/v1");
    assert_eq!(old.body["spec"]["usages"], json!(["digital signature", "key encipherment"]));
}

#[test]
fn an_ephemeral_token_has_objects_for_blocks() {
    let body = "metadata {\nname = \"a\"\nnamespace = \"b\"\n}";
    let request = built(Request::ephemeral, "token_request_v1", body).unwrap();
    assert_eq!(request.asks_for, Credential::Token);
    let mut answer = request.body.clone();
    answer["spec"] = json!({ "expirationSeconds": 3600 });
    answer["status"] = json!({ "token": "T", "expirationTimestamp": "2000-01-01T00:00:00Z" });
    let read = request.read_back(Some(&answer));
    let metadata = json!({ "name": "a", "namespace": "b" });
    assert_eq!(
        read.to_json(),
        json!({
            "expiration_timestamp": "2000-01-01T00:00:00Z",
            "metadata": metadata,
            "spec": null,
            "token": "T",
        })
    );
    assert!(at(&read, "token").is_sensitive());
}

#[test]
fn faults() {
    let name = "metadata { name = \"a\" }";
    let env = |rest| {
        format!("{name}\n{}\nenv {{ name = \"A\" }}\n{rest}", of_kind("apps/v1", "Deployment", ""))
    };
    let all = [
        built(Query::new, "secrets", name).unwrap_err(),
        built(Query::new, "secret", "metadata { name = \"\" }\ndata = {}\nstring_data = {}")
            .unwrap_err(),
        built(Query::new, "resources", &of_kind("v1", "", "limit = -1")).unwrap_err(),
        built(Patch::new, "annotations", &of_kind("v1", "Pod", name)).unwrap_err(),
        built(Patch::new, "env", &env("")).unwrap_err(),
        built(Patch::new, "env", &env("container = \"a\"\ninit_container = \"b\"")).unwrap_err(),
        built(Patch::new, "default_service_account", name).unwrap_err(),
        built(
            Request::new,
            "certificate_signing_request",
            &format!("{name}\nspec {{ request = \"PEM\" }}"),
        )
        .unwrap_err(),
        built(Request::ephemeral, "certificate_signing_request_v1", "").unwrap_err(),
    ];
    assert_snapshot!(all.join("\n"));
}
