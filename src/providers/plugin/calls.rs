//! The calls about one resource, with values in place of messages.

use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use tokio::time::timeout;

use super::catalog::{self, BlockType};
use super::installed::{CAPABILITIES, Client, Plugin, invalid_schema, limit};
use super::problems::{self, Subject};
use super::rpc::Method;
use super::rpc::messages::{self, Dynamic, Identity, Problem};
use super::rpc::schema_messages::{IdentitySchema, IdentitySchemas};
use super::stored::Stored;
use super::values::schema::{Field, Nesting, Object, parse_type};
use super::values::{arguments, marks, proposed, tree, wire};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::object::Path;
use crate::provider::Context;
use crate::value::Value;

/// How long a change that was told to stop may take to say what it has made.
const STOP_GRACE: Duration = Duration::from_secs(30);

/// A process of a plugin, for one step of one resource.
pub struct Calls<'a> {
    pub plugin: &'a Plugin,
    pub client: Rc<Client>,
    pub ty: &'a BlockType,
    pub subject: Subject<'a>,
    pub context: &'a Context,
}

/// A state as it passes from one call to the next. Its value is null if there is no object.
#[derive(Clone)]
pub struct State {
    pub value: Value,
    pub private: Bytes,
    pub identity: Option<Identity>,
}

/// What the plugin means to make of a configuration.
pub struct Proposal {
    pub state: State,
    /// A change at any of these paths is a replacement.
    pub requires_replace: Vec<Path>,
    /// The plugin is built on the old SDK, which may change even what was configured.
    pub has_legacy_types: bool,
}

impl State {
    pub fn absent() -> Self {
        Self { value: Value::null(), private: Bytes::new(), identity: None }
    }
}

