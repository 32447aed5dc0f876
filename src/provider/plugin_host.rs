//! The one provider that runs other programs.

use async_trait::async_trait;

use super::Provider;
use crate::config::{Config, ProviderAddress, ProviderConfig, ProviderFunctions};
use crate::diagnostic::{Diagnostic, Diagnostics};

/// Serves every block that no other provider does, through the plugin of the block's own provider.
#[async_trait(?Send)]
pub trait PluginHost: Provider + ProviderFunctions {
    /// Is told which plugins the files name, and begins to load those that are `used`.
    fn prepare(&self, config: &Config, used: &[&ProviderAddress]);

    /// Blocks until the plugin's schema is at hand.
    fn check_installed(&self, provider: &ProviderAddress) -> Result<(), Diagnostic>;

    /// All that is wrong with a `provider` block of a plugin.
    fn check_settings(&self, config: &ProviderConfig) -> Diagnostics;

    /// Cuts the changes under way short, and returns once their results are stored.
    async fn stop(&self);

    /// Closes the ephemeral resources and ends the plugins. Returns warnings.
    async fn close(&self) -> Diagnostics;
}
