//! The modules depend on each other only as `docs/architecture.md` allows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use regex::Regex;
use xtask::workspace_root;

use crate::support::imports::{Import, imports};

/// One line for each breach of a rule.
type Violations = BTreeSet<String>;

/// The top-level module that a file belongs to.
fn module(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

/// Each pair of a file and another top-level module that it imports from. `lib.rs` is no module.
fn crossings(imports: &[Import]) -> BTreeSet<(&str, &str)> {
    let pairs = imports.iter().flat_map(|import| {
        import.through.iter().chain([&import.to]).map(|to| (import.from.as_str(), module(to)))
    });
    pairs.filter(|(from, to)| *from != "lib.rs" && module(from) != *to).collect()
}

fn imports_against_the_layers(imports: &[Import], page: &str) -> Violations {
    let row = Regex::new(r"(?m)^\| (\d+) \|([^|]+)").unwrap();
    let mut layers = BTreeMap::new();
    for (_, [layer, names]) in row.captures_iter(page).map(|it| it.extract()) {
        let layer: u32 = layer.parse().unwrap();
        layers.extend(names.split('`').skip(1).step_by(2).map(|name| (name, layer)));
    }
    let files = imports.iter().flat_map(|it| [&it.from, &it.to]).filter(|it| *it != "lib.rs");
    let modules: BTreeSet<_> = files.map(|file| module(file)).collect();
    let listed: BTreeSet<_> = layers.keys().copied().collect();
    if modules != listed {
        let odd = modules.symmetric_difference(&listed);
        return odd.map(|name| format!("the table and src/ disagree on `{name}`")).collect();
    }
    let mut upward = crossings(imports);
    upward.retain(|(from, to)| layers.get(to).is_none_or(|to| *to >= layers[module(from)]));
    upward.iter().map(|(from, to)| format!("{from} imports `{to}`")).collect()
}

fn cycles(imports: &[Import]) -> Violations {
    let inside = |it: &&Import| it.from != it.to && module(&it.from) == module(&it.to);
    let edges = imports.iter().filter(|it| !it.is_reexport).filter(inside).collect_vec();
    let files = edges.iter().flat_map(|it| [&it.from, &it.to]).unique().collect_vec();
    let index = |file| files.iter().position(|it| *it == file).unwrap() as u32;
    let graph =
        DiGraph::<(), ()>::from_edges(edges.iter().map(|it| (index(&it.from), index(&it.to))));
    let mut names: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let components = kosaraju_scc(&graph).into_iter().enumerate();
    let component_of: BTreeMap<_, _> = components
        .flat_map(|(number, nodes)| nodes.into_iter().map(move |it| (it, number)))
        .collect();
    let component = |file| component_of[&index(file).into()];
    for edge in edges.iter().filter(|it| component(&it.from) == component(&it.to)) {
        names.entry((&edge.from, &edge.to)).or_default().insert(&edge.name);
    }
    let lines = names.iter();
    lines
        .map(|((from, to), names)| format!("{from} -> {to}: {}", names.iter().join(", ")))
        .collect()
}

fn implementations_in_the_engine(imports: &[Import]) -> Violations {
    let mut found = crossings(imports);
    found.retain(|(from, to)| {
        matches!(module(from), "engine" | "provider")
            && matches!(*to, "providers" | "backend" | "cluster")
    });
    found.iter().map(|(from, to)| format!("{from} imports `{to}`")).collect()
}

fn bypasses_of_the_registry(imports: &[Import]) -> Violations {
    let outside = imports.iter().filter(|it| module(&it.from) != "providers");
    let pairs = outside.flat_map(|it| it.named.iter().map(|file| (&it.from, file)));
    pairs
        .filter(|(_, file)| module(file) == "providers")
        .filter(|(from, file)| module(from) != "cli" || *file != "providers/mod.rs")
        .map(|(from, file)| format!("{from} imports {file}"))
        .collect()
}

fn undocumented_types(imports: &[Import]) -> Violations {
    let crossing = imports.iter().filter(|it| module(&it.from) != module(&it.to));
    let undocumented = crossing.filter(|it| it.is_undocumented_type);
    undocumented.map(|it| format!("{}: {}", it.to, it.name)).collect()
}

static HULLFORM: LazyLock<Vec<Import>> = LazyLock::new(|| {
    imports(&|file| fs::read_to_string(workspace_root().join("src").join(file)).ok())
});

#[track_caller]
fn assert_are(violations: Violations, expected: &[&str]) {
    assert!(violations.iter().eq(expected), "found:\n{}", violations.iter().join("\n"));
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    let page = fs::read_to_string(workspace_root().join("docs/architecture.md")).unwrap();
    assert_are(imports_against_the_layers(&HULLFORM, &page), &[]);
}

#[test]
fn the_files_of_a_module_form_no_cycle() {
    assert_are(cycles(&HULLFORM), &[]);
}

#[test]
fn the_engine_imports_no_implementation() {
    assert_are(implementations_in_the_engine(&HULLFORM), &[]);
}

#[test]
fn only_the_cli_imports_the_providers_and_only_their_registry() {
    assert_are(bypasses_of_the_registry(&HULLFORM), &[]);
}

#[test]
fn a_type_that_another_module_uses_has_a_doc_comment() {
    assert_are(undocumented_types(&HULLFORM), &[]);
}

/// Each check finds what it is for, in small made-up crates.
mod checks {
    use super::*;

    fn sample(files: &[(&str, &str)]) -> Vec<Import> {
        imports(&|name| files.iter().find(|it| it.0 == name).map(|it| it.1.to_owned()))
    }

    /// The ways in which a file can name `Item` of the module at `path`.
    fn spellings(path: &str) -> [String; 9] {
        let (parent, name) = path.rsplit_once("::").unwrap();
        [
            format!("use {path}::Item;"),
            format!("use {parent}::{{{name}::{{Item as Other}}}};"),
            format!("use {parent}::{name}::{{self}}; fn f(_: {name}::Item) {{}}"),
            format!("use {path}::*; fn f(_: Item) {{}}"),
            format!("fn f() {{ use {path}::Item; }}"),
            format!("fn f() {{ {path}::Item::new(); }}"),
            format!("fn f(_: Vec<{path}::Item>) {{}}"),
            format!("fn f() {{ matches!(1, ({path}::Item::One, _)); }}"),
            format!("#[cfg(unix)] impl {path}::Item {{}}"),
        ]
    }

    fn layered(low: &str, table: &str) -> Violations {
        let imports = sample(&[
            ("lib.rs", "mod high; mod low; pub use high::Item;"),
            ("high.rs", "pub struct Item; use crate::low::Base;"),
            ("low.rs", &format!("pub struct Base; {low}")),
        ]);
        imports_against_the_layers(&imports, table)
    }

    const TABLE: &str = "| 10 | `high` | uses `low` |\n| 9 | `low` | |";

    #[test]
    fn an_upward_import_is_found_however_it_is_written() {
        let others = ["pub use crate::high::Item;", "use crate::Item;"].map(String::from);
        for code in [&spellings("crate::high")[..], &spellings("super::high"), &others].concat() {
            println!("{code}");
            assert_are(layered(&code, TABLE), &["low.rs imports `high`"]);
        }
    }

    #[test]
    fn tests_comments_and_strings_import_nothing() {
        let code = r#"
            /// See crate::high::Item.
            fn f() { println!("crate::high::Item"); }
            #[cfg(test)] use crate::high::Item;
            #[cfg(test)] mod tests;
            #[cfg(test)] mod more { use crate::high::Item; }
            impl Base { #[cfg(test)] fn f(_: crate::high::Item) {} }
        "#;
        assert_are(layered(code, TABLE), &[]);
    }

    #[test]
    fn an_import_within_a_layer_and_a_stale_table_are_found() {
        assert_are(layered("", "| 1 | `high`, `low` | |"), &["high.rs imports `low`"]);
        assert_are(
            layered("", "| 1 | `high`, `old` | |"),
            &["the table and src/ disagree on `low`", "the table and src/ disagree on `old`"],
        );
    }

    fn nested(root: &str, deep: &str) -> Violations {
        cycles(&sample(&[
            ("lib.rs", "mod m;"),
            ("m/mod.rs", &format!("mod a; mod b; pub use a::Item; pub struct Root; {root}")),
            ("m/a.rs", "pub struct Item; use super::b::Deep;"),
            ("m/b/mod.rs", "mod deep; pub use deep::Deep;"),
            ("m/b/deep.rs", &format!("pub struct Deep; {deep}")),
        ]))
    }

    #[test]
    fn a_cycle_is_found_at_any_depth_and_through_a_reexport() {
        for code in [spellings("crate::m"), spellings("super::super::a")].concat() {
            println!("{code}");
            let found = nested("", &code);
            assert!(found.contains("m/a.rs -> m/b/deep.rs: Deep"), "{found:?}");
            assert!(found.iter().any(|it| it.starts_with("m/b/deep.rs -> m/a.rs: Item")));
        }
    }

    #[test]
    fn a_reexport_is_an_import_only_where_the_file_uses_it() {
        assert_are(nested("fn f(a: u8) -> u8 { a }", "use crate::m::Root;"), &[]);
        assert_are(
            nested("fn f(_: Item) {}", "use crate::m::Root;"),
            &[
                "m/a.rs -> m/b/deep.rs: Deep",
                "m/b/deep.rs -> m/mod.rs: Root",
                "m/mod.rs -> m/a.rs: Item",
            ],
        );
    }

    fn shaped(user: &str, code: &str) -> Vec<Import> {
        sample(&[
            ("lib.rs", &format!("mod providers; mod backend; mod cluster; mod {user};")),
            ("providers/mod.rs", "pub mod helm; pub use helm::Item;"),
            ("providers/helm.rs", "pub struct Item;"),
            ("backend.rs", "/// Documented.\npub struct Item; pub fn open() {}"),
            ("cluster.rs", "pub enum Item {} pub trait Unused {} fn f(_: &dyn Unused) {}"),
            (&format!("{user}.rs"), code),
        ])
    }

    #[test]
    fn an_implementation_in_the_engine_is_found() {
        for name in ["providers", "backend", "cluster"] {
            let code = format!("use crate::{name}::Item;");
            for user in ["engine", "provider"] {
                let expected = format!("{user}.rs imports `{name}`");
                assert_are(implementations_in_the_engine(&shaped(user, &code)), &[&expected]);
            }
            assert_are(implementations_in_the_engine(&shaped("cli", &code)), &[]);
        }
    }

    #[test]
    fn a_bypass_of_the_registry_is_found() {
        let check = |user, code| bypasses_of_the_registry(&shaped(user, code));
        assert_are(check("cli", "use crate::providers::Item; fn f(_: Item) {}"), &[]);
        for code in [
            "use crate::providers::helm::Item;",
            "use crate::providers; fn f(_: providers::helm::Item) {}",
        ] {
            assert_are(check("cli", code), &["cli.rs imports providers/helm.rs"]);
        }
        let found = check("report", "use crate::providers::Item;");
        assert_are(found, &["report.rs imports providers/mod.rs"]);
    }

    #[test]
    fn a_missing_doc_comment_is_found_where_the_type_is_defined() {
        let code = "use crate::{backend::{self, open}, cluster, providers::Item};
                    fn f(_: backend::Item, _: cluster::Item) {}";
        let found = undocumented_types(&shaped("cli", code));
        assert_are(found, &["cluster.rs: Item", "providers/helm.rs: Item"]);
    }
}
