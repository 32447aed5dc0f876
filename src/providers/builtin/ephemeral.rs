//! A value that each run makes anew, and nothing stores.

use async_trait::async_trait;

use super::make::{MakeMode, Maker, on_a_thread};
use super::random;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::Json;
use crate::plan::{Action, Change};
use crate::provider::{Context, DataSource};
use crate::value::Value;

pub const EPHEMERAL: &[(&str, Maker)] = &[("random_password", random::password)];

/// An `ephemeral` block of one of the types in [`EPHEMERAL`].
pub struct EphemeralValue {
    make: Maker,
    arguments: Arguments,
    environment: Environment,
    results: Option<Json>,
}

impl EphemeralValue {
    pub fn new(
        make: Maker,
        arguments: Arguments,
        environment: Environment,
    ) -> Result<Self, Diagnostic> {
        if arguments.is_known() {
            make(&arguments, MakeMode::CheckOnly)?;
        }
        Ok(Self { make, arguments, environment, results: None })
    }
}

#[async_trait(?Send)]
impl DataSource for EphemeralValue {
    fn value(&self) -> Value {
        self.arguments.with_results(self.results.as_ref())
    }

    fn draft(&self) -> Change {
        Change::read(())
    }

    /// The apply makes another value, so the plan has none, and that is no change.
    async fn plan(&mut self, _: &Context) -> Outcome<Change> {
        Ok(Change { action: Action::Keep, ..self.draft() })
    }

    async fn read(&mut self, _: &Context, _: Option<&Change>) -> Outcome {
        let make = self.make;
        let work = move |it: &_, environment: &_| make(it, MakeMode::Real(environment));
        self.results = Some(on_a_thread(&self.arguments, &self.environment, work).await?);
        Ok(())
    }
}
