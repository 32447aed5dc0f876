//! `state pull`: the stack as a Terraform state of version 4.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;
use itertools::Itertools;
use serde_json::json;

use super::open_stack::{OpenStack, subject};
use super::plan::Declared;
use crate::config::{Address, ProviderAddress, StateLocation};
use crate::diagnostic::Diagnostic;
use crate::object::Json;
use crate::plan::{Action, ResourceId};
use crate::provider::Exported;
use crate::schema::schema_version;
use crate::value::{Data, Value};

/// Builds the `resources` of a state.
#[derive(Default)]
pub struct Export {
    /// By module and block.
    resources: BTreeMap<(Address, String), Json>,
    /// The members that have been dealt with, by location.
    seen: HashSet<(String, ResourceId)>,
    pending: Vec<String>,
    left_out: Vec<String>,
}

impl Export {
    pub fn of(declared: &[Declared], stacks: &[Rc<OpenStack>]) -> Self {
        let mut export = Self::default();
        declared.iter().for_each(|instance| export.add_declared(instance));
        for stack in stacks {
            for (id, member) in &stack.members {
                if export.seen.contains(&(stack.key().to_owned(), id.clone())) {
                    continue;
                }
                let (address, objects) = (stack.address_of(id), member.export());
                let Some(address) = address.clone().filter(|_| !objects.is_empty()) else {
                    export.left_out.push(subject(address.as_ref(), id));
                    continue;
                };
                let name = address.resource_type().split('_').next().unwrap_or_default();
                let provider = reference(&ProviderAddress::implied(name), None);
                for (number, object) in (1_u32..).zip(objects) {
                    let deposed = matches!(id, ResourceId::Deposed(_)).then_some(number);
                    export.add(&address, &provider, object, marks(&member.value()), deposed);
                }
            }
        }
        export
    }

    fn add_declared(&mut self, declared: &Declared) {
        let Declared { address, block, change, .. } = declared;
        let Some(resource) = declared.as_instance().resource else { return };
        if change.action != Action::Keep {
            self.pending.push(address.to_string());
        }
        let Some((stack, id)) = declared.stack.as_ref().zip(change.id.clone()) else { return };
        let is_gone = change.action == Action::Create && change.live.is_none();
        let member = stack.members.get(&id).map(|member| member.export());
        self.seen.insert((stack.key().to_owned(), id));
        if is_gone || change.adoption.is_some() {
            return;
        }
        let Some(exported) = resource.export(change).or_else(|| member?.pop()) else { return };
        let is_own = block.state_location() == StateLocation::Provider;
        let provider_block = is_own.then_some(declared.provider.address.as_str());
        // Terraform compares these with the configuration's marks. It adds those of the schema itself.
        let mut sensitive = marks(&resource.value());
        sensitive.retain(|path| path[0]["value"].as_str().is_some_and(|name| block.writes(name)));
        let provider = reference(&block.provider_address, provider_block);
        self.add(address, &provider, exported, sensitive, None);
    }

