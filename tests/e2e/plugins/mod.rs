//! Real provider plugins. Where Terraform can do the same, its plan is the expected value.

mod aws;
mod faults;
mod lifecycles;
mod own_cluster;
mod pair;
mod take_over;

use crate::support::Project;
use crate::support::plugins::{postgres, postgres_provider};

/// A project with a stack of its own, which finds the plugins and the REST server.
fn project() -> Project {
    let project = Project::with_named_stack();
    project.use_rest_api();
    project
}
