//! The same files, applied by hullform in one project and by Terraform in another.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::deletion::planned_changes;
use crate::support::{Invocation, Output, Project};

/// The attributes that differ between any two objects.
const MADE_UP: [&str; 2] = ["create_date", "unique_id"];

pub struct Pair {
    pub ours: Project,
    pub theirs: Project,
    /// For both programs.
    pub variables: Vec<(&'static str, &'static str)>,
}

/// The actions of each step by its address, and the values that it knows beforehand.
type Steps = BTreeMap<String, (Value, Value)>;

impl Pair {
    /// `prepare` is given each project.
    pub fn new(prepare: impl Fn(&Project)) -> Self {
        let (ours, theirs) = (Project::with_named_stack(), Project::offline());
        [&ours, &theirs].into_iter().for_each(prepare);
        Self { ours, theirs, variables: vec![] }
    }

    /// Does something to the objects of both, which have their project's name.
    pub fn meddle(&self, change: impl Fn(&str)) {
        [self.ours.name(), self.theirs.name()].into_iter().for_each(change);
    }

    /// Applies the blocks with both programs, and asserts that they plan the same. That must be
    /// `expected`, as in `ADDRESS delete,create`, so that a step cannot pass by doing nothing.
    #[track_caller]
    pub fn apply(&self, blocks: &[&str], expected: &[&str]) {
        [&self.ours, &self.theirs].iter().for_each(|project| project.configure(blocks));
        self.compare(&[], expected);
    }

    /// Applies blocks on which both programs must fail.
    #[track_caller]
    pub fn fail(&self, blocks: &[&str]) {
        let apply = ["apply", "-auto-approve"];
        [&self.ours, &self.theirs].iter().for_each(|project| project.configure(blocks));
        self.run(self.ours.command(&apply)).failure();
        self.run(self.theirs.terraform(&apply)).failure();
    }

    #[track_caller]
    pub fn destroy(&self, expected: &[&str]) {
        self.compare(&["-destroy"], expected);
    }

    #[track_caller]
    fn compare(&self, flags: &[&str], expected: &[&str]) {
        if !self.theirs.has_file(".terraform") {
            self.terraform(&["init"]);
        }
        self.terraform(&[&["plan", "-out=plan"], flags].concat());
        let mut plan = self.terraform(&["show", "-json", "plan"]).json();
        let theirs = plan["resource_changes"].take();
        let theirs = steps(&self.theirs, theirs.as_array().map_or(&[], Vec::as_slice));
        self.terraform(&["apply", "plan"]);

        let applied = self.hullform(&[&["apply", "--auto-approve", "--json"], flags].concat());
        assert_eq!(steps(&self.ours, &planned_changes(&applied.stdout)), theirs);
        let listed = theirs.iter().map(|(address, (actions, _))| {
            let actions = actions.as_array().unwrap().iter().map(|it| it.as_str().unwrap());
            format!("{address} {}", itertools::join(actions, ","))
        });
        assert_eq!(Vec::from_iter(listed), expected);

        let outputs = ["output", "-json"];
        let [ours, theirs] = [self.hullform(&outputs), self.terraform(&outputs)]
            .map(|it| it.normalize(&it.json().to_string()));
        assert_eq!(ours, theirs);
    }

    #[track_caller]
    pub fn hullform(&self, args: &[&str]) -> Output {
        self.run(self.ours.command(args)).success()
    }

    #[track_caller]
    fn terraform(&self, args: &[&str]) -> Output {
        self.run(self.theirs.terraform(args)).success()
    }

    #[track_caller]
    fn run(&self, program: Invocation) -> Output {
        self.variables.iter().fold(program, |program, (name, it)| program.env(name, it)).run()
    }
}

fn steps(project: &Project, changes: &[Value]) -> Steps {
    let changes = changes.iter().filter(|it| it["change"]["actions"] != json!(["no-op"]));
    let step = |it: &Value| {
        let change = it["change"].to_string().replace(project.name(), "TEST_NAME");
        let change: Value = change.parse().unwrap();
        let after = known(&change["after"], &change["after_sensitive"]);
        (it["address"].as_str().unwrap().to_owned(), (change["actions"].clone(), after))
    };
    changes.map(step).collect()
}

/// Without what is unset or empty, which hullform leaves out, and what is sensitive, which it masks.
fn known(value: &Value, sensitive: &Value) -> Value {
    let kept = match value {
        _ if *sensitive == true => Value::Null,
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, it)| (key, known(it, &sensitive[key])));
            fields.filter(|(key, it)| !it.is_null() && !MADE_UP.contains(&key.as_str())).collect()
        }
        Value::Array(items) => {
            items.iter().zip(0..).map(|(it, at)| known(it, &sensitive[at])).collect()
        }
        other => other.clone(),
    };
    if kept == json!([]) || kept == json!({}) { Value::Null } else { kept }
}
