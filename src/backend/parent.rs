//! The ConfigMap that is the stack's ApplySet parent. It holds the record, and names the Secrets.

use std::collections::BTreeMap;

use base64::prelude::*;
use itertools::Itertools;
use serde_json::json;

use super::format_1;
use super::home::{Home, LARGEST_OBJECT, config_maps, decoded};
use super::sections::{Version, pack, unpack};
use crate::diagnostic::Diagnostic;
use crate::object::{GroupKind, Json, JsonExt};
use crate::state::{Record, Scope, State};

const ID_LABEL: &str = "applyset.kubernetes.io/id";
const TOOLING: &str = "applyset.kubernetes.io/tooling";
const KINDS: &str = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES: &str = "applyset.kubernetes.io/additional-namespaces";
pub const FORMAT: u32 = 2;

/// The current copy of each section. One that this version does not know is carried along.
pub type Sections = BTreeMap<String, Version>;

/// The ConfigMap as the server has it.
pub struct Parent(pub Json);

impl Parent {
    /// Refuses a newer format.
    pub async fn read(home: &Home) -> Result<Option<Self>, Diagnostic> {
        match home.read(&config_maps(), &home.name.object_name()).await?.map(Self) {
            Some(parent) if parent.format() > FORMAT => {
                let (name, format) = (&home.name.name, parent.format());
                let tooling = parent.0.annotation(TOOLING).unwrap_or("that version");
                Err(Diagnostic::error(format!("stack `{name}` was written by a newer hullform"))
                    .note(format!(
                        "its record has format {format}, and this version reads up to {FORMAT}"
                    ))
                    .hint(format!("upgrade to {tooling} or later")))
            }
            parent => Ok(parent),
        }
    }

    pub async fn write(
        home: &Home,
        State { record, scope, .. }: &State,
        serial: u64,
        sections: &Sections,
    ) -> Result<Self, Diagnostic> {
        let mut packed = pack(record)?;
        if packed.len() > LARGEST_OBJECT {
            packed = pack(&record.without_field_digests())?;
        }
        if packed.len() > LARGEST_OBJECT {
            let error = Diagnostic::error(format!(
                "the stack's record would take {} KiB, and Kubernetes stores at most 1 MiB",
                packed.len() >> 10
            ));
            return Err(error.hint("split the configuration into several stacks"));
        }
        let mut object = home.object(&config_maps(), &home.name.object_name());
        object["metadata"]["labels"][ID_LABEL] = home.name.id().into();
        object["metadata"]["annotations"] = json!({
            TOOLING: concat!("hullform/v", env!("CARGO_PKG_VERSION")),
            KINDS: scope.kinds.iter().map(ToString::to_string).sorted().join(","),
            NAMESPACES: scope.namespaces.iter().join(","),
        });
        object["data"] = json!({
            "format": FORMAT.to_string(),
            "serial": serial.to_string(),
            "sections": json!(sections).to_string(),
        });
        object["binaryData"] = json!({"record": BASE64_STANDARD.encode(packed)});
        home.write(&config_maps(), &object).await.map(Self)
    }

    pub fn format(&self) -> u32 {
        self.0["data"]["format"].text().parse().unwrap_or(FORMAT)
    }

    /// Raised by each write.
    pub fn serial(&self) -> u64 {
        self.0["data"]["serial"].text().parse().unwrap_or(0)
    }

    /// `None` if it is damaged.
    pub fn record(&self) -> Option<Record> {
        let packed = decoded(&self.0["binaryData"]["record"]);
        if self.format() < FORMAT { format_1::record(unpack(&packed)?) } else { unpack(&packed) }
    }

    pub fn scope(&self) -> Scope {
        let list =
            |key| self.0.annotation(key).unwrap_or_default().split(',').filter(|it| !it.is_empty());
        Scope {
            kinds: list(KINDS).map(GroupKind::from).collect(),
            namespaces: list(NAMESPACES).map(str::to_owned).collect(),
        }
    }

    /// `None` if it does not say.
    pub fn sections(&self) -> Option<Sections> {
        serde_json::from_str(self.0["data"]["sections"].text()).ok()
    }

    /// Format 1 says whether its one Secret exists.
    pub fn expects_old_secret(&self) -> bool {
        self.format() < FORMAT && self.0["data"]["secret"] == "true"
    }
}
