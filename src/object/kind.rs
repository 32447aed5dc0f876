//! The group and kind of an object. The API version is no part of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Json;

/// An API group and a kind, written as in an ApplySet: `Deployment.apps`, or a bare `Service` for
/// the core group.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct GroupKind {
    pub kind: String,
    pub group: String,
}

impl GroupKind {
    pub const NAMESPACE: &str = "Namespace";
    pub const CRD: &str = "CustomResourceDefinition.apiextensions.k8s.io";
    pub const CLAIM: &str = "PersistentVolumeClaim";

    pub fn new(api_version: &str, kind: &str) -> Self {
        Self { kind: kind.to_owned(), group: group_of(api_version).to_owned() }
    }

    /// The kind of an object, or of a reference with `apiVersion` and `kind`.
    pub fn of(object: &Json) -> Option<Self> {
        Some(Self::new(object["apiVersion"].as_str()?, object["kind"].as_str()?))
    }

    /// The kind that a CustomResourceDefinition defines.
    pub fn defined_by(crd: &Json) -> Option<Self> {
        let kind = crd["spec"]["names"]["kind"].as_str()?.to_owned();
        Some(Self { kind, group: crd["spec"]["group"].as_str()?.to_owned() })
    }

    pub fn is(&self, written: &str) -> bool {
        (self.kind.as_str(), self.group.as_str()) == split(written)
    }

    pub fn is_any(&self, written: &[&str]) -> bool {
        written.iter().any(|written| self.is(written))
    }
}

/// Like [`GroupKind::of`] and [`GroupKind::is`], with no copies.
pub(super) fn is_of_kind(object: &Json, written: &str) -> bool {
    let (kind, group) = split(written);
    object["kind"] == kind && object["apiVersion"].as_str().map(group_of) == Some(group)
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

fn split(written: &str) -> (&str, &str) {
    written.split_once('.').unwrap_or((written, ""))
}

impl From<&str> for GroupKind {
    fn from(written: &str) -> Self {
        let (kind, group) = split(written);
        Self { kind: kind.to_owned(), group: group.to_owned() }
    }
}

impl From<String> for GroupKind {
    fn from(written: String) -> Self {
        written.as_str().into()
    }
}

impl From<GroupKind> for String {
    fn from(kind: GroupKind) -> Self {
        kind.to_string()
    }
}

impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.group.as_str() {
            "" => write!(f, "{}", self.kind),
            group => write!(f, "{}.{group}", self.kind),
        }
    }
}
