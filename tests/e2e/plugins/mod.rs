//! Real provider plugins. Where Terraform can do the same, its plan is the expected value.

mod aws;
mod faults;
mod lifecycles;
mod own_cluster;
mod pair;
mod take_over;

use std::sync::LazyLock;

use xtask::sandbox::Postgres;

use crate::support::Project;

fn postgres() -> &'static Postgres {
    static SERVER: LazyLock<Postgres> = LazyLock::new(|| Postgres::start().unwrap());
    &SERVER
}

fn postgres_provider() -> String {
    let settings = "host = \"127.0.0.1\"\nusername = \"postgres\"\nsslmode = \"disable\"";
    format!("provider \"postgresql\" {{\n{settings}\nport = {}\n}}\n", postgres().port)
}

/// A project with a stack of its own, which finds the plugins and the REST server.
fn project() -> Project {
    let project = Project::with_named_stack();
    project.use_rest_api();
    project
}
