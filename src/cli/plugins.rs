//! The part of `init` that installs provider plugins.

use std::collections::BTreeSet;

use super::Session;
use super::flags::DEFAULT_PARALLELISM;
use crate::config::{Config, ProviderAddress};
use crate::diagnostic::{Diagnostics, Outcome, Severity};
use crate::install::{Installer, LockMode, set_plugin_directories};
use crate::providers;
use crate::report::DownloadBar;

/// Installs the plugin of each provider that is not native, or that is used for more than hullform
/// has of it. With none, it reads and writes nothing.
pub fn install(session: &Session, config: &Config, folders: &[String], mode: LockMode) -> Outcome {
    let Session { environment, reporter, .. } = session;
    let mut required = config.required_providers();
    let used = used_by_blocks(session, config);
    required.retain(|address, _| {
        let calls = || config.mentions(&format!("provider::{}::", address.type_name));
        !providers::is_native(address)
            || used.contains(address)
            || !["kubernetes", "terraform"].contains(&&*address.type_name) && calls()
    });
    if required.is_empty() {
        return Ok(());
    }
    set_plugin_directories(environment, folders)?;
    let (mut installer, mut errors) = (Installer::new(environment, mode)?, Diagnostics::default());
    for (address, requirement) in &required {
        let bar = DownloadBar::new(environment, &address.to_string());
        let installed = installer.install(requirement, &|done, total| bar.update(done, total));
        drop(bar);
        reporter.diagnostics(&std::mem::take(&mut installer.warnings));
        match installed {
            Ok(Some(installed)) => reporter.result(&format!("{address} {installed}\n")),
            Ok(None) => {}
            Err(error) if used.contains(address) => errors.push(error),
            Err(mut error) => {
                error.severity = Severity::Warning;
                reporter.diagnostic(&error.note("no block uses this provider"));
            }
        }
    }
    if installer.finish()? {
        reporter.result("Updated .terraform.lock.hcl; keep it in version control.\n");
    }
    errors.into_result(())
}

fn used_by_blocks<'c>(session: &Session, config: &'c Config) -> BTreeSet<&'c ProviderAddress> {
    let registry = session.registry(DEFAULT_PARALLELISM, false);
    let foreign = config.resources().into_iter().filter(|it| registry.is_of_plugin(it));
    foreign.map(|block| &block.provider_address).collect()
}
