//! The data source `hullform_stack`, which reads the outputs of another stack in the home cluster.

use std::rc::Rc;

use async_trait::async_trait;

use crate::config::{Findings, Mode};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::manifest::Arguments;
use crate::object::digest;
use crate::plan::{Change, Secrets};
use crate::provider::{Context, DataSource, DecodeRequest, Decoded, Found, Provider, Search};
use crate::state::{Backend, StackName};
use crate::value::Value;

/// The provider of hullform's own types.
pub struct Hullform {
    pub backend: Rc<dyn Backend>,
}

#[async_trait(?Send)]
impl Provider for Hullform {
    fn type_names(&self, mode: Mode) -> Vec<&'static str> {
        if mode == Mode::Data { vec!["hullform_stack"] } else { vec![] }
    }

    fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        let (arguments, backend) = (request.arguments(findings)?, self.backend.clone());
        let source = OtherStack { backend, arguments, outputs: None };
        if source.arguments.is_known() {
            findings.diagnostics.take(source.name("default"))?;
        }
        Some(Decoded::DataSource(Box::new(source)))
    }

    async fn find_members(&self, _: &Search<'_>) -> Outcome<Found> {
        Ok(Found::default())
    }
}

struct OtherStack {
    backend: Rc<dyn Backend>,
    arguments: Arguments,
    outputs: Option<Value>,
}

impl OtherStack {
    /// `home` is the namespace unless the block names one.
    fn name(&self, home: &str) -> Result<StackName, Diagnostic> {
        let Self { arguments, .. } = self;
        let workspace = arguments.setting("workspace").unwrap_or("default");
        let named = |home| StackName::new(arguments.text("name"), "", workspace, home);
        named(home).map_err(|error| error.at(arguments.span("name")))?;
        named(arguments.setting("namespace").unwrap_or(home))
            .map_err(|error| error.at(arguments.span("namespace")))
    }

    /// `None` while the cluster is not known.
    async fn ask(&self, context: &Context) -> Outcome<Option<Value>> {
        let name = self.name(&context.stack.name.home)?;
        let Some(provider) = &context.provider else { return Ok(None) };
        let Some(store) = self.backend.open(provider, &name).await? else { return Ok(None) };
        let StackName { name, home, .. } = &name;
        let outputs = store.read_outputs().await.map_err(|cause| {
            Diagnostic::error(format!("cannot read the outputs of stack `{name}`"))
                .at(&self.arguments.header)
                .note(cause.message.clone())
                .hint(format!(
                    "the stack must have outputs, and you must be allowed to `get` the Secret \
                     hullform.outputs.{name} in the namespace {home}"
                ))
        })?;
        let outputs = outputs.ok_or_else(|| {
            Diagnostic::error(format!("there is no stack `{name}` in the namespace {home}"))
                .at(self.arguments.span("name"))
                .hint("apply that stack first; `hullform stacks` lists those of the cluster")
        })?;
        let outputs =
            outputs.into_iter().map(|(name, it)| (name, it.value().sensitive_if(it.sensitive)));
        let outputs = Value::object(outputs);
        Secrets::in_value(&outputs).register_in(&context.run.environment);
        Ok(Some(outputs))
    }
}

#[async_trait(?Send)]
impl DataSource for OtherStack {
    fn value(&self) -> Value {
        self.arguments.read_back(|_| self.outputs.clone())
    }

    fn draft(&self) -> Change {
        Change::read(digest(&self.arguments.with_results(None).to_json()))
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        if self.arguments.is_known() && !context.follows_change {
            self.read(context, None).await?;
        }
        Ok(self.outputs.iter().cloned().fold(self.draft(), Change::answered))
    }

    async fn read(&mut self, context: &Context, planned: Option<&Change>) -> Outcome {
        self.outputs = match planned.and_then(|it| it.value_for(&self.draft().body)) {
            None if self.arguments.is_known() => self.ask(context).await?,
            answer => answer,
        };
        Ok(())
    }
}
