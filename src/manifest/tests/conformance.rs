//! Compares with what the real provider did: `cargo xtask conformance` recorded it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use xtask::conformance::{Case, Recorded};

use super::*;
use crate::manifest::target::Target;
use crate::value::{Data, Selection};

pub struct Sample {
    pub declared: Declared,
    pub recorded: Recorded,
    /// The case and the address.
    pub name: String,
}

pub static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let mut samples = Vec::new();
    for case in Case::all().unwrap() {
        let mut recording = case.recording().unwrap();
        let states = recording.iter().map(|(address, one)| (address, Value::from_json(&one.state)));
        for declared in declare_all(&case.name, &case.text, Value::object(states)) {
            let name = format!("{}/{}", case.name, declared.address.replace("kubernetes_", ""));
            let recorded = recording.remove(&declared.address).expect("the recording is stale");
            samples.push(Sample { declared, recorded, name });
        }
    }
    samples
});

fn objects() -> impl Iterator<Item = (&'static Sample, Manifest)> {
    let is_object = |sample: &&Sample| {
        sample.declared.keyword == "resource"
            && ResourceType::named(&sample.declared.type_name).is_some()
    };
    SAMPLES.iter().filter(is_object).map(|sample| {
        (sample, sample.declared.manifest().unwrap_or_else(|errors| panic!("{}", show(&errors))))
    })
}

fn patches() -> impl Iterator<Item = (&'static Sample, Patch)> {
    let is_patch =
        |sample: &&Sample| Patch::type_names().any(|name| name == sample.declared.type_name);
    let new = |Declared { type_name, block, .. }: &Declared| Patch::new(type_name, block).unwrap();
    SAMPLES.iter().filter(is_patch).map(move |sample| (sample, new(&sample.declared)))
}

fn queries() -> impl Iterator<Item = (&'static Sample, Query)> {
    let new = |Declared { type_name, block, .. }: &Declared| Query::new(type_name, block).unwrap();
    let data = SAMPLES.iter().filter(|sample| sample.declared.keyword == "data");
    data.map(move |sample| (sample, new(&sample.declared)))
}

const ODD_QUANTITIES: (&str, &str) =
    ("hugepages-(5|11)Mi", "the server keeps `007` and `3.` as they are written");

fn answer(object: &Json) -> Answer<'_> {
    match object {
        Json::Null => Answer::Missing,
        Json::Array(objects) => Answer::Many(objects),
        _ => Answer::One(object),
    }
}

/// What `body` says and `live` does not. The server leaves out most zeros.
fn not_live(name: &str, body: &Json, live: &Json) -> Vec<String> {
    let holds = |sent: &Json, found: Option<&Json>| match found {
        Some(found) => sent == found || (*sent == json!({}) && found.is_object()),
        None => [json!(false), json!(0), json!("")].contains(sent),
    };
    let differing = leaves(body).into_iter().filter(|(path, sent)| !holds(sent, path.find(live)));
    differing
        .map(|(path, sent)| format!("{name} {path}: {sent}, not {:?}", path.find(live)))
        .collect()
}

#[test]
fn every_kind_has_a_recording() {
    let recorded: BTreeSet<_> = objects()
        .map(|(sample, _)| ResourceType::named(&sample.declared.type_name).unwrap().kind)
        .collect();
    assert_eq!(recorded, ResourceType::all().map(|ty| ty.kind).collect());
}

#[test]
fn all_that_we_send_is_in_the_providers_object() {
    let mut faults = Vec::new();
    for (Sample { name, recorded, .. }, manifest) in objects() {
        let fitted = manifest.body_for(Some(&recorded.object));
        faults.extend(not_live(name, &fitted, &recorded.object));
        if leaves(&fitted).len() != leaves(&manifest.body).len() {
            faults.push(format!("{name} has a default that the provider does not send"));
        }
        faults
            .extend(manifest.warnings.iter().map(|warning| format!("{name}: {}", warning.message)));
    }
    let overruled = (
        r"^cron_job/cron_job_v1.rich: .* overrules `parallelism`$",
        "it has `parallelism` with no `completions`, which records the provider's default",
    );
    assert_explained(faults.into_iter().collect(), &[ODD_QUANTITIES, overruled]);
}

