//! The data source `kubectl_manifest`.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use regex::Regex;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::diagnostic::{Diagnostic, Outcome};
use crate::eval::kubernetes_yaml;
use crate::manifest::{Arguments, parse_path};
use crate::object::{Json, JsonExt, digest};
use crate::plan::{Action, Change};
use crate::provider::{Context, DataSource};
use crate::providers::kubernetes::Shared;
use crate::value::Value;

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(5);
const INTERVAL: Duration = Duration::from_millis(500);

/// Reads one object as text, and the fields that the block names.
pub struct ManifestQuery {
    shared: Rc<Shared>,
    arguments: Arguments,
    object: Option<Arc<Json>>,
}

impl ManifestQuery {
    pub fn new(shared: Rc<Shared>, arguments: Arguments) -> Self {
        Self { shared, arguments, object: None }
    }

    /// Without `wait_for`, it is asked for once.
    async fn fetch(&self, context: &Context) -> Outcome<Json> {
        let (arguments, started) = (&self.arguments, Instant::now());
        let timeouts = arguments.blocks("timeouts").first();
        let timeout =
            timeouts.map_or(Ok(None), |it| it.duration("read"))?.unwrap_or(DEFAULT_TIMEOUT);
        loop {
            let obstacle = match self.get(context).await? {
                Ok(object) => match self.unmet_condition(&object)? {
                    None => return Ok(object),
                    Some(condition) => condition,
                },
                Err(absence) => absence,
            };
            if arguments.blocks("wait_for").is_empty() || started.elapsed() > timeout {
                let error =
                    Diagnostic::error(format!("cannot read {}: {obstacle}", context.address));
                let hint =
                    "if this run makes it, add `depends_on`; `wait_for` waits for another writer";
                return Err(error.at(&arguments.header).hint(hint).into());
            }
            context.waiting_for(obstacle);
            sleep(INTERVAL).await;
        }
    }

    /// The object, or why there is none.
    async fn get(&self, context: &Context) -> Outcome<Result<Json, String>> {
        let cluster = self.shared.context(context).await?.cluster;
        let [version, kind, name] =
            ["api_version", "kind", "name"].map(|it| self.arguments.text(it).unwrap_or_default());
        let found = async {
            if cluster.api(version, kind).await?.is_none() {
                cluster.rediscover();
            }
            let Some(api) = cluster.api(version, kind).await? else {
                return Ok(Err(format!("the cluster does not serve {kind} in {version}")));
            };
            let namespace = self.arguments.setting("namespace").unwrap_or("default");
            let object = cluster.get(&api, Some(namespace), name).await;
            object.map(|it| it.ok_or_else(|| format!("there is no {kind} {name}")))
        };
        let doing = format!("read {}", context.address);
        Ok(found.await.map_err(|error| error.while_trying_to(doing).at(&self.arguments.header))?)
    }

    fn unmet_condition(&self, object: &Json) -> Result<Option<String>, Diagnostic> {
        let waits = self.arguments.blocks("wait_for");
        for field in waits.iter().flat_map(|it| it.blocks("field")) {
            let key = field.text("key").unwrap_or_default();
            let pattern = Regex::new(&super::manifest::pattern_of(field).unwrap_or_default())
                .map_err(|_| field.invalid("value", "it is not a regular expression"))?;
            if !field_of(object, key).is_some_and(|text| pattern.is_match(&text)) {
                return Ok(Some(format!("`{key}` does not have the value to wait for")));
            }
        }
        let conditions = waits.iter().flat_map(|it| it.blocks("condition"));
        let mut wanted =
            conditions.map(|it| ["type", "status"].map(|name| it.text(name).unwrap_or_default()));
        let live = object["status"]["conditions"].items();
        let unmet = wanted.find(|[ty, status]| {
            !live.iter().any(|it| it["type"] == *ty && it["status"] == *status)
        });
        Ok(unmet.map(|[ty, status]| format!("the condition {ty} is not {status}")))
    }

    fn results(&self, object: &Json) -> Result<Json, Diagnostic> {
        let fields = self.arguments.pairs("fields").into_iter().map(|(name, path)| {
            let missing =
                || self.arguments.invalid("fields", format!("the object has no `{path}`"));
            Ok((name, field_of(object, path).ok_or_else(missing)?))
        });
        Ok(json!({
            "id": super::manifest::self_link(object),
            "uid": object.uid(),
            "json": object.to_string(),
            "yaml": kubernetes_yaml(&Value::from_json(object)),
            "results": fields.collect::<Result<Json, Diagnostic>>()?,
        }))
    }
}

/// A field as text, which for anything but a string is JSON.
fn field_of(object: &Json, path: &str) -> Option<String> {
    let path = parse_path(&path.replace(".[", "[").replace("['", "[\"").replace("']", "\"]"))?;
    path.find(object).map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
}

#[async_trait(?Send)]
impl DataSource for ManifestQuery {
    fn value(&self) -> Value {
        let results = self.object.as_ref().and_then(|object| self.results(object).ok());
        let is_secret = self.arguments.text("kind").is_none_or(|kind| kind == "Secret");
        self.arguments.read_back(|name| {
            let value =
                results.as_ref().map_or_else(Value::unknown, |it| Value::from_json(&it[name]));
            Some(value.sensitive_if(is_secret && !matches!(name, "id" | "uid")))
        })
    }

    fn draft(&self) -> Change {
        Change::read(digest(&self.arguments.with_results(None).to_json()))
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        if context.follows_change || !self.arguments.is_known() {
            return Ok(self.draft());
        }
        self.read(context, None).await?;
        Ok(Change { action: Action::Keep, live: self.object.clone(), ..self.draft() })
    }

    async fn read(&mut self, context: &Context, planned: Option<&Change>) -> Outcome {
        let object = match planned.and_then(|it| it.answer_to(&self.draft().body)) {
            Some(object) => object,
            None => self.fetch(context).await?.into(),
        };
        self.results(&object)?;
        self.object = Some(object);
        Ok(())
    }
}
