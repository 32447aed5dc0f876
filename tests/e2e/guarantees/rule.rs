//! Nothing is lost that the plan did not show as lost: random sequences of configurations over all
//! families, with outside edits and kills.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::FAMILIES;
use super::case::constant_member;
use super::families::EXTRA;
use super::family::{Family, Inventory, NAMES, Place};
use crate::support::deletion::{also_deletes, planned_changes};
use crate::support::{Ending, Project};

const STEPS: usize = 6;
const APPLY: &[&str] = &["apply", "--auto-approve", "--json"];

/// One family's part of a sequence.
struct Track {
    family: Family,
    /// The name and value of each block, by its label.
    blocks: BTreeMap<&'static str, (&'static str, &'static str)>,
    /// What was there when it was last seen, and the address that each name had then.
    inventory: Inventory,
    addresses: BTreeMap<&'static str, String>,
    /// The steps of the plans since then.
    changes: Vec<Value>,
}

impl Track {
    /// Drops, adds, renames and changes blocks, and adds or removes their `count`.
    fn next_blocks(&mut self, random: &mut StdRng) -> String {
        if self.blocks.is_empty() || random.random_ratio(2, 3) {
            let mut names = NAMES;
            names.shuffle(random);
            if let Place::Server = self.family.place {
                // As in Terraform, a name cannot pass from one block to another in one run.
                names = [["a0", "a1"].choose(random).unwrap(), "b0", ""];
            }
            self.blocks.clear();
            for (label, name) in ["x", "y"].into_iter().zip(names) {
                if random.random_ratio(3, 4) {
                    self.blocks.insert(label, (name, ["1", EXTRA].choose(random).unwrap()));
                }
            }
        }
        let blocks = self.blocks.iter().map(|(label, (name, value))| {
            let count = ["", "count = 1"].choose(random).unwrap();
            self.family.block(label, name, &format!("{value:?}"), count)
        });
        blocks.collect()
    }

    fn meddle(&mut self, project: &Project, random: &mut StdRng) {
        let (name, is_chosen) = (NAMES.choose(random).unwrap(), random.random_ratio(1, 3));
        if is_chosen
            && self.inventory.contains_key(*name)
            && self.family.remove_by_hand(project, name)
        {
            self.inventory = self.family.inventory(project);
        }
    }

    fn shows_as_lost(&self, project: &Project, change: &Value, name: &str) -> bool {
        let deletes = change["change"]["actions"].as_array().unwrap().contains(&"delete".into());
        let Place::Outside { subject, is_taken_along, .. } = self.family.place else {
            if let Place::Server = self.family.place {
                return deletes && change["change"]["before"]["name"] == name;
            }
            let address = change["address"].as_str().map(|it| it.trim_end_matches("[0]"));
            return deletes && address == Some(&self.addresses[name]);
        };
        let subject = subject.replace("TEST_NAME", project.name()).replace("NAME", name);
        if is_taken_along {
            return also_deletes(change).any(|it| it == subject);
        }
        // A new name reads `OLD -> NEW`.
        let mut sides = change["hullform"]["subject"].as_str().unwrap().split(" -> ");
        deletes && sides.next().unwrap().ends_with(&subject)
    }

    fn check(&mut self, project: &Project, changes: &[Value], was_killed: bool, place: &str) {
        self.changes.extend_from_slice(changes);
        // The state is seen through outputs, which a run that was killed has not written.
        if was_killed && matches!(self.family.place, Place::State { .. }) {
            return;
        }
        if was_killed {
            self.family.clean_up_after_a_kill(project);
        }
        let (ty, now) = (self.family.resource_type, self.family.inventory(project));
        for (name, _) in self.inventory.iter().filter(|(name, it)| now.get(*name) != Some(it)) {
            assert!(
                self.changes.iter().any(|change| self.shows_as_lost(project, change, name)),
                "{place}: {ty} {name} is lost, but the plan was\n{}",
                itertools::join(self.changes.iter().filter(|change| change["type"] == ty), "\n")
            );
        }
        let names = self.blocks.iter().map(|(label, (name, _))| (*name, format!("{ty}.{label}")));
        self.addresses = names.collect();
        if !was_killed {
            let present = now.keys().map(String::as_str).filter(|name| NAMES.contains(name));
            let wanted = self.addresses.keys().copied();
            assert_eq!(Vec::from_iter(present), Vec::from_iter(wanted), "{place}: {ty}");
        }
        (self.inventory, self.changes) = (now, vec![]);
    }
}

fn follow(seed: u64) {
    let project = Project::with_named_stack().with_helm();
    let random = &mut StdRng::seed_from_u64(seed);
    let mut tracks = Vec::from_iter(FAMILIES.iter().map(|family| Track {
        family: family(),
        blocks: BTreeMap::new(),
        inventory: Inventory::new(),
        addresses: BTreeMap::new(),
        changes: vec![],
    }));
    tracks.iter().for_each(|track| (track.family.prepare)(&project));
    for step in 0..STEPS {
        tracks.iter_mut().for_each(|track| track.meddle(&project, random));
        let blocks: String = tracks.iter_mut().map(|track| track.next_blocks(random)).collect();
        project.configure(&[&constant_member(), &blocks]);
        let ending = if (1..STEPS - 1).contains(&step) && random.random_ratio(1, 2) {
            project.kill_after(APPLY, random.random_range(0..16))
        } else {
            Ending::Finished(project.run(APPLY))
        };
        let (stdout, was_killed) = match ending {
            Ending::Killed { stdout } => (stdout, true),
            Ending::Finished(output) => (output.success().stdout, false),
        };
        let (changes, place) = (planned_changes(&stdout), format!("seed {seed}, step {step}"));
        tracks.iter_mut().for_each(|track| track.check(&project, &changes, was_killed, &place));
    }
    project.run(&["plan", "--detailed-exitcode"]).success();
    println!("seed {seed}: {STEPS} steps");
}

#[test]
fn all_that_disappears_was_shown_in_the_plan() {
    xtask::soak::seeds(2).for_each(follow);
}
