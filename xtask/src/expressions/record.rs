//! Asks the real Terraform. It takes half a second to start, so all cases go into one configuration.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::{Case, FOLDER, FUNCTIONS, Line, UNKNOWNS, probes, summarize, tables};
use crate::tools::{Terraform, stdout_of};

/// Separates the answers of one batch. It is an object, so that it shows in a type as well.
const DIVIDER: &str = "{ next_answer = true }";

/// Rewrites the result of every case, and the list of functions.
pub fn record() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let session = Session::start(directory.path())?;
    let mut tables = tables()?;
    let lines = tables.iter_mut().flat_map(|table| &mut table.lines);
    let mut cases: BTreeMap<String, &mut Case> = (lines.filter_map(Line::case_mut).enumerate())
        .map(|(index, case)| (format!("case_{index}"), case))
        .collect();
    let total = cases.len();
    for (name, case) in &cases {
        fs::write(session.directory.join(format!("{name}.tf")), declaration(name, case))?;
    }
    session.take_out_failures(&mut cases)?;

    let names = cases.keys().map(|name| format!("local.{name}"));
    let answers = session.ask("local.batch", names.clone().flat_map(|name| probes(&name)))?;
    let types = session.ask("type(local.batch)", names)?;
    for ((case, answers), ty) in cases.into_values().zip(answers.as_chunks().0).zip(types) {
        case.terraform = summarize(answers.each_ref().map(String::as_str), &ty);
    }
    tables.iter().try_for_each(|table| table.write())?;
    fs::write(crate::workspace_root().join(FOLDER).join(FUNCTIONS), session.functions()?)?;
    println!("recorded {total} cases");
    Ok(())
}

fn declaration(name: &str, case: &Case) -> String {
    match case.variable() {
        Some((ty, default)) => format!(
            "variable {name} {{\n type = {ty}\n default = {default}\n}}\n\
             locals {{ {name} = var.{name} }}\n"
        ),
        None => format!("locals {{ {name} = {} }}\n", case.source),
    }
}

struct Session<'a> {
    terraform: Terraform,
    directory: &'a Path,
}

impl<'a> Session<'a> {
    fn start(directory: &'a Path) -> Result<Self> {
        let unknowns = UNKNOWNS.iter().map(|(name, ty)| {
            format!("{name} = convert(jsondecode(terraform_data.later.id), {ty})\n")
        });
        let main = format!(
            r#"terraform {{
                 required_providers {{
                   kubernetes = {{ source = "hashicorp/kubernetes" }}
                   terraform  = {{ source = "terraform.io/builtin/terraform" }}
                 }}
               }}
               resource "terraform_data" "later" {{}}
               locals {{
                 files = "{FOLDER}/files"
                 unknown = {{ {} }}
               }}"#,
            unknowns.collect::<String>()
        );
        fs::write(directory.join("main.tf"), main)?;
        let testdata = crate::workspace_root().join("testdata");
        std::os::unix::fs::symlink(testdata, directory.join("testdata"))?;
        let session = Self { terraform: Terraform::find()?, directory };
        stdout_of(&mut session.command(&["init"]))?;
        Ok(session)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.terraform.command(self.directory);
        command.args(arguments);
        command
    }

    /// Terraform stops after the first stage that has errors, so this takes a few rounds.
    fn take_out_failures(&self, cases: &mut BTreeMap<String, &mut Case>) -> Result<()> {
        loop {
            let output = self.command(&["plan", "-json"]).output()?;
            if output.status.success() {
                return Ok(());
            }
            let before = cases.len();
            for event in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Json>() {
                let diagnostic = &event?["diagnostic"];
                if diagnostic["severity"] == "error"
                    && let Some(file) = diagnostic["range"]["filename"].as_str()
                    && let Some(case) = cases.remove(file.trim_end_matches(".tf"))
                {
                    let summary = diagnostic["summary"].as_str().unwrap_or_default();
                    case.terraform = format!("error: {summary}");
                    fs::remove_file(self.directory.join(file))?;
                }
            }
            let printed = [output.stdout, output.stderr].concat();
            let printed = String::from_utf8_lossy(&printed);
            ensure!(cases.len() < before, "the plan failed, and no case is to blame\n{printed}");
        }
    }

    /// The console's answer to `question` about a tuple of the `expressions`, split into its parts.
    fn ask(
        &self,
        question: &str,
        expressions: impl Iterator<Item = String>,
    ) -> Result<Vec<String>> {
        let members: Vec<_> = expressions.map(|member| format!("{DIVIDER}, {member},\n")).collect();
        let batch = format!("locals {{ batch = [{} {DIVIDER}] }}", members.concat());
        fs::write(self.directory.join("batch.tf"), batch)?;
        let input = self.directory.join("question");
        fs::write(&input, question)?;
        let answer = stdout_of(self.command(&["console", "-plan"]).stdin(File::open(input)?))?;
        // A divider takes three lines, and its name is on the second.
        let lines: Vec<&str> = answer.split('\n').collect();
        let parts = lines.split(|line| line.contains("next_answer")).skip(1).take(members.len());
        let parts = parts.map(|part| Some(part.get(1..part.len().checked_sub(1)?)?.join("\n")));
        let parts = parts.collect::<Option<Vec<_>>>().filter(|parts| parts.len() == members.len());
        parts.with_context(|| format!("the console's answer is incomplete\n{answer}"))
    }

    /// One name a line.
    fn functions(&self) -> Result<String> {
        let ask = |arguments| -> Result<Json> {
            Ok(serde_json::from_str(&stdout_of(&mut self.command(arguments))?)?)
        };
        let names = |functions: &Json, prefix: &str| -> Result<String> {
            let names = functions.as_object().context("no functions are listed")?.keys();
            let names = names.filter(|name| !name.starts_with("core::"));
            Ok(names.map(|name| format!("{prefix}{name}\n")).collect())
        };
        let core = ask(&["metadata", "functions", "-json"])?;
        let schemas = ask(&["providers", "schema", "-json"])?;
        let of = |source: &str| &schemas["provider_schemas"][source]["functions"];
        Ok(names(&core["function_signatures"], "")?
            + &names(of("registry.terraform.io/hashicorp/kubernetes"), "provider::kubernetes::")?
            + &names(of("terraform.io/builtin/terraform"), "provider::terraform::")?)
    }
}
