//! Whether a release needs a new revision, when the digests of its inputs cannot tell.
//!
//! A chart may make up a new password each time it is rendered, so two renderings can differ although
//! nothing has changed. A new revision would then rotate that password.

use std::collections::BTreeMap;

use base64::prelude::*;
use foldhash::HashSet;
use serde_json::json;
use sha2::Sha256;

use super::inputs::{Digests, Inputs, Templates, Use};
use crate::object::{Json, JsonExt, Path, digest, hexadecimal};
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::chart::family::Family;
use crate::providers::helm::chart::files::Chart;
use crate::providers::helm::record::revision::Revision;
use crate::providers::helm::record::{hooks, objects};

/// Release 0.1.0 put a digest of the subcharts and the post-renderer in this label.
const FORMAT_1_LABEL: &str = "hullform.dev/made-with";

/// What the inputs of a revision say of a new rendering.
#[derive(PartialEq, Eq)]
pub enum Comparison {
    Same,
    Different,
    /// It is the same if [`differs_only_by_chance`].
    Unsure,
}

pub fn compare(
    (spec, chart, templates): (&ReleaseSpec, &Chart, &Templates),
    digests: &Digests,
    old: &Revision,
    new: &Json,
) -> Comparison {
    let old_digests = old.inputs().map(|it: Inputs| it.digests);
    if identity(&old.release) != identity(new)
        || old_digests.iter().any(|it| it.notes != digests.notes)
    {
        return Comparison::Different;
    }
    if hooks::all(&old.release) == hooks::all(new)
        && objects::parse(new["manifest"].text()) == old.objects()
    {
        return Comparison::Same;
    }
    let (has_same_chart, is_sure) = match old_digests {
        Some(old) => (old.chart == digests.chart, old.other_files == digests.other_files),
        None => {
            let use_of = templates.uses();
            let agree = |it| stored(&old.release, &use_of, it) == stored(new, &use_of, it);
            // Helm replaces the defaults that it stores when it reuses values.
            let [old_defaults, defaults] =
                [&*old.release, new].map(|it| map(&it["chart"]["values"]));
            let has_same_defaults = old_defaults == defaults || spec.arguments.flag("reuse_values");
            (
                agree(Use::Read) && has_same_defaults,
                agree(Use::MaybeRead) && is_fully_stored(spec, chart, old),
            )
        }
    };
    match (has_same_chart, is_sure) {
        (false, _) => Comparison::Different,
        (true, true) => Comparison::Same,
        (true, false) => Comparison::Unsure,
    }
}

/// Whether Helm's own record shows that nothing has changed. If it does not, a rendering still may.
pub fn is_as_stored(
    (spec, chart, templates): (&ReleaseSpec, &Chart, &Templates),
    old: &Revision,
) -> bool {
    let is_listed =
        |name: &str| !name.starts_with("charts/") && !["Chart.yaml", "values.yaml"].contains(&name);
    let files = chart.files.iter().filter(|(name, _)| is_listed(name));
    let files =
        files.map(|(name, bytes)| json!({"name": name, "data": BASE64_STANDARD.encode(bytes)}));
    let new = json!({
        "chart": {"metadata": chart.metadata_in(""), "files": Json::from_iter(files)},
        "config": spec.body["values"],
    });
    let use_of = templates.uses();
    identity(&old.release) == identity(&new)
        && is_fully_stored(spec, chart, old)
        && map(&old.release["chart"]["values"]) == map(&Family::of(chart).defaults(chart))
        && [Use::Read, Use::MaybeRead]
            .iter()
            .all(|it| stored(&old.release, &use_of, *it) == stored(&new, &use_of, *it))
}

/// What `helm list` and `helm get values` show of a release.
fn identity(release: &Json) -> ([String; 3], serde_json::Map<String, Json>) {
    let text = |key| match &release["chart"]["metadata"][key] {
        Json::Number(number) => number.to_string(),
        other => other.text().to_owned(),
    };
    (["name", "version", "appVersion"].map(text), map(&release["config"]))
}

