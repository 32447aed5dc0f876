//! `cargo xtask`: the development tasks.

use anyhow::Result;
use clap::Parser;

/// Development tasks for hullform.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Test the real aws provider against moto, in a network with no route out
    Aws,
    /// Measure hullform beside Terraform, kubectl and bare requests
    Bench(xtask::bench::Bench),
    /// Install by path, from git, from the packaged crate and from the archive, and run each binary
    CheckInstall {
        /// Only these ways
        ways: Vec<xtask::install::Way>,
    },
    /// Record what the real provider makes of the configurations in testdata/conformance
    Conformance,
    /// Plan, apply and destroy an example on a throw-away cluster
    Demo,
    /// Build the archive for Linux, with a static binary, in target/dist
    Dist,
    /// Record what the real Terraform makes of the expressions in testdata/expressions
    Expressions,
    /// Write the completion scripts, the manual page and the table of supported types
    Generate,
    /// Run the tests that need real containers, on a node of their own or on a named cluster
    Node(xtask::node::Node),
    /// Record what hullform stores for a folder of testdata/formats
    RecordFormat(xtask::formats::Recording),
    /// Record what the real Helm provider makes of testdata/helm
    RecordHelm,
    /// Make and sign the packages of testdata/plugin-registry, and record what Terraform locks
    RecordRegistry,
    /// Record what the real Terraform makes of the inputs in testdata/syntax
    RecordSyntax,
    /// Record which version of a module the real Terraform picks under each constraint
    RecordVersions,
    /// Start or stop a local cluster to try things on
    #[command(subcommand)]
    Sandbox(xtask::sandbox::detached::Action),
    /// Regenerate the embedded schemas from a real API server and the real provider
    Schema,
    /// Run the crash, fault and sequence tests with every cut point and many seeds
    Soak,
    /// Print the path of a program such as kubectl or terraform, installing it if need be
    Which { program: String },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Aws => xtask::offline::test_aws(),
        Task::Bench(bench) => bench.run(),
        Task::CheckInstall { ways } => xtask::install::check(&ways),
        Task::Dist => xtask::dist::build().map(|archive| println!("{}", archive.display())),
        Task::Generate => xtask::generated::write(),
        Task::Conformance => xtask::conformance::record(),
        Task::Demo => xtask::demo::run(),
        Task::Expressions => xtask::expressions::record(),
        Task::Node(node) => node.run(),
        Task::RecordFormat(recording) => recording.run(),
        Task::RecordHelm => xtask::helm::record(),
        Task::RecordRegistry => xtask::plugin_registry::record(),
        Task::RecordSyntax => xtask::syntax::record(),
        Task::RecordVersions => xtask::versions::record(),
        Task::Sandbox(action) => xtask::sandbox::detached::run(action),
        Task::Schema => xtask::schema::generate(),
        Task::Soak => xtask::soak::run(),
        Task::Which { program } => which(&program),
    }
}

fn which(program: &str) -> Result<()> {
    println!("{}", xtask::tools::program(program)?.display());
    Ok(())
}
