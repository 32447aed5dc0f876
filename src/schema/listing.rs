//! Makes `docs/resources.md` from the tables of types, and keeps it fresh.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::plain::plain_type_names;
use super::{BlockType, Family, ResourceType};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/resources.md");
const INTRODUCTION: &str = "# Supported types

`cargo xtask generate` writes this page. The arguments of each type are those that its provider documents.
";

/// A row for each first cell, with all the names that it has.
fn section(
    title: &str,
    heading: &str,
    rows: impl Iterator<Item = (String, &'static str)>,
) -> String {
    let rows: BTreeMap<_, _> = rows.into_group_map().into_iter().collect();
    let row = |(cell, names): (String, Vec<_>)| format!("| {cell} | `{}` |\n", names.join("`, `"));
    format!(
        "\n## {title}\n\n| {heading} | Types |\n|---|---|\n{}",
        rows.into_iter().map(row).join("")
    )
}

fn kind_cell(kind: Option<(&str, &str)>) -> String {
    kind.map_or("any, or none".to_owned(), |(version, kind)| format!("{kind} ({version})"))
}

fn page() -> String {
    let objects = ResourceType::all().map(|ty| (kind_cell(ty.kind), ty.name));
    let families = [
        ("Resources that patch an object", Family::Patch),
        ("Resources that request a credential", Family::Request),
        ("Ephemeral resources", Family::Ephemeral),
        ("Data sources", Family::Data),
    ]
    .map(|(title, family)| {
        section(title, "Kind", BlockType::all(family).map(|ty| (kind_cell(ty.kind), ty.name)))
    });
    let others =
        [("Resources", "resource"), ("Ephemeral resources", "ephemeral"), ("Data sources", "data")]
            .map(|(title, mode)| {
                let provider = |name: &str| name.split('_').take(1).collect();
                let rows = plain_type_names(mode).map(|name| (provider(name), name));
                section(&format!("{title} of the small providers"), "Provider", rows)
            });
    [INTRODUCTION, &section("Resources", "Kind", objects), &families.concat(), &others.concat()]
        .concat()
}

#[test]
fn the_page_of_supported_types_is_fresh() {
    if std::env::var_os("HULLFORM_GENERATE").is_some() {
        std::fs::write(PAGE, page()).unwrap();
    }
    let stored = std::fs::read_to_string(PAGE).unwrap();
    assert!(stored == page(), "docs/resources.md is stale: run `cargo xtask generate`");
}
