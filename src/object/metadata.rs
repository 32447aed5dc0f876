//! Reading the fields that all objects share.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::Json;
use super::kind::is_of_kind;

/// The ApplySet label, which is the only trace of stack membership on an object.
pub const PART_OF_LABEL: &str = "applyset.kubernetes.io/part-of";

/// A digest of the JSON, in sixteen hex digits.
pub fn digest(json: &Json) -> String {
    format!("{:02x}", Sha256::digest(json.to_string()).iter().take(8).format(""))
}

pub fn hexadecimal<D: Digest>(bytes: &[u8]) -> String {
    format!("{:02x}", D::digest(bytes).iter().format(""))
}

/// Accessors for the fields that all objects share.
pub trait JsonExt {
    fn json(&self) -> &Json;

    /// The items of a list; none if this is not a list.
    fn items(&self) -> &[Json] {
        self.json().as_array().map_or(&[], Vec::as_slice)
    }

    /// The text of a string; empty if this is not a string.
    fn text(&self) -> &str {
        self.json().as_str().unwrap_or_default()
    }

    fn is_kind(&self, written: &str) -> bool {
        is_of_kind(self.json(), written)
    }

    fn name(&self) -> Option<&str> {
        self.json()["metadata"]["name"].as_str()
    }

    fn namespace(&self) -> Option<&str> {
        self.json()["metadata"]["namespace"].as_str()
    }

    fn uid(&self) -> &str {
        self.json()["metadata"]["uid"].text()
    }

    fn resource_version(&self) -> &str {
        self.json()["metadata"]["resourceVersion"].text()
    }

    fn generation(&self) -> i64 {
        self.json()["metadata"]["generation"].as_i64().unwrap_or(0)
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.json()["metadata"]["labels"][key].as_str()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.json()["metadata"]["annotations"][key].as_str()
    }

    fn is_terminating(&self) -> bool {
        !self.json()["metadata"]["deletionTimestamp"].is_null()
    }

    /// The owner reference of the object's controller.
    fn controller(&self) -> Option<&Json> {
        let owners = self.json()["metadata"]["ownerReferences"].items();
        owners.iter().find(|owner| owner["controller"] == true)
    }

    fn is_controlled_by(&self, owner: &Json) -> bool {
        self.controller().is_some_and(|controller| controller["uid"] == owner.uid())
    }

    fn condition(&self, kind: &str) -> Option<&Json> {
        let conditions = self.json()["status"]["conditions"].items();
        conditions.iter().find(|condition| condition["type"] == kind)
    }

    /// The pod template of a workload, or a Pod itself.
    fn pod_template(&self) -> Option<&Json> {
        let json = self.json();
        let places =
            [&json["spec"]["template"], &json["spec"]["jobTemplate"]["spec"]["template"], json];
        places.into_iter().find(|place| place["spec"]["containers"].is_array())
    }
}

impl JsonExt for Json {
    fn json(&self) -> &Json {
        self
    }
}
