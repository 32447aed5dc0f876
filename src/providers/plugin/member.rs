//! A plugin's resource that a stack holds, seen without its block.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;

use super::calls::{Calls, State};
use super::installed::Plugin;
use super::problems::Subject;
use super::shared::Shared;
use super::stored::{self, Stored};
use super::values::diff;
use crate::config::{Mode, ProviderAddress, ProviderConfig};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::Json;
use crate::plan::{Action, Change, ResourceId};
use crate::provider::{Context, DeletePermit, Exported, Member, PluginState, WritePermit};
use crate::state::{StateKey, Values};
use crate::value::Value;

pub struct PluginMember {
    pub shared: Rc<Shared>,
    pub address: String,
    /// Only deposed objects can be several.
    pub objects: Vec<Stored>,
    pub role: Role,
    /// The provider block, if the resource's own block has just named it.
    pub provider: Option<Rc<ProviderConfig>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Current,
    /// It has been replaced under `create_before_destroy`.
    Deposed,
}

impl PluginMember {
    /// The plugin and the provider block that can delete an object, as the local files have them.
    fn provider_of(
        &self,
        object: &Stored,
        context: &Context,
    ) -> Result<(Rc<Plugin>, Rc<ProviderConfig>), Diagnostic> {
        let source: ProviderAddress = object.provider.parse()?;
        let blocks = context.run.providers.borrow();
        let mut own = blocks.iter().filter(|it| it.source == source);
        let given = self.provider.clone().filter(|_| self.role == Role::Current);
        let provider = given.or_else(|| match &object.provider_block {
            Some(address) => own.find(|it| it.address == *address).cloned(),
            None if self.shared.required.borrow().contains_key(&source) => {
                let default = own.find(|it| it.is_default()).cloned();
                default.or_else(|| Some(ProviderConfig::implied(source.clone()).into()))
            }
            None => None,
        });
        let provider = provider.ok_or_else(|| self.provider_is_gone(object))?;
        Ok((self.shared.plugin(&source)?, provider))
    }

    fn provider_is_gone(&self, Stored { provider, provider_block, .. }: &Stored) -> Diagnostic {
        let (address, remedy) = match provider_block {
            Some(block) => (&self.address, format!("put the block {block} back")),
            None => (&self.address, format!("name {provider} in `required_providers`")),
        };
        Diagnostic::error(format!("cannot delete {address}: its provider is no longer configured"))
            .note("it stays in the stack")
            .hint(format!("{remedy} until the resource is deleted"))
            .hint(format!("to leave the object where it is, run `hullform state rm '{address}'`"))
    }

    async fn destroy(&self, object: &Stored, context: &Context, permit: &WritePermit) -> Outcome {
        let (plugin, provider) = self.provider_of(object, context)?;
        let subject = Subject { address: &self.address, block: None };
        let ty =
            plugin.block_type(Mode::Managed, &object.type_name).map_err(|it| subject.error(it))?;
        let client = plugin.client(&provider, context).await?.ok_or_else(|| {
            let error = format!("the settings of {} are not known", provider.address);
            subject.error(Diagnostic::error(error).hint("apply what they are made from first"))
        })?;
        let calls = Calls { plugin: &plugin, client, ty: &ty, subject, context };
        let prior = calls.refresh(calls.upgrade(object).await?).await?;
        if prior.value.is_null() {
            return Ok(permit.change_values(|values| self.remove(object, values)).await?);
        }
        let planned = match plugin.catalog.schema.capabilities.plans_destroy {
            true => calls.plan(&prior, &Value::null()).await?.state,
            false => State { value: Value::null(), ..prior.clone() },
        };
        let _turn = calls.client.turns.acquire().await;
        let _under_way = self.shared.changes.read().await;
        // After a failure the stored state stays, and the next run refreshes it.
        let (left, errors) = calls.apply(&prior.value, &planned, &Value::null()).await?;
        errors.into_result(())?;
        if !left.value.is_null() {
            return calls.fail("did not delete the object".to_owned());
        }
        Ok(permit.change_values(|values| self.remove(object, values)).await?)
    }

    fn remove(&self, object: &Stored, values: &mut Values) -> bool {
        match self.role {
            Role::Current => {
                self.shared.deleted.borrow_mut().insert(self.address.clone());
                values.remove(&self.address, StateKey::Value)
            }
            Role::Deposed => {
                stored::change_deposed(values, &self.address, |all| all.retain(|it| it != object))
            }
        }
    }
}

#[async_trait(?Send)]
impl Member for PluginMember {
    fn id(&self) -> ResourceId {
        match self.role {
            Role::Current => ResourceId::addressed(&self.address),
            Role::Deposed => ResourceId::Deposed(self.address.clone()),
        }
    }

    fn draft(&self, action: Action) -> Change {
        let source = self.objects.first().and_then(|it| it.provider.parse().ok());
        let plugin = source.map(|it: ProviderAddress| format!("{}/{}", it.namespace, it.type_name));
        Change { plugin, ..Change::removal(self.id(), action) }
    }

    async fn plan_delete(&self, context: &Context) -> Outcome<Change> {
        for object in &self.objects {
            self.provider_of(object, context)?;
        }
        let shown = match &self.objects[..] {
            [only] => only.value(),
            all => Value::tuple(all.iter().map(Stored::value)),
        };
        Ok(Change { diff: diff::between(&shown, &Value::null()), ..self.draft(Action::Delete) })
    }

    async fn delete(&self, context: &Context, _: &Change, permit: &DeletePermit) -> Outcome {
        // Whether this run has deposed an object is known only now.
        let objects = match self.role {
            Role::Current => self.objects.clone(),
            Role::Deposed => {
                stored::deposed(permit.stored(&self.address, StateKey::Deposed).as_ref())
            }
        };
        for object in &objects {
            self.destroy(object, context, permit).await?;
        }
        Ok(())
    }

    async fn forget(&self, _: &Context, permit: &WritePermit) -> Outcome {
        for object in &self.objects {
            permit.change_values(|values| self.remove(object, values)).await?;
        }
        Ok(())
    }

    fn value(&self) -> Value {
        self.objects.first().map_or_else(Value::null, Stored::value)
    }

    fn export(&self) -> Vec<Exported> {
        let exported = self.objects.iter().cloned().map(|it| Exported {
            attributes: it.attributes,
            plugin: Some(PluginState {
                source: it.provider,
                provider_block: it.provider_block,
                schema_version: it.schema_version,
                private: it.private,
                is_tainted: it.is_tainted,
            }),
        });
        exported.collect()
    }

    fn is_external(&self) -> bool {
        true
    }

    fn attributes(&self) -> Option<Json> {
        diff::between(&self.value(), &Value::null()).before.map(Arc::unwrap_or_clone)
    }
}
