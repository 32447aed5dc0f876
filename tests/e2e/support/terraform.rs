//! The real Terraform, in a project's directory.

use std::os::unix::fs::symlink;

use super::{Invocation, Project};

impl Project {
    /// Puts Terraform first on the `PATH` of the programs that it runs.
    pub fn with_terraform(mut self) -> Self {
        let folder = self.root().join("terraform");
        std::fs::create_dir(&folder).unwrap();
        // hullform prefers OpenTofu, and must not find the developer's own.
        for name in ["terraform", "tofu"] {
            symlink(xtask::tools::program("terraform").unwrap(), folder.join(name)).unwrap();
        }
        self.search_path.push(folder);
        self
    }

    /// Prepares a run of Terraform, which asks no server for its newest version.
    pub fn terraform(&self, args: &[&str]) -> Invocation<'_> {
        let terraform = self.invocation(&xtask::tools::program("terraform").unwrap(), args);
        terraform.env("CHECKPOINT_DISABLE", "1")
    }
}
