//! The directory that names the stack, and where git says that it is.

use std::path::Path;
use std::sync::OnceLock;

use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::state::Origin;

/// The working directory, as far as it gives a stack its name and its origin.
pub struct StackDirectory {
    environment: Environment,
    location: OnceLock<String>,
}

impl StackDirectory {
    pub fn new(environment: Environment) -> Self {
        Self { environment, location: OnceLock::new() }
    }

    /// Terragrunt runs in a copy with a hashed name, so there it is the unit's directory.
    pub fn path(&self) -> Result<&Path, Diagnostic> {
        let directory = self.environment.directory();
        let cache = directory.ancestors().filter(|it| it.ends_with(".terragrunt-cache")).last();
        if let Some(unit) = cache.and_then(Path::parent) {
            return Ok(unit);
        }
        if directory.ancestors().any(|it| it.join(".terragrunt-source-version").exists()) {
            return Err(Diagnostic::error(
                "this is a copy that Terragrunt made, so its name cannot be the stack's",
            )
            .hint("set HULLFORM_STACK, in `env_vars` of an `extra_arguments` block"));
        }
        Ok(directory)
    }

    /// The location in the run's origin. Only the first call runs git.
    pub fn location(&self) -> &str {
        self.location.get_or_init(|| {
            let path = self.path().unwrap_or(self.environment.directory());
            Origin::locate(&self.environment, path)
        })
    }

    /// Finds the location on another thread, while `work` runs on this one.
    pub fn locate_during<T>(&self, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            // Without the thread, whoever needs the location finds it.
            drop(std::thread::Builder::new().spawn_scoped(scope, || self.location()));
            work()
        })
    }
}
