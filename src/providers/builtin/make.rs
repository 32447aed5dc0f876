//! What the functions that make a value have in common.

use jiff::Timestamp;

use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::Json;

/// Returns the results of a block.
pub type Maker = fn(&Arguments, MakeMode) -> Result<Json, Diagnostic>;

/// Whether a value is really made.
#[derive(Clone, Copy)]
pub enum MakeMode<'a> {
    /// Only the arguments are checked, and the results are thrown away.
    CheckOnly,
    Real(&'a Environment),
}

impl MakeMode<'_> {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Real(_))
    }

    pub fn now(self) -> Timestamp {
        if let Self::Real(environment) = self { environment.now() } else { Timestamp::UNIX_EPOCH }
    }
}

/// A large key or file takes seconds, in which the rest of the run goes on.
pub async fn on_a_thread<T: Send + 'static>(
    arguments: &Arguments,
    environment: &Environment,
    work: impl FnOnce(&Arguments, &Environment) -> Result<T, Diagnostic> + Send + 'static,
) -> Result<T, Diagnostic> {
    let (owned, environment) = (arguments.clone(), environment.clone());
    let done = tokio::task::spawn_blocking(move || work(&owned, &environment)).await;
    done.map_err(|error| {
        Diagnostic::error(format!("cannot make the value: {error}")).at(&arguments.header)
    })?
}
