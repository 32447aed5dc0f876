//! An unchanged plan whose cluster's token comes from the aws provider.

use std::path::Path;

use anyhow::{Result, ensure};

use super::measure::{median, time};
use super::workload::{Edit, Workspace, apps, settle};
use crate::offline;
use crate::tools::{self, Terraform, stdout_of};

/// Each has five objects.
const APPS: usize = 20;

pub fn run(hullform: &Path, rounds: usize) -> Result<()> {
    let terraform = Terraform::with_mirrors(&["moto_server"])?;
    if !offline::is_inside() {
        tools::program("kubectl")?;
        let mut inside = offline::command(std::env::current_exe()?);
        inside.args([
            "bench",
            "--only=plugins",
            "--trial",
            &format!("--rounds={rounds}"),
            "--binary",
        ]);
        ensure!(inside.arg(hullform).status()?.success(), "the benchmark failed");
        return Ok(());
    }
    let [ours, theirs] = [Workspace::new()?, Workspace::new()?];
    let command = |is_ours: bool, line: &str| {
        let mut command = match is_ours {
            true => ours.command(hullform, line),
            false => terraform.command(&theirs.folder),
        };
        command.args(line.split(' ').filter(|_| !is_ours)).envs(offline::AWS_VARIABLES);
        command.env("TF_CLI_CONFIG_FILE", terraform.settings());
        command
    };
    for (workspace, is_ours) in [(&ours, true), (&theirs, false)] {
        workspace.write("main.tf", &(provider(workspace) + &apps(APPS, Edit::None)))?;
        stdout_of(&mut command(is_ours, "init"))?;
        stdout_of(&mut command(is_ours, "apply -auto-approve"))?;
    }
    settle();
    let mut times = [vec![], vec![]];
    for side in (0..rounds * 2).map(|turn| turn % 2) {
        times[side].push(time(&mut command(side == 0, "plan -detailed-exitcode"))?);
    }
    let [ours, theirs] = times.map(median);
    println!("| Medians of {rounds} rounds | hullform | Terraform | Ratio |\n|---|---|---|---|");
    let ratio = theirs / ours;
    println!(
        "| Plan with `aws_eks_cluster_auth`, nothing changed | {ours:.2} s | {theirs:.2} s | {ratio:.1}x |"
    );
    Ok(())
}

/// The sandbox does not take a token of EKS, so the provider only waits for one.
fn provider(workspace: &Workspace) -> String {
    let admin = workspace.sandbox.admin();
    format!(
        r#"
provider "aws" {{
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}}
data "aws_eks_cluster_auth" "this" {{ name = "bench" }}
provider "kubernetes" {{
  host                   = {:?}
  cluster_ca_certificate = {:?}
  token                  = startswith(data.aws_eks_cluster_auth.this.token, "k8s-aws-v1.") ? {:?} : "none"
}}
"#,
        admin.url, admin.ca_pem, admin.token
    )
}
