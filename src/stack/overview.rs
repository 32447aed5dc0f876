//! The stacks that a cluster holds.

use base64::prelude::*;
use itertools::Itertools;

use super::Record;
use super::parent::{STORE_LABEL, config_maps};
use crate::cluster::{Cluster, Detail};
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt};

#[derive(serde::Serialize)]
pub struct Overview {
    pub namespace: String,
    pub name: String,
    /// `None` if its record cannot be read.
    pub members: Option<usize>,
    pub origin: Option<String>,
}

impl Overview {
    /// Someone who may not look everywhere is shown those in `home`.
    pub async fn list(cluster: &Cluster, home: &str) -> Result<Vec<Self>, Diagnostic> {
        let list = async |namespace| {
            cluster.list(&config_maps(), namespace, STORE_LABEL, Detail::Whole).await
        };
        let parents = match list(None).await {
            Err(error) if error.is_forbidden() => list(Some(home)).await,
            listed => listed,
        };
        let parents = parents.map_err(|error| error.while_trying_to("list the stacks"))?;
        Ok(parents
            .iter()
            .filter_map(Self::of)
            .sorted_by_key(|it| (it.namespace.clone(), it.name.clone()))
            .collect())
    }

    fn of(parent: &Json) -> Option<Self> {
        let record = BASE64_STANDARD
            .decode(parent["binaryData"]["record"].text())
            .ok()
            .and_then(|packed| Record::unpack(&packed));
        Some(Self {
            namespace: parent.namespace()?.to_owned(),
            name: parent.name()?.strip_prefix("hullform-")?.to_owned(),
            members: record.as_ref().map(|record| record.entries().count()),
            origin: record.and_then(|record| Some(record.origin?.to_string())),
        })
    }
}