fn map(json: &Json) -> serde_json::Map<String, Json> {
    json.as_object().cloned().unwrap_or_default()
}

fn all_objects(release: &Json) -> Vec<Json> {
    [objects::parse(release["manifest"].text()), hooks::all(release)].concat()
}

/// The files of the top chart in Helm's record that are used in this way.
fn stored<'a>(release: &'a Json, use_of: impl Fn(&str) -> Use, wanted: Use) -> Json {
    let chart = &release["chart"];
    let files = chart["templates"].items().iter().chain(chart["files"].items());
    let files = files.map(|file: &'a Json| (file["name"].text(), file["data"].text()));
    files.filter(|(name, _)| use_of(name) == wanted).collect()
}

/// Helm records neither subcharts nor a post-renderer.
fn is_fully_stored(spec: &ReleaseSpec, chart: &Chart, old: &Revision) -> bool {
    let subcharts = chart.files.iter().filter(|(name, _)| name.starts_with("charts/"));
    let subcharts: Json = subcharts.map(|(name, it)| (name, hexadecimal::<Sha256>(it))).collect();
    match old.label(FORMAT_1_LABEL) {
        Some(label) => {
            let arguments =
                ["postrender", "set_wo_revision"].map(|it| spec.arguments.get(it).to_json());
            label == digest(&json!([digest(&subcharts), arguments[0], arguments[1]]))
        }
        None => subcharts == json!({}) && spec.post_renderer().is_none(),
    }
}

/// Whether `old` has all that two renderings of the new chart agree on, and no other fields.
pub fn differs_only_by_chance(old: &Json, [one, other]: [&Json; 2]) -> bool {
    let [old, one, other] = [old, one, other].map(fields);
    let has_stable_lines = |key: &(String, Path), text: &String| {
        let (Some(again), Some(stored)) = (other.get(key), old.get(key)) else {
            // The name of its object is random.
            return !other.contains_key(key);
        };
        let [again_lines, stored_lines] =
            [again, stored].map(|it| it.lines().collect::<HashSet<_>>());
        if text == again {
            // A checksum may be that of a password which was random once, and is looked up now.
            return text == stored || is_checksum(text) && is_checksum(stored);
        }
        text.lines().filter(|it| again_lines.contains(it)).all(|it| stored_lines.contains(it))
    };
    old.len() == one.len() && one.iter().all(|(key, text)| has_stable_lines(key, text))
}

fn is_checksum(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The text of each field, by its object and its path. A Secret's data is decoded.
fn fields(release: &Json) -> BTreeMap<(String, Path), String> {
    let mut fields = BTreeMap::new();
    for object in all_objects(release) {
        let name = json!([object["kind"], object.namespace(), object.name()]).to_string();
        for path in Path::leaves(&object) {
            let value = path.find(&object).unwrap_or(&Json::Null);
            let decoded = BASE64_STANDARD
                .decode(value.text())
                .ok()
                .filter(|_| object.is_kind("Secret") && path.starts_with(&Path::of(&["data"])));
            let text = match (decoded, value) {
                (Some(bytes), _) => String::from_utf8_lossy(&bytes).into_owned(),
                (None, Json::String(text)) => text.clone(),
                (None, other) => other.to_string(),
            };
            fields.insert((name.clone(), path), text);
        }
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_random_may_differ() {
        let release = |file: &str| {
            let secret = json!({
                "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"},
                "data": {"file": BASE64_STANDARD.encode(file)},
            });
            json!({"manifest": secret.to_string()})
        };
        let agrees = |old, new: [&str; 2]| {
            differs_only_by_chance(&release(old), new.map(release).each_ref())
        };
        assert!(agrees("port 1\npassword a", ["port 1\npassword b", "port 1\npassword c"]));
        assert!(!agrees("port 1\npassword a", ["port 2\npassword b", "port 2\npassword c"]));
        assert!(!agrees("port 1\nhost a", ["port 1", "port 1"]));
    }
}
