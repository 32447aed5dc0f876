//! An object as terraform-provider-kubernetes has it in its state.

use crate::manifest::{Manifest, Observed};
use crate::object::{Json, JsonExt, Path};
use crate::provider::Exported;

pub fn of(manifest: &Manifest, live: &Json) -> Exported {
    let mut exported =
        Exported::of(&manifest.read_back(Observed::Live(live)), &["manifest", "object"]);
    // A `kubernetes_manifest` keeps no status.
    let mut left_out = vec!["object.value.status", "object.type[1].status"];
    // The provider reads the default strategy only if its state has one, and then plans to drop it.
    if live.is_kind("StatefulSet.apps") && manifest.body["spec"]["updateStrategy"].is_null() {
        left_out.push("spec[0].update_strategy");
    }
    left_out.into_iter().for_each(|path| _ = Path::parse(path).remove(&mut exported.attributes));
    exported
}
