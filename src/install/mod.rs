//! Finds the binaries of provider plugins, and installs them.
//!
//! [`find`] returns a [`Plugin`] that is already on this machine, and the [`Installer`] of `init`
//! downloads and locks those that are not. Both keep to Terraform's folders, CLI configuration and
//! lock file, so that both programs work in one directory. This module must not know how a plugin
//! is run, or which providers are native.

mod checksum;
mod find;
mod folder;
mod installer;
mod local;
mod lock_file;
mod network_mirror;
mod offer;
mod openpgp;
mod registry;
mod servers;
mod settings;

pub use find::{Plugin, find};
pub use installer::{Installer, LockMode};
pub use settings::set_plugin_directories;

#[cfg(test)]
mod tests;