/// The end-to-end tests show that the server does fill these in. Here a lost default stands out.
#[test]
fn the_rest_of_the_providers_object_is_the_servers() {
    let mut rest = BTreeSet::new();
    for (sample, manifest) in objects().filter(|(sample, _)| !sample.name.starts_with("patches/")) {
        let live = &sample.recorded.object;
        let body = manifest.body_for(Some(live));
        for (path, _) in leaves(live) {
            let prefixes =
                (1..=path.len()).map(|end| path[..end].iter().cloned().collect::<Path>());
            let Some(first) = prefixes.into_iter().find(|prefix| prefix.find(&body).is_none())
            else {
                continue;
            };
            let keys: Path =
                first.iter().filter(|step| matches!(step, Segment::Key(_))).cloned().collect();
            let start = keys.len().saturating_sub(2);
            rest.insert(keys[start..].iter().cloned().collect::<Path>().to_string());
        }
    }
    insta::assert_snapshot!(rest.iter().join("\n"));
}

#[test]
fn a_patch_names_the_providers_target_and_sets_what_it_did() {
    for (Sample { name, recorded: Recorded { object, .. }, .. }, patch) in patches() {
        assert_is_target(patch.target.as_ref().unwrap(), object);
        assert_eq!(not_live(name, &patch.body_for(object), object), [""; 0]);
        assert!(leaves(&patch.body).len() > 4, "{name} sets nothing");
    }
    let types: BTreeSet<_> = patches().map(|(sample, _)| &sample.declared.type_name).collect();
    assert_eq!(types.len(), 7);
}

fn assert_is_target(target: &Target, object: &Json) {
    let Target { api_version, kind, namespace, name } = target;
    let metadata = &object["metadata"];
    assert_eq!(
        json!([api_version, kind, namespace, name]),
        json!([object["apiVersion"], object["kind"], metadata["namespace"], metadata["name"]])
    );
}

#[test]
fn a_data_source_fetches_what_the_provider_read() {
    for (sample, query) in queries() {
        match (&query.fetch, answer(&sample.recorded.object)) {
            (Fetch::Object(target), Answer::One(object)) => assert_is_target(target, object),
            (Fetch::Object(target), Answer::Missing) => assert_eq!(target.name, "missing"),
            (Fetch::List(selection), Answer::Many(objects)) => {
                for object in objects {
                    assert_eq!(object["kind"], selection.kind);
                    assert_eq!(object["metadata"]["namespace"], json!(selection.namespace));
                }
            }
            (Fetch::Version, Answer::One(version)) => assert_eq!(version["major"], "1"),
            other => panic!("{}: {other:?}", sample.name),
        }
    }
    let recorded: BTreeSet<_> = queries().map(|(sample, _)| &*sample.declared.type_name).collect();
    let others = Query::type_names().filter(|name| !recorded.contains(name)).collect_vec();
    assert_eq!(others, ["kubernetes_ingress"], "only its API is gone");
}

/// The server's answer to a token request is not an object that could be recorded.
fn token_answer(request: &Request, state: &Json) -> Json {
    let spec = &state["spec"][0];
    let mut answer = request.body.clone();
    answer["spec"] =
        json!({ "audiences": spec["audiences"], "expirationSeconds": spec["expiration_seconds"] });
    answer["status"] = json!({ "token": "TOKEN" });
    answer
}