impl Calls<'_> {
    /// For a call that changes nothing.
    pub async fn ask<R: Message + Default>(
        &self,
        method: Method,
        request: &impl Message,
    ) -> Outcome<R> {
        let _turn = self.client.turns.acquire().await;
        let reply = self.client.process.call_within(limit(self.context), method, request).await;
        reply.map_err(|error| self.subject.error(error))
    }

    pub fn report(&self, problems: Vec<Problem>) -> Outcome {
        self.subject.report(problems, &|warning| self.context.warn(warning))
    }

    pub fn fail<T>(&self, what: String) -> Outcome<T> {
        let error = format!("the provider {} {what}", self.plugin.launch.address);
        Err(self.subject.error(Diagnostic::error(error)))
    }

    fn encode(&self, value: &Value) -> Dynamic {
        wire::encode(value, &self.ty.object.ty)
    }

    pub fn decode(&self, dynamic: &Dynamic) -> Outcome<Value> {
        let object = &self.ty.object;
        let value = wire::decode(dynamic, &object.ty)
            .or_else(|error| self.fail(format!("sent an invalid value: {error}")))?;
        // The old SDK can send null for a list of no blocks.
        let value = tree::map_fields(object, &value, &|field, value| {
            if value.is_null() { arguments::absent(field) } else { value }
        });
        Ok(marks::without_write_only(object, &value))
    }

    /// A stored state in the present schema, and in the present type after a `moved` block.
    pub async fn upgrade(&self, stored: &Stored) -> Outcome<State> {
        let BlockType { name, version, .. } = self.ty;
        let (state, mut private) = (stored.raw_state(), stored.private_bytes());
        let reply: messages::StateReply = if stored.type_name != *name {
            if !self.plugin.catalog.schema.capabilities.moves_state {
                return self.fail(format!("cannot move a `{}` to a `{name}`", stored.type_name));
            }
            let request = messages::Move {
                source_provider: stored.provider.clone(),
                source_type: stored.type_name.clone(),
                source_version: stored.schema_version,
                source_state: state,
                target_type: name.clone(),
                source_private: private,
            };
            let reply: messages::StateReply = self.ask(Method::MoveResourceState, &request).await?;
            private = reply.private.clone();
            reply
        } else if stored.schema_version > *version {
            return self.fail("is older than the version that stored this resource".to_owned());
        } else {
            let request = messages::Upgrade {
                type_name: name.clone(),
                version: stored.schema_version,
                state,
            };
            self.ask(Method::UpgradeResourceState, &request).await?
        };
        self.report(reply.problems)?;
        match self.decode(&reply.state)? {
            value if value.is_null() => self.fail("made nothing of the stored state".to_owned()),
            value => Ok(State { value, private, identity: None }),
        }
    }

    pub async fn refresh(&self, State { value, private, identity }: State) -> Outcome<State> {
        let request = messages::Read {
            type_name: self.ty.name.clone(),
            state: self.encode(&value),
            private,
            capabilities: CAPABILITIES,
            identity,
        };
        let reply: messages::StateReply = self.ask(Method::ReadResource, &request).await?;
        self.report(reply.problems)?;
        let value = self.decode(&reply.state)?;
        Ok(State { value, private: reply.private, identity: reply.identity })
    }

    /// `id` is a string, or the object of an `identity`. The result has to be refreshed.
    pub async fn import(&self, id: &Value) -> Outcome<State> {
        let request = messages::Import {
            type_name: self.ty.name.clone(),
            id: id.as_str().unwrap_or_default().to_owned(),
            capabilities: CAPABILITIES,
            identity: if id.as_str().is_none() { Some(self.identity(id).await?) } else { None },
        };
        let reply: messages::Imported = self.ask(Method::ImportResourceState, &request).await?;
        self.report(reply.problems)?;
        let Some(own) = reply.resources.into_iter().find(|it| it.type_name == self.ty.name) else {
            return Ok(State::absent());
        };
        Ok(State { value: self.decode(&own.state)?, private: own.private, identity: own.identity })
    }

    async fn identity(&self, given: &Value) -> Outcome<Identity> {
        let reply: IdentitySchemas = self.ask(Method::GetResourceIdentitySchemas, &()).await?;
        self.report(reply.problems)?;
        let invalid = |error| invalid_schema(&self.plugin.launch, &error);
        let schema: Option<IdentitySchema> =
            catalog::find(&reply.schemas, &self.ty.name).map_err(invalid)?;
        let Some(schema) = schema else { return self.fail("imports this only by `id`".to_owned()) };
        let fields = schema.attributes.into_iter().map(|it| {
            Ok((
                it.name,
                Field { is_required: it.is_required, ..Field::optional(parse_type(&it.ty)?) },
            ))
        });
        let fields = fields.collect::<anyhow::Result<Vec<_>>>().map_err(invalid)?;
        let field = Field::nested(Nesting::Single, Object::new(fields));
        let value = arguments::convert(&field, given)
            .or_else(|why| self.fail(format!("does not take this `identity`: {why}")))?;
        Ok(Identity { data: wire::encode(&value, &field.ty) })
    }

    /// A null `config` plans to destroy.
    pub async fn plan(&self, prior: &State, config: &Value) -> Outcome<Proposal> {
        let request = messages::Plan {
            type_name: self.ty.name.clone(),
            prior: self.encode(&prior.value),
            proposed: self.encode(&proposed::proposed(&self.ty.object, &prior.value, config)),
            config: self.encode(config),
            private: prior.private.clone(),
            capabilities: CAPABILITIES,
            identity: prior.identity.clone(),
        };
        let reply: messages::Planned = self.ask(Method::PlanResourceChange, &request).await?;
        self.report(reply.problems)?;
        let value = self.decode(&reply.state)?;
        if value.is_null() != config.is_null() {
            return self.fail("planned something other than what was asked".to_owned());
        }
        Ok(Proposal {
            state: State { value, private: reply.private, identity: reply.identity },
            requires_replace: reply.requires_replace.iter().map(problems::path).collect(),
            has_legacy_types: reply.has_legacy_types,
        })
    }

    /// Returns the new state and the errors, since a change that failed can have made something. If
    /// this itself fails, what became of the change is not known.
    pub async fn apply(
        &self,
        prior: &Value,
        planned: &State,
        config: &Value,
    ) -> Outcome<(State, Diagnostics)> {
        let request = messages::Apply {
            type_name: self.ty.name.clone(),
            prior: self.encode(prior),
            planned: self.encode(&planned.value),
            config: self.encode(config),
            private: planned.private.clone(),
            identity: planned.identity.clone(),
        };
        let (method, process) = (Method::ApplyResourceChange, &self.client.process);
        let mut call = pin!(process.call::<messages::Applied>(method, &request));
        // Providers have time limits of their own, which can be hours.
        let has_own_limit =
            [prior, config].iter().any(|it| !tree::at(it, &["timeouts".into()]).is_null());
        let limit = self.context.policy.timeout.filter(|_| !has_own_limit).unwrap_or(Duration::MAX);
        let mut errors = Diagnostics::default();
        let reply = match timeout(limit, &mut call).await {
            Ok(reply) => reply,
            Err(_) => {
                errors = self.subject.error(process.overdue(method, limit));
                process.stop_calls().await;
                timeout(STOP_GRACE, call).await.map_err(|_| errors.clone())?
            }
        };
        let reply = reply.map_err(|error| self.subject.error(error))?;
        errors.take(self.report(reply.problems));
        let value = self.decode(&reply.state)?;
        Ok((State { value, private: reply.private, identity: None }, errors))
    }
}
