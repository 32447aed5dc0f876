//! `cargo xtask soak`: the slow tests, and the long variants of the seeded ones.

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::node::Node;

const VARIABLE: &str = "HULLFORM_SOAK";
const TESTS: &[&str] = &[
    "conformance::terraform_accepts",
    "crashes::",
    "exclusive::in_objects_that_we_adopt",
    "faults::a_fifth",
    "guarantees::rule::",
    "lock::a_term_of_over_a_minute",
    "loss::records::a_rename_of_the_stack",
    "rollback::a_release",
    "sequences::",
    "the_run_after_a_kill_converges",
];

const NODE_TEST: &str = "rollouts::a_container_that_exits_at_once";

pub fn is_on() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

/// `usual` seeds, or ten times as many.
pub fn seeds(usual: u64) -> Range<u64> {
    0..usual * if is_on() { 10 } else { 1 }
}

pub fn run() -> Result<()> {
    let mut test = crate::cargo();
    test.args(["test", "--test", "e2e", "--", "--nocapture", "--include-ignored"])
        .args(TESTS)
        .env(VARIABLE, "1");
    ensure!(test.status()?.success(), "the soak failed");
    crate::offline::test_aws()?;
    let node = Node { tests: Some(NODE_TEST.to_owned()), ..Node::default() };
    node.in_namespaces(&[(VARIABLE, "1")])
}