    fn add(
        &mut self,
        address: &Address,
        provider: &str,
        Exported { attributes, plugin }: Exported,
        sensitive: Vec<Vec<Json>>,
        deposed: Option<u32>,
    ) {
        let ((module, block, key), ty) = (address.split(), address.resource_type());
        let of_plugin = plugin
            .as_ref()
            .and_then(|it| Some(reference(&it.source.parse().ok()?, it.provider_block.as_deref())));
        let mut instance = json!({
            "index_key": key,
            "deposed": deposed.map(|number| format!("{number:08x}")),
            "status": plugin.iter().any(|it| it.is_tainted).then_some("tainted"),
            "schema_version": plugin.as_ref().map_or(schema_version(ty), |it| it.schema_version),
            "attributes": attributes,
            "sensitive_attributes": sensitive,
            "private": plugin.map(|it| it.private).filter(|it| !it.is_empty()),
        });
        instance.as_object_mut().into_iter().for_each(|it| it.retain(|_, it| !it.is_null()));
        let resource =
            self.resources.entry((module.clone(), block.to_owned())).or_insert_with(|| {
                let mut resource = json!({
                    "mode": "managed",
                    "type": ty,
                    "name": block.rsplit('.').next(),
                    "provider": of_plugin.as_deref().unwrap_or(provider),
                    "instances": [],
                });
                if module != Address::default() {
                    resource["module"] = module.to_string().into();
                }
                resource
            });
        resource["instances"].as_array_mut().into_iter().for_each(|all| all.push(instance.take()));
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let warning = |addresses: &[String], what: &str, hint: &str| {
            let warning = Diagnostic::warning(format!("{what}: {}", addresses.iter().join(", ")));
            (!addresses.is_empty()).then(|| warning.hint(hint))
        };
        let pending = warning(
            &self.pending,
            "these differ from the files, so Terraform will plan changes too",
            "run `hullform apply` first",
        );
        let left_out = warning(
            &self.left_out,
            "these have no block, so the state lacks them",
            "run this where the files are, or `hullform apply` first to delete them",
        );
        pending.into_iter().chain(left_out)
    }

    /// The whole state, but for its `terraform_version`.
    pub fn into_state(self, home: &OpenStack) -> Json {
        let stack = home.stack.name.id().as_bytes();
        json!({
            "version": 4,
            "serial": home.record().history.next_number(),
            "lineage": uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_OID, stack).to_string(),
            "outputs": home.outputs,
            "resources": self.resources.into_values().collect::<Json>(),
        })
    }
}

/// `module.a.provider.kubernetes.b` is `module.a.provider["HOST/hashicorp/kubernetes"].b` in a state.
fn reference(source: &ProviderAddress, block: Option<&str>) -> String {
    let (module, name) = block.and_then(|it| it.rsplit_once("provider.")).unwrap_or_default();
    let alias = name.find('.').map_or("", |dot| &name[dot..]);
    // OpenTofu reads an address in Terraform's registry as one in its own, but not the other way.
    let unhosted = ProviderAddress { host: None, ..source.clone() };
    let source = if unhosted == *source { &unhosted } else { source };
    format!("{module}provider[{:?}]{alias}", source.in_terraform())
}

/// The path of each sensitive part, as steps. A set cannot hold marks, so it takes its members'.
fn marks(value: &Value) -> Vec<Vec<Json>> {
    let index = |key: Json, ty: &str| json!({"type": "index", "value": {"value": key, "type": ty}});
    let members: Vec<(Json, &Value)> = match value.data() {
        _ if !value.contains_sensitive() => return vec![],
        Data::Set(..) => return vec![vec![]],
        Data::List(_, items) | Data::Tuple(items) => {
            items.iter().enumerate().map(|(at, it)| (index(at.into(), "number"), it)).collect()
        }
        Data::Map(_, fields) => {
            fields.iter().map(|(key, it)| (index(json!(key), "string"), it)).collect()
        }
        Data::Object(fields) => {
            fields.iter().map(|(key, it)| (json!({"type": "get_attr", "value": key}), it)).collect()
        }
        _ => vec![],
    };
    let inner = members.into_iter().flat_map(|(step, member)| {
        marks(member).into_iter().map(move |rest| [vec![step.clone()], rest].concat())
    });
    value.is_sensitive().then(Vec::new).into_iter().chain(inner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_is_named_as_in_a_state() {
        let source = "registry.opentofu.org/hashicorp/aws".parse().unwrap();
        let default = r#"provider["registry.terraform.io/hashicorp/aws"]"#;
        assert_eq!(reference(&source, None), default);
        assert_eq!(reference(&source, Some("provider.aws")), default);
        assert_eq!(
            reference(&source, Some("module.m.provider.aws.b")),
            format!("module.m.{default}.b")
        );
    }
}
