//! The one rule by which `apply`, `plan` and `status` judge an object.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::conditions::{by_conditions, has_condition};
use super::container::Container;
use super::kinds::rule_for;
use super::pods::{active, is_long_running, restarting};
use super::simple::{has_address, in_phase};
use super::status::unobserved;
use crate::manifest::Wait;
use crate::object::{Json, JsonExt, Path};
use crate::provider::Verdict;

/// What a block waits for in its object. The default is the rule of the object's kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Criteria {
    /// `wait_for_rollout = false`, and its like.
    pub skips_rollout: bool,
    /// Whether a load balancer needs its address. By default only that of a Service does.
    pub needs_address: Option<bool>,
    /// A custom resource passes if no controller has taken it up in time.
    pub may_lack_controller: bool,
    /// If any of these three is written, they take the place of the kind's rule.
    pub pod_phases: Vec<String>,
    pub conditions: Vec<(String, String)>,
    pub fields: Vec<(Path, String)>,
}

/// An object at one moment, with all else that bears on its verdict.
#[derive(Clone, Copy)]
pub struct Observation<'a> {
    pub object: &'a Json,
    /// It is of a kind with a status, whose controller is not known.
    pub is_custom: bool,
    /// Empty if they were not read.
    pub pods: &'a [Arc<Json>],
    /// By the cluster's clock.
    pub now: Timestamp,
    /// The object before the run came to it. What its status said then is not judged.
    pub before: Option<&'a Json>,
    /// Its controller has had time to write a status.
    pub is_past_grace: bool,
}

impl Criteria {
    pub fn of_block(wait: &Wait, body: &Json, needs_address: bool) -> Self {
        let by_default = body.is_kind("Service") && body["spec"]["type"] == "LoadBalancer";
        Self {
            skips_rollout: !wait.until_ready,
            needs_address: Some(needs_address).filter(|it| *it != by_default),
            may_lack_controller: false,
            pod_phases: wait.pod_phases.clone(),
            conditions: wait.conditions.clone(),
            fields: wait.fields.iter().map(|(path, it)| (path.clone(), it.to_string())).collect(),
        }
    }

    /// For the stack's record, which says nothing of the defaults.
    pub fn to_json(&self) -> Json {
        let (mut own, default) = (json!(self), json!(Self::default()));
        own.as_object_mut().into_iter().for_each(|it| it.retain(|key, it| default[key] != *it));
        if own == json!({}) { Json::Null } else { own }
    }

    /// Whether `judge` needs the object's pods.
    pub fn reads_pods(&self, object: &Json) -> bool {
        is_long_running(object) && !self.skips_rollout && object["spec"]["replicas"] != 0
    }

    /// Whether an object that has met them can fail later in the same run.
    pub fn can_be_lost_by(&self, object: &Json, is_custom: bool) -> bool {
        let has_ended = object["status"]["phase"] == "Succeeded";
        is_custom
            || is_long_running(object) && !self.skips_rollout && !has_ended
            || object.is_kind("APIService.apiregistration.k8s.io")
            || !object["status"]["loadBalancer"]["ingress"].is_null() && self.wants_address(object)
    }

    pub fn judge(&self, seen: Observation) -> Verdict {
        let object = &*without_old_failure(seen);
        let of_kind = rule_for(object).filter(|_| !self.skips_rollout).map(|rule| rule(object));
        let is_rolled_out =
            of_kind.as_ref().is_some_and(Verdict::is_ready) && object["spec"]["paused"] != true;
        let written = self.written(object);
        if self.has_old_status(seen, written.is_some()) {
            return unobserved();
        }
        let verdict =
            written.or(of_kind).or_else(|| self.of_custom(seen)).unwrap_or(Verdict::Ready);
        match restarting(seen.pods, seen.now) {
            _ if !verdict.is_ready() => verdict,
            restarting @ 1.. if is_rolled_out => {
                let all = active(seen.pods).count();
                Verdict::Waiting(format!("{}/{all} ready", all - restarting))
            }
            _ if self.wants_address(object) && verdict == Verdict::Ready => has_address(object),
            _ => verdict,
        }
    }

    /// The same for an object that has met them before. What a block names may be a stage, such as
    /// the phase `Running`, that a healthy object has since left.
    pub fn judge_again(&self, seen: Observation) -> Verdict {
        let of_kind = Self { needs_address: self.needs_address, ..Self::default() };
        match self.judge(seen) {
            verdict if !verdict.is_ready() && !of_kind.judge(seen).is_ready() => verdict,
            _ => Verdict::Ready,
        }
    }

    fn wants_address(&self, object: &Json) -> bool {
        self.needs_address.unwrap_or_else(|| object.is_kind("Service"))
    }

    /// By the phases, conditions and fields that the block names, if it names any.
    fn written(&self, object: &Json) -> Option<Verdict> {
        let conditions = self.conditions.iter().map(|(kind, it)| has_condition(object, kind, it));
        let fields = self.fields.iter().map(|(path, pattern)| has_field(object, path, pattern));
        let phases = (!self.pod_phases.is_empty()).then(|| in_phase(object, &self.pod_phases));
        conditions.chain(fields).chain(phases).min_by_key(Verdict::is_ready)
    }

    fn of_custom(&self, seen: Observation) -> Option<Verdict> {
        // A definition can give a resource a status before any controller has seen it.
        let writers = seen.object["metadata"]["managedFields"].items();
        let has_controller = writers.iter().any(|it| it["subresource"] == "status");
        if !seen.is_custom || self.may_lack_controller && seen.is_past_grace && !has_controller {
            return None;
        }
        let no_status = || Verdict::ready_if(seen.is_past_grace, || "no status yet".to_owned());
        Some(by_conditions(seen.object).unwrap_or_else(no_status))
    }

    /// For the kinds that may not say which generation their status is of.
    fn has_old_status(&self, seen: Observation, is_read_by_block: bool) -> bool {
        let (Some(before), object) = (seen.before, seen.object) else { return false };
        if object.is_kind("Pod") && !self.skips_rollout && object["status"]["phase"] == "Running" {
            let runs_old_image = |(old, new): (Container, Container)| {
                let (was, is) =
                    (old.status.container_id.as_ref(), new.status.container_id.as_ref());
                old.spec["image"] != new.spec["image"]
                    && new.always_restarts()
                    && was.is_some()
                    && was == is
                    && new.running_since().is_some()
            };
            return Container::all(before).zip(Container::all(object)).any(runs_old_image);
        }
        seen.is_custom
            && !seen.is_past_grace
            && object.generation() > before.generation()
            && object["status"] == before["status"]
            && (is_read_by_block || object["status"]["conditions"].is_array())
    }
}

/// A Deployment keeps saying that its deadline has passed until a rollout makes progress.
fn without_old_failure(Observation { object, before, .. }: Observation) -> Cow<Json> {
    let old = before.and_then(|it| it.condition("Progressing"));
    let old = old.filter(|it| it["reason"] == "ProgressDeadlineExceeded");
    let mut object = Cow::Borrowed(object);
    if old.is_some() && old == object.condition("Progressing") {
        let conditions = object["status"]["conditions"].items().iter();
        let others = conditions.filter(|it| Some(*it) != old).cloned().collect();
        object.to_mut()["status"]["conditions"] = others;
    }
    object
}

fn has_field(object: &Json, path: &Path, pattern: &str) -> Verdict {
    let Some(value) = path.find(object) else {
        return Verdict::Waiting(format!("{path} is not set"));
    };
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_match = Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&text));
    Verdict::ready_if(is_match, || format!("{path} does not match `{pattern}`"))
}
