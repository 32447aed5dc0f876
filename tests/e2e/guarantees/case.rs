//! One cell of the table: a project with instances of one family.

use super::family::{Family, Inventory, Place};
use crate::support::deletion::APPLY;
use crate::support::hcl::resource;
use crate::support::{Output, Project};

pub struct Case {
    pub project: Project,
    pub family: Family,
}

/// A member that every configuration keeps, so that none is refused for being empty.
pub fn constant_member() -> String {
    resource("service_account_v1", "constant", "")
}

impl Case {
    pub fn new(family: Family) -> Self {
        let project = Project::with_named_stack().with_helm();
        (family.prepare)(&project);
        Self { project, family }
    }

    pub fn address(&self, label: &str) -> String {
        format!("{}.{label}", self.family.resource_type)
    }

    pub fn block(&self, label: &str, name: &str, more: &str) -> String {
        self.family.block(label, name, "\"1\"", more)
    }

    /// The block `this`, with the name `a0`.
    pub fn this(&self, more: &str) -> String {
        self.block("this", "a0", more)
    }

    /// The block `this`, with the names `a0` and onwards.
    pub fn counted(&self, count: usize, more: &str) -> String {
        self.block("this", "a${count.index}", &format!("count = {count}\n{more}"))
    }

    /// The flag that replaces the block `this`.
    pub fn replace_flag(&self) -> String {
        format!("--replace={}", self.address("this"))
    }

    pub fn configure(&self, blocks: &[&str]) {
        self.project.configure(&[&[&*constant_member()], blocks].concat());
    }

    #[track_caller]
    pub fn apply(&self, blocks: &[&str]) -> Output {
        self.configure(blocks);
        self.project.apply().success()
    }

    /// Applies, and gives the things that exist then, which must be those of these names.
    #[track_caller]
    pub fn create(&self, blocks: &[&str], names: &[&str]) -> Inventory {
        self.apply(blocks);
        let inventory = self.inventory();
        assert_eq!(Vec::from_iter(inventory.keys()), names);
        inventory
    }

    /// Asserts that an apply of these blocks fails before its first write.
    #[track_caller]
    pub fn refuses(&self, blocks: &[&str], flags: &[&str]) -> Output {
        self.configure(blocks);
        self.project.refuses(&[APPLY, flags].concat())
    }

    #[track_caller]
    pub fn inventory(&self) -> Inventory {
        self.family.inventory(&self.project)
    }

    /// The addresses of the family's members.
    #[track_caller]
    pub fn members(&self) -> Vec<String> {
        let list = self.project.run(&["state", "list"]).success().stdout;
        list.lines().filter(|it| it.starts_with(&self.address(""))).map(str::to_owned).collect()
    }

    /// Asserts that exactly the things of these names are left, and a member for each.
    #[track_caller]
    pub fn assert_left(&self, names: &[&str]) -> Inventory {
        let (inventory, members) = (self.inventory(), self.members());
        assert_eq!(Vec::from_iter(inventory.keys()), names);
        assert_eq!(members.len(), names.len(), "the members are {members:?}");
        inventory
    }

    /// Asserts that nothing is left of the stack or of its things.
    #[track_caller]
    pub fn assert_destroyed(&self) {
        let stored = "get configmaps,secrets,leases --selector=hullform.dev/store-of --output=name";
        assert_eq!(self.project.by_hand(stored).stdout, "");
        if !matches!(self.family.place, Place::State { .. }) {
            assert_eq!(self.inventory(), Inventory::new());
        }
    }
}
