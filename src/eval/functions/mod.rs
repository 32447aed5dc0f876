//! The built-in functions, in one table made of a part for each family.

mod argument;
mod call_site;
mod conversion;
mod crypto;
mod encoding;
mod error;
mod file;
mod format;
mod json;
mod map;
mod network;
mod number;
mod pattern;
mod sequence;
mod set;
mod signature;
mod string;
mod template;
mod tfvars;
mod time;
mod yaml;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(super) use argument::{Handling, Parameter};
pub(super) use call_site::CallSite;
pub(super) use error::FunctionError;
pub(super) use file::read;
pub use json::encode as json_text;
pub(super) use signature::{Body, Function};
pub use template::render;
pub use yaml::{kubernetes_documents, kubernetes_yaml, split as split_yaml};

static TABLE: LazyLock<BTreeMap<&str, Function>> = LazyLock::new(|| {
    let families = [
        conversion::functions(),
        crypto::functions(),
        encoding::functions(),
        file::functions(),
        format::functions(),
        json::functions(),
        map::functions(),
        network::functions(),
        number::functions(),
        pattern::functions(),
        sequence::functions(),
        set::functions(),
        string::functions(),
        template::functions(),
        tfvars::functions(),
        time::functions(),
        yaml::functions(),
    ];
    families.into_iter().flatten().map(|function| (function.name(), function)).collect()
});

pub(super) fn find(name: &str) -> Option<&'static Function> {
    TABLE.get(name.strip_prefix("core::").filter(|name| !name.contains("::")).unwrap_or(name))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    TABLE.keys().copied()
}
