//! The schemas that the clusters of a run have for their kinds, each read when it is first needed.

use std::rc::Rc;

use super::custom::is_custom_kind;
use crate::cluster::{Api, Cluster};
use crate::memo::Memo;
use crate::object::Json;
use crate::schema::{ServedSchema, openapi_path};

/// Definitions and OpenAPI documents, by server and path. `None` is one that cannot be read.
#[derive(Default)]
pub struct Schemas {
    definitions: Memo<Option<Rc<Json>>>,
    documents: Memo<Option<Rc<Json>>>,
}

impl Schemas {
    /// A CustomResourceDefinition is always current. The OpenAPI document lags behind it, but
    /// everyone may read that.
    pub async fn of(&self, cluster: &Cluster, api: &Api, rereads: bool) -> Option<ServedSchema> {
        if rereads {
            self.definitions.clear();
        }
        let read = async |memo: &Memo<Option<Rc<Json>>>, path: String| {
            let fetch = async || Ok(cluster.read(&path).await.ok().map(Rc::new));
            memo.get(&format!("{}{path}", cluster.server), fetch).await.ok()?
        };
        if is_custom_kind(&api.kind) {
            let name = format!("{}.{}", api.plural, api.kind.group);
            let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{name}");
            if let Some(definition) = read(&self.definitions, path).await {
                return ServedSchema::of_definition(definition, &api.api_version);
            }
            if rereads {
                self.documents.clear();
            }
        }
        let document = read(&self.documents, openapi_path(&api.api_version)).await?;
        ServedSchema::of_document(document, &api.api_version, &api.kind.kind)
    }
}
