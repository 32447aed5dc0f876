//! The cache of discovery documents.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use tokio::sync::OnceCell;

use super::Api;
use crate::object::{Json, JsonExt};

/// Discovery documents by URL. A missing one is empty.
#[derive(Default)]
pub(super) struct Documents(Mutex<HashMap<String, Arc<OnceCell<Arc<Document>>>>>);

#[derive(Default)]
pub(super) struct Document {
    /// Each group's name with its versions, the preferred one first.
    pub groups: Vec<(String, Vec<String>)>,
    /// Each API resource, with whether it stores objects.
    pub apis: Vec<(Api, bool)>,
}

impl Document {
    pub fn read(json: &Json, api_version: &str) -> Self {
        let group = |group: &Json| {
            let versions = group["versions"].items().iter();
            (
                group["name"].text().to_owned(),
                versions.map(|it| it["groupVersion"].text().to_owned()).collect(),
            )
        };
        let resources = json["resources"].items();
        let api = |resource: &Json| {
            let (kind, plural) = (resource["kind"].text(), resource["name"].text());
            let status = format!("{plural}/status");
            let api = Api {
                namespaced: resource["namespaced"] == true,
                has_status: resources.iter().any(|resource| resource["name"] == status),
                ..Api::built_in(api_version, kind, plural)
            };
            (
                api,
                kind == "Namespace"
                    || resource["verbs"].items().contains(&"deletecollection".into()),
            )
        };
        Self {
            groups: json["groups"].items().iter().map(group).collect(),
            apis: resources.iter().filter(|it| !it["name"].text().contains('/')).map(api).collect(),
        }
    }
}

impl Documents {
    /// The cell for a URL, which is filled by the first request that needs it.
    pub fn cell(&self, url: &str) -> Arc<OnceCell<Arc<Document>>> {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cells.entry(url.to_owned()).or_default().clone()
    }

    pub fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