/// What references see before and after the apply.
fn read_backs() -> Vec<(&'static Sample, Value, Value)> {
    let mut all = Vec::new();
    for (sample, manifest) in objects() {
        let live = &sample.recorded.object;
        let after = manifest.read_back(Observed::Live(live));
        all.push((sample, manifest.read_back(Observed::Absent), after.clone()));
        all.push((sample, manifest.read_back(Observed::Changing { live, planned: live }), after));
    }
    for (sample, patch) in patches() {
        let after = patch.read_back(Observed::Live(&sample.recorded.object));
        all.push((sample, patch.read_back(Observed::Absent), after));
    }
    for (sample, query) in queries() {
        all.push((
            sample,
            query.read_back(Answer::Pending),
            query.read_back(answer(&sample.recorded.object)),
        ));
    }
    for sample in SAMPLES.iter().filter(|sample| sample.name.contains("/token_request")) {
        let request = Request::new(&sample.declared.type_name, &sample.declared.block).unwrap();
        let answer = token_answer(&request, &sample.recorded.state);
        all.push((sample, request.read_back(None), request.read_back(Some(&answer))));
    }
    assert_eq!(all.iter().map(|(sample, ..)| &sample.name).unique().count(), SAMPLES.len());
    all
}

/// The path of each attribute that a reference can reach by names and positions.
fn attribute_paths(value: &Value, here: &mut Path, all: &mut Vec<Path>) {
    let inside: Vec<(Segment, _)> = match value.data() {
        Data::Object(attributes) => {
            attributes.iter().map(|(k, v)| (k.as_str().into(), v)).collect()
        }
        Data::List(_, items) | Data::Tuple(items) => {
            items.iter().enumerate().map(|(index, item)| (index.into(), item)).collect()
        }
        _ => vec![],
    };
    for (segment, value) in inside {
        here.push(segment);
        all.push(here.clone());
        attribute_paths(value, here, all);
        here.pop();
    }
}

#[test]
fn an_attribute_that_is_read_alone_has_the_value_that_it_has_in_the_whole() {
    let (mut compared, mut smaller) = (0, 0);
    for (sample, manifest) in objects() {
        let (live, body) = (&sample.recorded.object, &*manifest.body);
        let changing = Observed::Changing { live: body, planned: live };
        for observed in [Observed::Absent, changing, Observed::Live(live)] {
            let (whole, mut paths) = (manifest.read_back(observed), vec![]);
            attribute_paths(&whole, &mut Path::default(), &mut paths);
            for path in paths.iter().filter(|path| path.len() <= 5) {
                let names = path.iter().filter_map(Segment::as_key).collect_vec();
                let part = manifest.read_selected(observed, &Selection::of(&names));
                let path = &path.to_string();
                assert_eq!(at(&part, path), at(&whole, path), "{}: {path}", sample.name);
                (compared, smaller) = (compared + 1, smaller + usize::from(part != whole));
            }
        }
    }
    assert!(smaller > compared / 2, "{smaller} of {compared}");
}

/// Where `ours` is known and differs from `theirs`. We may have attributes that they lack.
fn differences(path: &str, ours: &Value, theirs: &Json, found: &mut BTreeSet<String>) {
    match (ours.data(), theirs) {
        (Data::Unknown(_), _) => {}
        (Data::Object(ours), Json::Object(theirs)) => {
            for (name, theirs) in theirs {
                let ours = ours.get(name).cloned().unwrap_or_else(|| "(no such attribute)".into());
                differences(&format!("{path}.{name}"), &ours, theirs, found);
            }
        }
        (Data::Map(_, keys), Json::Object(theirs)) if keys.keys().eq(theirs.keys()) => {
            for ((key, ours), theirs) in keys.iter().zip(theirs.values()) {
                differences(&format!("{path}[{key}]"), ours, theirs, found);
            }
        }
        (Data::List(_, ours) | Data::Set(_, ours) | Data::Tuple(ours), Json::Array(theirs))
            if ours.len() == theirs.len() =>
        {
            for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
                differences(&format!("{path}[{index}]"), ours, theirs, found);
            }
        }
        _ if ours.to_json() == *theirs => {}
        _ => _ = found.insert(format!("{path}: {}, not {theirs}", ours.to_json())),
    }
}

