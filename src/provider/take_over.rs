//! The Terraform state from which a run takes over what its stack does not have yet.

use std::ops::Deref;

use tokio::sync::OnceCell;

use crate::config::TerraformState;

/// A Terraform state that is a file's, until the one in a backend has been pulled.
pub struct TakeOverState {
    from_file: TerraformState,
    pulled: OnceCell<Option<TerraformState>>,
}

impl TakeOverState {
    pub fn new(from_file: TerraformState) -> Self {
        Self { from_file, pulled: OnceCell::new() }
    }

    /// Only the first call runs `pull`. The others wait for it.
    pub async fn pull_once(&self, pull: impl AsyncFnOnce() -> Option<TerraformState>) {
        self.pulled.get_or_init(|| pull()).await;
    }
}

impl Deref for TakeOverState {
    type Target = TerraformState;

    fn deref(&self) -> &TerraformState {
        self.pulled.get().and_then(Option::as_ref).unwrap_or(&self.from_file)
    }
}
