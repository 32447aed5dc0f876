//! `cargo xtask`: the development tasks.

use anyhow::Result;
use clap::Parser;

/// Development tasks for hullform.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Print the path of a program such as kubectl or terraform, installing it if need be
    Which { program: String },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Which { program } => which(&program),
    }
}

fn which(program: &str) -> Result<()> {
    println!("{}", xtask::tools::program(program)?.display());
    Ok(())
}
