//! The objects in a release, and how a change to them is shown.

use serde_json::json;

use crate::eval::kubernetes_documents;
use crate::object::{Json, JsonExt, Path};
use crate::plan::{Diff, Marks, Secrets, secret_fields};

/// Helm has read the text already, so what cannot be read here is only not shown.
pub fn parse(manifest: &str) -> Vec<Json> {
    let documents =
        documents(manifest).flat_map(|text| kubernetes_documents(text).unwrap_or_default());
    let objects = documents.map(|it| it.to_json()).filter(Json::is_object);
    objects
        .flat_map(|it| if it["kind"] == "List" { it["items"].items().to_vec() } else { vec![it] })
        .collect()
}

pub fn documents(manifest: &str) -> impl Iterator<Item = &str> {
    manifest
        .trim_start_matches("---\n")
        .split_inclusive("\n---\n")
        .map(|text| text.strip_suffix("---\n").unwrap_or(text))
}

pub fn hooks(release: &Json) -> Vec<Json> {
    release["hooks"].items().iter().flat_map(|hook| parse(hook["manifest"].text())).collect()
}

/// A release as one document, with the paths in it that must not be shown.
fn view(release: &Json, sensitive: &[Path]) -> (Json, Vec<Path>) {
    let chart = &release["chart"]["metadata"];
    let mut view =
        json!({"chart": format!("{} {}", chart["name"].text(), chart["version"].text())});
    if release["config"].as_object().is_some_and(|values| !values.is_empty()) {
        view["values"] = release["config"].clone();
    }
    let (secrets, mut hidden) = (Secrets::of(&[&view], sensitive), sensitive.to_vec());
    for (group, objects) in
        [("objects", parse(release["manifest"].text())), ("hooks", hooks(release))]
    {
        for mut object in objects {
            let name =
                object.namespace().into_iter().chain(object.name()).collect::<Vec<_>>().join("/");
            let place = Path::of(&[group, &format!("{} {name}", object["kind"].text())]);
            let leaks = Path::leaves(&object)
                .into_iter()
                .filter(|leaf| leaf.find(&object).is_some_and(|it| secrets.show_in(it)));
            hidden.extend(
                leaks
                    .chain(secret_fields(&object))
                    .map(|inner| place.iter().chain(inner.iter()).cloned().collect::<Path>()),
            );
            Path::of(&["kind"]).remove(&mut object);
            place.set(&mut view, object);
        }
    }
    (view, hidden)
}

/// A null release is none. `sensitive` holds paths into the values of either.
pub fn diff(old: &Json, new: &Json, sensitive: &[Path]) -> Diff {
    let [(before, was_sensitive), (after, sensitive)] =
        [old, new].map(|it| if it.is_null() { Default::default() } else { view(it, sensitive) });
    Diff::update(
        &before,
        &after,
        Marks { body: &after, unknown: &[], sensitive: &sensitive, was_sensitive: &was_sensitive },
    )
}

/// What must not be repeated from Helm's or a container's words about `release`.
pub fn secrets(release: &Json) -> Secrets {
    Secrets::of(&parse(release["manifest"].text()).iter().collect::<Vec<_>>(), &[])
}
