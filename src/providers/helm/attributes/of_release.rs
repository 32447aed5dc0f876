//! What references to a `helm_release` see. Each text is the provider's, and is sensitive where that
//! would show a secret.

use serde_json::json;

use super::{manifest_json, resources};
use crate::eval::json_text;
use crate::object::{Json, JsonExt, Path};
use crate::plan::{SENSITIVE, Secrets};
use crate::provider::Exported;
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::record::revision::Revision;
use crate::value::Value;

/// `current` is `None` until the revision is known, and `live` until its objects are. With
/// `lists_metadata`, that is a list of one.
pub fn read_back(
    spec: &ReleaseSpec,
    (current, live): (Option<&Revision>, Option<&[Json]>),
    lists_metadata: bool,
) -> Value {
    spec.arguments.read_back(|name| match name {
        "id" => Some(spec.arguments.get("name")),
        "metadata" if lists_metadata => Some(Value::tuple([metadata(spec, current)])),
        "metadata" => Some(metadata(spec, current)),
        "status" => Some(current.map_or("deployed", Revision::status).into()),
        "version" => Some(current?.release["chart"]["metadata"]["version"].text().into()),
        "manifest" if resources::are_wanted(spec) => {
            let revision = current?;
            let text = manifest_json::of(revision.release["manifest"].text(), &secret_names(spec));
            Some(marker(spec, revision)(text))
        }
        "resources" if resources::are_wanted(spec) => {
            let (texts, mark) = (live?.iter().map(resources::entry), marker(spec, current?));
            Some(Value::object(texts.map(|(key, text)| (key, mark(text)))))
        }
        _ => Some(Value::null()),
    })
}

/// As provider 3 has it in its state.
pub fn export(spec: &ReleaseSpec, known: (Option<&Revision>, Option<&[Json]>)) -> Exported {
    let exported = Exported::of(&read_back(spec, known, false), &[]);
    let mut exported = exported.with_single_block("postrender").with_default("timeout", 300);
    let attributes = &mut exported.attributes;
    for setter in attributes["set"].as_array_mut().into_iter().flatten() {
        setter["type"] = setter["type"].text().into();
    }
    for name in ["set", "set_list", "set_sensitive"] {
        if attributes[name].items().is_empty() {
            attributes[name] = Json::Null;
        }
    }
    attributes["set_wo"] = Json::Null;
    if known.0.is_none() {
        // The provider compares only its arguments, so one has to differ for it to upgrade.
        attributes["description"] = "not applied yet".into();
    }
    exported
}

/// The name and namespace are known from the start, since so many blocks are placed by them.
fn metadata(spec: &ReleaseSpec, current: Option<&Revision>) -> Value {
    let of = |read: &dyn Fn(&Revision) -> Value| current.map_or_else(Value::unknown, read);
    let chart = |key: &str| of(&|it| it.release["chart"]["metadata"][key].text().into());
    let time = |key: &str| {
        of(&|it| {
            let time = it.release["info"][key].text().parse().ok();
            Value::from_json(&json!(time.map(jiff::Timestamp::as_second)))
        })
    };
    let notes = |revision: &Revision| match revision.release["info"]["notes"].text() {
        "" => "".into(),
        text => marker(spec, revision)(text.to_owned()),
    };
    Value::object([
        ("name", spec.arguments.get("name")),
        ("namespace", spec.arguments.get("namespace")),
        ("revision", of(&|it| Value::from_json(&it.release["version"]))),
        ("chart", chart("name")),
        ("version", chart("version")),
        ("app_version", chart("appVersion")),
        ("first_deployed", time("first_deployed")),
        ("last_deployed", time("last_deployed")),
        ("notes", of(&notes)),
        ("values", of(&|it| values(spec, &it.release["config"]))),
    ])
}

fn values(spec: &ReleaseSpec, config: &Json) -> Value {
    let write_only_revision = spec.arguments.get("set_wo_revision").to_json();
    if write_only_revision.as_i64() > Some(0) || !config.is_object() {
        return "{}".into();
    }
    let mut body = json!({"values": config});
    // The provider cuts a name at every dot, so it misses one with an index or an escaped dot.
    for name in secret_names(spec) {
        let (parents, key) = name.rsplit_once('.').map_or((None, name), |it| (Some(it.0), it.1));
        let parents = Vec::from_iter(parents.into_iter().flat_map(|it| it.split('.')));
        if let Some(Json::Object(map)) = Path::of(&parents).find_mut(&mut body["values"]) {
            map.insert(key.to_owned(), SENSITIVE.into());
        }
    }
    let is_shown = |path: &Path| path.find(&body).is_some_and(|it| it != SENSITIVE);
    Value::from(json_text(&Value::from_json(&body["values"])))
        .sensitive_if(spec.sensitive.iter().any(is_shown))
}

fn secret_names(spec: &ReleaseSpec) -> Vec<&str> {
    spec.arguments.blocks("set_sensitive").iter().filter_map(|it| it.setting("name")).collect()
}

/// Marks a text that repeats a sensitive value, or the data of one of the release's Secrets.
fn marker(spec: &ReleaseSpec, revision: &Revision) -> impl Fn(String) -> Value + use<> {
    let given = Secrets::of(&[&spec.body], &spec.sensitive).searchable();
    let made = Secrets::of(&Vec::from_iter(revision.objects()), &[]).searchable();
    move |text| {
        let is_secret = given.appear_in(&text) || made.appear_in(&text);
        Value::from(text).sensitive_if(is_secret)
    }
}