/// Takes out of `found` what `reasons` explain, and fails on the rest and on a reason with no use.
fn assert_explained(mut found: BTreeSet<String>, reasons: &[(&str, &str)]) {
    for (pattern, reason) in reasons {
        let (pattern, before) = (regex::Regex::new(pattern).unwrap(), found.len());
        found.retain(|difference| !pattern.is_match(difference));
        assert!(found.len() < before, "this no longer happens: {reason}");
    }
    assert!(found.is_empty(), "{}", found.iter().join("\n"));
}

#[test]
fn references_see_the_providers_state() {
    let mut found = BTreeSet::new();
    for (sample, _, after) in read_backs() {
        assert!(!after.contains_unknown(), "{}", sample.name);
        differences(&sample.name, &after, &sample.recorded.state, &mut found);
    }
    assert_explained(
        found,
        &[
            (
                r": (\{\}|\[\]|\x22\x22), not null$|: null, not \[\]$",
                "the provider has null for some empty values, and not for others",
            ),
            (
                r"security_context: |condition: |\.metadata: |update_strategy: ",
                "the provider hides a block that holds only defaults",
            ),
            (
                r"object(s\[0\])?\.metadata\.(managedFields|uid|resourceVersion|creationTimestamp)",
                "we show the server's metadata, except its field managers",
            ),
            ("sessionAffinityConfig", "the provider spells out an absent struct's fields"),
            ("targetPort: 80", "in `object`, a port that is a number stays one"),
            ("nodes.found.id", "it differs from run to run, so it is not recorded"),
            ("missing.id", "a missing object keeps the id that was asked for"),
            ("field_manager: null", "a patch has a manager of its own"),
        ],
    );
}

#[test]
fn what_is_known_in_the_plan_still_holds_after_the_apply() {
    let mut found = BTreeSet::new();
    // Patches change their targets behind the backs of those resources.
    let is_patched = |sample: &Sample| {
        sample.name.starts_with("patches/")
            && ResourceType::named(&sample.declared.type_name).is_some()
    };
    for (sample, before, after) in
        read_backs().into_iter().filter(|(sample, ..)| !is_patched(sample))
    {
        differences(&sample.name, &before, &after.to_json(), &mut found);
    }
    assert_explained(
        found,
        &[
            ODD_QUANTITIES,
            (
                r"condition: |\.metadata: |target_ref",
                "the provider sent defaults that we leave out",
            ),
            ("aggregated.rule", "a controller fills in an aggregated role"),
        ],
    );
}

#[test]
fn set_order_and_defaults_follow_the_live_object() {
    let sample = |name: &str| objects().find(|(sample, _)| sample.name == name).unwrap();
    let (Sample { recorded, .. }, role) = sample("rbac/role_v1.reader");
    assert_eq!(role.body["rules"][0]["verbs"], json!(["get", "list", "watch", "create"]));
    let mut live = recorded.object.clone();
    assert_eq!(
        role.body_for(Some(&live))["rules"][0]["verbs"],
        json!(["list", "watch", "create", "get"])
    );
    live["rules"][0]["verbs"] = json!(["watch", "get"]);
    assert_eq!(role.body_for(Some(&live))["rules"][0]["verbs"], role.body["rules"][0]["verbs"]);

    // As kubectl would have made it.
    let (Sample { recorded, .. }, deployment) = sample("deployment/deployment_v1.rich");
    let path = |text| super::super::paths::parse(&format!("spec.template.spec.{text}")).unwrap();
    let (links, divisor) = (
        path("enableServiceLinks"),
        path("containers[0].env[4].valueFrom.resourceFieldRef.divisor"),
    );
    let mut live = recorded.object.clone();
    links.remove(&mut live).unwrap();
    divisor.set(&mut live, json!("0"));
    let fitted = deployment.body_for(Some(&live));
    for default in [links, divisor] {
        assert!(
            default.find(&deployment.body).is_some() && default.find(&fitted).is_none(),
            "{default}"
        );
    }
    assert_eq!(path("shareProcessNamespace").find(&fitted), Some(&json!(false)));
}
