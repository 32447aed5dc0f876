//! A `data` block.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;

use super::context::Shared;
use super::view::View;
use crate::cluster::{ApiError, Detail, Filter};
use crate::config::{Findings, ResourceBlock};
use crate::diagnostic::{Diagnostic, Outcome, Span};
use crate::manifest::{Answer, Fetch, Query};
use crate::object::Json;
use crate::plan::{Action, Change};
use crate::provider::{Context, DataSource};
use crate::value::{Block, Value};

/// Reads one object, a list of them, or the server's version.
pub struct ObjectQuery {
    shared: Rc<Shared>,
    query: Query,
    header: Span,
    /// An object, a list of them, or null for a missing one.
    answer: Option<Arc<Json>>,
}

impl ObjectQuery {
    pub fn new(
        shared: Rc<Shared>,
        block: &ResourceBlock,
        content: &Block,
        findings: &mut Findings,
    ) -> Option<Self> {
        let query = findings.diagnostics.take(Query::new(&block.type_name.text, content))?;
        findings.add(&query.warnings, query.old_syntax.as_ref());
        Some(Self { shared, query, header: block.header.clone(), answer: None })
    }

    async fn fetch(&self, context: &Context) -> Outcome<Json> {
        let context = &self.shared.context(context).await?;
        let cluster = &context.cluster;
        let failed = |error: ApiError| {
            error.while_trying_to(format!("read {}", context.address)).at(&self.header)
        };
        let api = async |api_version: &str, kind: &str| {
            if cluster.api(api_version, kind).await.map_err(failed)?.is_none() {
                cluster.rediscover();
            }
            cluster.api(api_version, kind).await.map_err(failed)?.ok_or_else(|| {
                Diagnostic::error(format!("the cluster does not serve {kind} in {api_version}"))
                    .at(&self.header)
                    .hint("check its spelling; if this run installs it, add `depends_on`")
            })
        };
        match &self.query.fetch {
            Fetch::NotKnownYet => Err(Diagnostic::error(format!(
                "{} has a value that is still unknown",
                context.address
            ))
            .at(&self.header)
            .into()),
            Fetch::Version => Ok(cluster.read("/version").await.map_err(failed)?),
            Fetch::Object(target) => {
                let api = api(&target.api_version, &target.kind).await?;
                let id = target.identity(Some(api.namespaced));
                let object =
                    cluster.get(&api, id.namespace.as_deref(), &id.name).await.map_err(failed)?;
                Ok(object
                    .map(|object| View::new(context, &id).of(&object, &Json::Null).into_owned())
                    .unwrap_or_default())
            }
            Fetch::List(selection) => {
                let api = api(&selection.api_version, &selection.kind).await?;
                let filter = Filter {
                    labels: selection.label_selector.as_deref().unwrap_or_default(),
                    fields: selection.field_selector.as_deref().unwrap_or_default(),
                    limit: selection.limit.and_then(|limit| limit.try_into().ok()),
                };
                let namespace = selection.namespace.as_deref().or(Some("default"));
                Ok(cluster
                    .select(&api, namespace, filter, Detail::Whole)
                    .await
                    .map_err(failed)?
                    .into())
            }
        }
    }
}

#[async_trait(?Send)]
impl DataSource for ObjectQuery {
    fn value(&self) -> Value {
        self.query.read_back(match self.answer.as_deref() {
            None => Answer::Pending,
            Some(Json::Null) => Answer::Missing,
            Some(Json::Array(objects)) => Answer::Many(objects),
            Some(object) => Answer::One(object),
        })
    }

    fn draft(&self) -> Change {
        let (mut target, mut body) = (None, json!(self.query.fetch));
        match &self.query.fetch {
            Fetch::Object(object) => target = Some(object.identity(None)),
            // That orders it after the kind's definition.
            Fetch::List(it) => {
                body = json!({"apiVersion": it.api_version, "kind": it.kind, "list": it})
            }
            Fetch::NotKnownYet | Fetch::Version => {}
        }
        Change { target, ..Change::read(body) }
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        if context.follows_change || self.query.fetch == Fetch::NotKnownYet {
            return Ok(self.draft());
        }
        self.answer = Some(self.fetch(context).await?.into());
        Ok(Change { action: Action::Keep, live: self.answer.clone(), ..self.draft() })
    }

    async fn read(&mut self, context: &Context, planned: Option<&Change>) -> Outcome {
        self.answer = match planned.and_then(|it| it.answer_to(&self.draft().body)) {
            None => Some(self.fetch(context).await?.into()),
            planned => planned,
        };
        Ok(())
    }
}
