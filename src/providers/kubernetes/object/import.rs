//! The ways in which an `import` block names an object.

use foldhash::HashMap;

use crate::object::{GroupKind, Json, JsonExt, ObjectId};

/// Whether an import's `id`, or its `identity`, names the object.
pub fn names(import: &Json, id: &ObjectId) -> bool {
    let is_named = |namespace: Option<&str>, name: &str| {
        let namespace = namespace.filter(|it| !it.is_empty()).unwrap_or("default");
        name == id.name && id.namespace.as_deref().is_none_or(|own| own == namespace)
    };
    let is_of_kind = |api_version: &str, kind: &str| GroupKind::new(api_version, kind) == id.kind;
    let Some(text) = import.as_str() else {
        let kind = import["api_version"].as_str().zip(import["kind"].as_str());
        return is_named(import["namespace"].as_str(), import["name"].text())
            && kind.is_none_or(|(api_version, kind)| is_of_kind(api_version, kind));
    };
    let fields: HashMap<_, _> = text.split(',').filter_map(|it| it.split_once('=')).collect();
    let field = |name| fields.get(name).copied().unwrap_or_default();
    match text.split("//").collect::<Vec<_>>()[..] {
        // `kubernetes_manifest`
        _ if fields.contains_key("apiVersion") => {
            is_of_kind(field("apiVersion"), field("kind"))
                && is_named(Some(field("namespace")), field("name"))
        }
        // `kubectl_manifest`
        [api_version, kind, name, ref namespace @ ..] => {
            is_of_kind(api_version, kind) && is_named(namespace.first().copied(), name)
        }
        _ => match text.split_once('/') {
            Some((namespace, name)) => id.namespace.is_some() && is_named(Some(namespace), name),
            None => is_named(None, text),
        },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_providers_form_names_one_object() {
        let web = ObjectId::new("Deployment.apps", Some("shop"), "web");
        let identity = |kind| json!({"api_version": "apps/v1", "kind": kind, "namespace": "shop", "name": "web"});
        for (import, is_it) in [
            (json!("shop/web"), true),
            (json!("apiVersion=apps/v1,kind=Deployment,namespace=shop,name=web"), true),
            (json!("apps/v1//Deployment//web//shop"), true),
            (identity("Deployment"), true),
            (json!("web"), false),
            (json!("other/web"), false),
            (json!("apiVersion=v1,kind=Service,namespace=shop,name=web"), false),
            (json!("apps/v1//Deployment//web"), false),
            (identity("DaemonSet"), false),
        ] {
            assert_eq!(names(&import, &web), is_it, "{import}");
        }
        let shop = ObjectId::of_namespace("shop");
        assert!(names(&json!("shop"), &shop) && !names(&json!("default/shop"), &shop));
    }
}
