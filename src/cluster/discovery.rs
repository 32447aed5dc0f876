//! Which kinds the cluster serves, and where.
//!
//! Each group version is fetched when first needed, so a dead aggregated API affects only its own
//! kinds, and there it is an error rather than an empty list.

use std::sync::Arc;

use futures::future::join_all;
use http::Method;
use itertools::Itertools;

use super::documents::Document;
use super::request::Request;
use super::url::root_of;
use super::{Api, ApiError, Cluster};
use crate::object::{GroupKind, JsonExt};

impl Cluster {
    pub async fn api(&self, api_version: &str, kind: &str) -> Result<Option<Api>, ApiError> {
        Ok(self.apis_in(api_version, Some(kind)).await?.pop())
    }

    /// For a kind that must be there. If it is not, the next call asks the server anew.
    pub async fn served_api(&self, api_version: &str, kind: &str) -> Result<Api, ApiError> {
        self.api(api_version, kind).await?.ok_or_else(|| {
            self.rediscover();
            ApiError::from_reply(404, format!("to {kind} in {api_version}").as_bytes())
        })
    }

    /// The version of `kind` that the cluster prefers.
    pub async fn preferred_api(&self, kind: &GroupKind) -> Result<Option<Api>, ApiError> {
        for api_version in self.api_versions(Some(&kind.group)).await? {
            if let Some(api) = self.api(&api_version, &kind.kind).await? {
                return Ok(Some(api));
            }
        }
        Ok(None)
    }

    /// Every kind that stores objects, at its preferred version, and the API versions that could not
    /// be asked because their aggregated server is down.
    pub async fn available_apis(&self) -> Result<(Vec<Api>, Vec<String>), ApiError> {
        let (api_versions, stale) =
            tokio::try_join!(self.api_versions(None), self.stale_versions())?;
        let (mut unavailable, asked): (Vec<_>, Vec<_>) =
            api_versions.into_iter().partition(|it| stale.contains(it));
        let mut apis = vec![];
        for (version, found) in
            asked.iter().zip(join_all(asked.iter().map(|it| self.apis_in(it, None))).await)
        {
            match found {
                Err(error) if error.is_unavailable() => unavailable.push(version.clone()),
                found => apis.extend(found?),
            }
        }
        Ok((apis.into_iter().unique_by(|api| api.kind.clone()).collect(), unavailable))
    }

    /// Asking one of these itself would only end after a minute of retries. A server from before
    /// aggregated discovery names none.
    async fn stale_versions(&self) -> Result<Vec<String>, ApiError> {
        let accept =
            "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
        let groups =
            self.send(&Request { accept, ..Request::new(Method::GET, "/apis".to_owned()) }).await?;
        let stale = groups["items"].items().iter().flat_map(|group| {
            let versions = group["versions"].items().iter().filter(|it| it["freshness"] == "Stale");
            versions
                .map(|it| format!("{}/{}", group.name().unwrap_or_default(), it["version"].text()))
        });
        Ok(stale.collect())
    }

    /// Fills the discovery cache for one API version, if the server answers.
    pub async fn discover(&self, api_version: &str) {
        drop(self.document(Some(api_version)).await);
    }

    /// Clears the discovery cache, since a CRD may have been added.
    pub fn rediscover(&self) {
        self.documents.clear();
    }

    /// The API versions of one group or of all, the preferred version first.
    async fn api_versions(&self, group: Option<&str>) -> Result<Vec<String>, ApiError> {
        let mut api_versions = vec![];
        if group.is_none_or(str::is_empty) {
            api_versions.push("v1".to_owned());
        }
        if group != Some("") {
            let document = self.document(None).await?;
            let groups =
                document.groups.iter().filter(|(name, _)| group.is_none_or(|it| it == name));
            api_versions.extend(groups.flat_map(|(_, versions)| versions.clone()));
        }
        Ok(api_versions)
    }

    async fn apis_in(&self, api_version: &str, kind: Option<&str>) -> Result<Vec<Api>, ApiError> {
        let document = self.document(Some(api_version)).await?;
        let is_wanted =
            |(api, is_stored): &&(Api, bool)| kind.map_or(*is_stored, |kind| api.kind.kind == kind);
        Ok(document.apis.iter().filter(is_wanted).map(|(api, _)| api.clone()).collect())
    }

    /// The discovery document of one group version, or else the list of groups.
    async fn document(&self, api_version: Option<&str>) -> Result<Arc<Document>, ApiError> {
        let url = api_version.map_or_else(|| Ok("/apis".to_owned()), root_of)?;
        let cell = self.documents.cell(&url);
        let fetch = || async {
            match self.send(&Request::new(Method::GET, url)).await {
                Err(error) if error.is_not_found() => Ok(Arc::default()),
                reply => {
                    reply.map(|json| Document::read(&json, api_version.unwrap_or_default()).into())
                }
            }
        };
        cell.get_or_try_init(fetch).await.cloned()
    }
}
