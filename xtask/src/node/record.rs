//! Recording what a real node reports of each workload in `testdata/pods`.
//!
//! `NAME.yaml` is applied up to each line `# wait SECONDS`. `NAME.jsonl` gets a line for each change
//! of an object: the time, and those of its top-level fields that have changed.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Deserializer, Value, json};

use crate::tools::{self, stdout_of};

/// Many pods at once would delay each other's statuses.
const STAGGER: Duration = Duration::from_secs(2);
const KINDS: [&str; 7] =
    ["deployments", "replicasets", "statefulsets", "daemonsets", "jobs", "pods", "events"];
/// Fields that are long, and say nothing of readiness.
const NOISE: &str = "allocatedResources creationTimestamp dnsPolicy enableServiceLinks eventTime \
    finalizers firstTimestamp generateName hostIP hostIPs imageID imagePullPolicy lastProbeTime \
    kubectl.kubernetes.io/last-applied-configuration namespace podIP podIPs preemptionPolicy \
    priority qosClass reportingComponent reportingInstance resourceVersion resources schedulerName \
    securityContext serviceAccount serviceAccountName source terminationMessagePath \
    terminationMessagePolicy tolerations user volumeMounts volumes";

pub fn all(kubeconfig: &Path) -> Result<()> {
    thread::scope(|scope| {
        let mut recorders = vec![];
        for entry in fs::read_dir(crate::workspace_root().join("testdata/pods"))? {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == "yaml") {
                recorders.push(scope.spawn(move || one(kubeconfig, &path)));
                thread::sleep(STAGGER);
            }
        }
        recorders.into_iter().try_for_each(|it| it.join().ok().context("a recorder panicked")?)
    })
}

fn one(kubeconfig: &Path, path: &Path) -> Result<()> {
    let (program, name) = (tools::program("kubectl")?, path.file_stem().unwrap_or_default());
    let kubectl = |words: &str| {
        let mut kubectl = Command::new(&program);
        kubectl.env_clear().env("HOME", kubeconfig.with_file_name("home"));
        kubectl.env("KUBECONFIG", kubeconfig).arg("--namespace").arg(name).args(words.split(' '));
        kubectl
    };
    stdout_of(kubectl("create namespace").arg(name))?;
    let (text, (sender, changes)) = (fs::read_to_string(path)?, mpsc::channel());
    let mut watchers = vec![];
    for kind in KINDS {
        let mut watch = kubectl(&format!("get {kind} --watch --output=json"));
        let mut watcher = watch.stdout(Stdio::piped()).spawn()?;
        let (output, sender) = (watcher.stdout.take().context("no output")?, sender.clone());
        thread::spawn(move || {
            let mut objects = Deserializer::from_reader(output).into_iter::<Value>().flatten();
            objects.try_for_each(|object| sender.send((Timestamp::now(), object)))
        });
        watchers.push(watcher);
    }
    thread::sleep(STAGGER);
    let (mut manifest, file) = (String::new(), tempfile::NamedTempFile::new()?);
    for line in text.lines() {
        manifest += &format!("{line}\n");
        if let Some(seconds) = line.strip_prefix("# wait ") {
            fs::write(&file, std::mem::take(&mut manifest))?;
            stdout_of(kubectl("apply --filename").arg(file.path()))?;
            thread::sleep(Duration::from_secs(seconds.parse()?));
        }
    }
    watchers.iter_mut().try_for_each(|it| it.kill().and_then(|()| it.wait()).map(drop))?;
    stdout_of(kubectl("delete namespace --wait=false").arg(name))?;
    Ok(fs::write(path.with_extension("jsonl"), lines(changes.try_iter()))?)
}

fn lines(changes: impl Iterator<Item = (Timestamp, Value)>) -> String {
    let mut known = HashMap::<String, Value>::new();
    let line = |(time, mut object): (Timestamp, Value)| {
        remove_noise(&mut object);
        let is_routine = object["type"] == "Normal" && object["reason"] != "Killing";
        let uid = object["metadata"]["uid"].as_str().filter(|_| !is_routine)?.to_owned();
        let old = known.insert(uid.clone(), object.clone()).unwrap_or_default();
        object.as_object_mut()?.retain(|key, value| old[key] != *value);
        Some(format!("{}\n", json!([format!("{time:.1}"), uid, object])))
    };
    changes.filter_map(line).collect()
}

fn remove_noise(json: &mut Value) {
    match json {
        Value::Object(fields) => {
            fields.retain(|key, _| !NOISE.split(' ').any(|it| it == key));
            fields.values_mut().for_each(remove_noise);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_noise),
        _ => {}
    }
}
