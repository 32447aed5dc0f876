//! A network namespace with nothing but loopback. A cloud's provider runs only there, so that no
//! mistake can reach a real cloud.

use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Result, ensure};

/// Dummy keys, and no lookup of an instance's metadata.
pub const AWS_VARIABLES: [(&str, &str); 4] = [
    ("AWS_ACCESS_KEY_ID", "dummy"),
    ("AWS_SECRET_ACCESS_KEY", "dummy"),
    ("AWS_REGION", "eu-west-1"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
];

/// Runs `program` in a new one. That needs no root.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let script = r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@""#;
    let mut command = Command::new("unshare");
    command.args(["--user", "--map-root-user", "--net", "sh", "-c", script, "sh"]).arg(program);
    command
}

/// Whether this process has no route but loopback.
pub fn is_inside() -> bool {
    let table = |name| std::fs::read_to_string(format!("/proc/self/net/{name}"));
    table("route").is_ok_and(|it| it.lines().count() <= 1)
        && table("ipv6_route").unwrap_or_default().lines().all(|it| it.ends_with(" lo"))
}

/// `cargo xtask aws`: the tests of the real aws provider.
pub fn test_aws() -> Result<()> {
    // Nothing can be fetched from inside.
    for program in ["moto_server", "terraform", "kubectl", "postgres"] {
        crate::tools::program(program)?;
    }
    let test = ["test", "--test", "e2e"];
    ensure!(crate::cargo().args(test).arg("--no-run").status()?.success(), "the build failed");
    let mut inside = crate::as_cargo(command(env!("CARGO")));
    inside.args(test).args(["--offline", "--", "--ignored", "plugins::aws::"]);
    ensure!(inside.status()?.success(), "the tests did not pass");
    Ok(())
}
