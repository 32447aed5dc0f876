//! Measures how time and memory grow when each instance of a block reads a value that holds them all.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::measure::{median, peak_memory, time};

const SIZE: usize = 1000;
const PAIRS: usize = 5;

const SPLAT: &str = r#"
resource "kubernetes_config_map_v1" "a" {
  count = length(local.all)
  metadata { name = "a${count.index}" }
}
resource "kubernetes_config_map_v1" "b" {
  count = length(local.all)
  metadata { name = "b${count.index}" }
  data = { peer = element(kubernetes_config_map_v1.a.*.id, count.index) }
}
"#;
const TYPED_MAP: &str = r#"
module "app" {
  source   = "./app"
  for_each = local.all
  name     = each.key
  all      = local.all
}
"#;
const APP: &str = r#"
variable "name" {}
variable "all" { type = map(object({ port = string, tier = optional(string, "web") })) }
resource "kubernetes_config_map_v1" "this" {
  metadata { name = var.name }
  data = var.all[var.name]
}
"#;

pub fn run(hullform: &Path) -> Result<()> {
    println!(
        "\n| `validate`, 10,000 instances against 1,000 | time | peak memory |\n|---|---|---|"
    );
    for (name, main) in
        [("a splat inside `count`", SPLAT), ("a typed map for each module instance", TYPED_MAP)]
    {
        let written = |size: usize| {
            let directory = tempfile::tempdir()?;
            let keys = format!("setproduct(range({}), range(100))", size / 100);
            let all =
                format!(r#"{{ for key in {keys} : "k${{join("-", key)}}" => {{ port = 80 }} }}"#);
            fs::write(directory.path().join("main.tf"), format!("locals {{ all = {all} }}{main}"))?;
            fs::create_dir(directory.path().join("app"))?;
            fs::write(directory.path().join("app/main.tf"), APP)?;
            anyhow::Ok(directory)
        };
        let (large, small) = (written(10 * SIZE)?, written(SIZE)?);
        let ratio = |measure: fn(&mut Command) -> Result<f64>| {
            let of =
                |path: &Path| measure(Command::new(hullform).arg("validate").current_dir(path));
            let pairs = (0..PAIRS).map(|_| Ok(of(large.path())? / of(small.path())?));
            pairs.collect::<Result<_>>().map(median)
        };
        println!("| {name} | {:.1}x | {:.1}x |", ratio(time)?, ratio(peak_memory)?);
    }
    Ok(())
}
