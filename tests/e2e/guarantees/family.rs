//! What the guarantees need to know of a family of resources.

use std::collections::BTreeMap;

use indoc::formatdoc;

use crate::support::Project;
use crate::support::deletion::planned_changes;
use crate::support::plugins::postgres;

/// The names that an instance can have. A name says which thing it is, whatever its address, and a
/// new name is a replacement.
pub const NAMES: [&str; 3] = ["a0", "a1", "b0"];

/// The things that exist by name, each with a text that changes when it is made anew.
pub type Inventory = BTreeMap<String, String>;

/// One row of the table.
pub struct Family {
    pub resource_type: &'static str,
    /// Makes what its instances need, outside the stack.
    pub prepare: fn(&Project),
    /// A block's arguments. `NAME` stands for its name in a string, and `VALUE` for an expression.
    pub arguments: &'static str,
    /// Whether another value is an update, and not a replacement.
    pub updates_in_place: bool,
    pub place: Place,
}

/// Where the thing that an instance manages is.
pub enum Place {
    /// In the cluster or on the disk, where it is seen without hullform.
    Outside {
        inventory: fn(&Project) -> Inventory,
        /// Removes the thing of this name, which exists.
        remove_by_hand: fn(&Project, &str),
        /// How a plan calls it, with `NAME` for its name.
        subject: &'static str,
        /// Whether a plan lists it under a step, and not as the subject of one.
        is_taken_along: bool,
    },
    /// A function in PostgreSQL, where it is seen without hullform. Only the stack's state says whose it is.
    Server,
    /// In the stack's state, where it is seen through an output. The fields are attributes.
    State { name: &'static str, secret: &'static str },
}

/// The schema that holds a project's functions.
pub fn schema_of(project: &Project) -> String {
    project.name().replace('-', "_")
}

impl Family {
    /// A block, and the output through which it is seen if it needs one.
    pub fn block(&self, label: &str, name: &str, value: &str, more: &str) -> String {
        let ty = self.resource_type;
        let arguments = self.arguments.replace("VALUE", value);
        let arguments = arguments.split("TEST_NAME").map(|part| part.replace("NAME", name));
        let arguments = Vec::from_iter(arguments).join("TEST_NAME");
        let block = format!("resource \"{ty}\" \"{label}\" {{\n{arguments}\n{more}\n}}\n");
        let Place::State { name, secret } = self.place else { return block };
        formatdoc! {r#"
            {block}
            output "{ty}_{label}" {{
              value     = [for it in flatten([{ty}.{label}]) : [it.{name}, it.{secret}]]
              sensitive = true
            }}
        "#}
    }

    /// Returns whether that can be done.
    pub fn remove_by_hand(&self, project: &Project, name: &str) -> bool {
        match self.place {
            Place::Outside { remove_by_hand, .. } => remove_by_hand(project, name),
            Place::Server => {
                postgres().query(&format!("drop function {}.{name}", schema_of(project))).unwrap();
            }
            Place::State { .. } => return false,
        }
        true
    }

    /// A kill can come between a plugin's answer and the write that stores it. The next run must say
    /// so, and the user then imports the thing or, as here, deletes it.
    #[track_caller]
    pub fn clean_up_after_a_kill(&self, project: &Project) {
        let Place::Server = self.place else { return };
        let plan = project.run(&["plan", "--destroy", "--json"]).success();
        let changes = planned_changes(&plan.stdout);
        for name in self.inventory(project).keys() {
            if changes.iter().all(|it| it["change"]["before"]["name"] != **name) {
                assert!(plan.stdout.contains("may exist"), "{name} is forgotten\n{plan:?}");
                self.remove_by_hand(project, name);
            }
        }
    }

    /// For things in the state, it is that of the last apply that succeeded.
    #[track_caller]
    pub fn inventory(&self, project: &Project) -> Inventory {
        match self.place {
            Place::Outside { inventory, .. } => return inventory(project),
            Place::Server => {
                let own = format!("pronamespace = '{}'::regnamespace", schema_of(project));
                let rows =
                    postgres().query(&format!("select proname, oid from pg_proc where {own}"));
                let pair = |row: &str| row.split_once('|').map(|(it, oid)| (it.into(), oid.into()));
                return rows.unwrap().lines().filter_map(pair).collect();
            }
            Place::State { .. } => {}
        }
        let outputs = project.run(&["output", "--json"]).success().json();
        let outputs = outputs.as_object().unwrap().iter();
        outputs
            .filter(|(name, _)| name.starts_with(self.resource_type))
            .flat_map(|(_, output)| output["value"].as_array().unwrap())
            .map(|pair| serde_json::from_value::<(String, String)>(pair.clone()).unwrap())
            .collect()
    }
}
