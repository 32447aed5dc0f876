//! The data sources that need no cluster, so that a provider block can be made from them.

use async_trait::async_trait;
use futures::future::LocalBoxFuture;

use crate::diagnostic::Outcome;
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::digest;
use crate::plan::{Action, Change};
use crate::provider::{Context, DataSource};
use crate::schema::Flag;
use crate::value::Value;

/// How a data source gets its results.
#[derive(Clone, Copy)]
pub enum Reader {
    /// It returns an object of results, and is called as soon as the arguments are known.
    Function(fn(&Environment, &Arguments) -> Outcome<Value>),
    /// The same, but it runs a program or asks a server, which only a plan or an apply may do.
    Request(for<'a> fn(&'a Environment, &'a Arguments) -> LocalBoxFuture<'a, Outcome<Value>>),
}

/// A data source that reads its arguments, local files, or the answer of a program or a server.
pub struct LocalData {
    environment: Environment,
    arguments: Arguments,
    reader: Reader,
    /// An error counts only once nothing in the run could mend it.
    results: Option<Outcome<Value>>,
}

impl LocalData {
    pub fn new(environment: Environment, reader: Reader, arguments: Arguments) -> Self {
        let results = match reader {
            Reader::Function(read) if arguments.is_known() => Some(read(&environment, &arguments)),
            _ => None,
        };
        Self { environment, arguments, reader, results }
    }

    /// Whether what it reads is outside the configuration, where another block could change it.
    fn reads_outside(&self) -> bool {
        ["filename", "pattern", "program", "backend", "url"]
            .iter()
            .any(|name| !self.arguments.get(name).is_null())
    }
}

#[async_trait(?Send)]
impl DataSource for LocalData {
    fn value(&self) -> Value {
        let results = self.results.iter().flatten().next().and_then(Value::attributes);
        let holds_secrets = self.arguments.holds_secrets();
        let value = self.arguments.read_back(|name| {
            let mut attributes = self.arguments.attributes.iter();
            let is_public =
                name == "metadata" || attributes.any(|it| it.name == name && it.is(Flag::Public));
            Some(results?.get(name)?.clone().sensitive_if(holds_secrets && !is_public))
        });
        // Terraform 0.11 has a state's outputs at the top.
        let outputs = results.and_then(|results| results.get("outputs")?.attributes());
        Value::object(
            outputs
                .into_iter()
                .chain(value.attributes())
                .flatten()
                .map(|(name, value)| (name, value.clone())),
        )
    }

    fn draft(&self) -> Change {
        Change::read(digest(&self.arguments.with_results(None).to_json()))
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        if !self.arguments.is_known() || context.follows_change && self.reads_outside() {
            self.results = None;
            return Ok(self.draft());
        }
        self.read(context, None).await?;
        Ok(self.results.iter().flatten().cloned().fold(self.draft(), Change::answered))
    }

    async fn read(&mut self, _: &Context, planned: Option<&Change>) -> Outcome {
        match self.reader {
            _ if !self.arguments.is_known() => {}
            // The run has changed it since a saved plan looked.
            Reader::Function(read) if planned.is_some_and(|it| it.action == Action::Read) => {
                self.results = Some(read(&self.environment.unrecorded(), &self.arguments));
            }
            Reader::Function(_) => {}
            Reader::Request(ask) => {
                self.results =
                    Some(match planned.and_then(|it| it.value_for(&self.draft().body)) {
                        Some(results) => Ok(results),
                        None => ask(&self.environment, &self.arguments).await,
                    });
            }
        }
        self.results.clone().transpose().map(drop)
    }
}
