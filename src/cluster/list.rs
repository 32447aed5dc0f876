//! Lists, page by page.

use http::Method;
use percent_encoding::utf8_percent_encode;

use super::request::Request;
use super::url::RESERVED;
use super::{Api, ApiError, Cluster};
use crate::object::{Json, JsonExt, parse_packed_list};

const PAGE_SIZE: usize = 500;
const ONLY_METADATA: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// The selectors and the limit of a list request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filter<'a> {
    pub labels: &'a str,
    pub fields: &'a str,
    pub limit: Option<usize>,
}

/// Whether a list returns whole objects or only their metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Whole,
    /// Whole, with each `fieldsV1` left as text, for objects that are kept to the end of a run.
    Packed,
    Metadata,
}

impl Cluster {
    pub async fn list(
        &self,
        api: &Api,
        namespace: Option<&str>,
        labels: &str,
        detail: Detail,
    ) -> Result<Vec<Json>, ApiError> {
        self.select(api, namespace, Filter { labels, ..Filter::default() }, detail).await
    }

    pub async fn select(
        &self,
        api: &Api,
        namespace: Option<&str>,
        filter: Filter<'_>,
        detail: Detail,
    ) -> Result<Vec<Json>, ApiError> {
        let limit = filter.limit.unwrap_or(usize::MAX);
        let [labels, fields] =
            [filter.labels, filter.fields].map(|selector| utf8_percent_encode(selector, RESERVED));
        let fields = if filter.fields.is_empty() {
            String::new()
        } else {
            format!("&fieldSelector={fields}")
        };
        let first_page = format!(
            "{}?limit={}&labelSelector={labels}{fields}",
            api.collection(namespace)?,
            limit.min(PAGE_SIZE)
        );
        let mut request = Request::new(Method::GET, first_page.clone());
        match detail {
            Detail::Whole => {}
            Detail::Packed => request.parse = parse_packed_list,
            Detail::Metadata => request.accept = ONLY_METADATA,
        }
        let (mut objects, mut may_start_over) = (vec![], true);
        loop {
            let mut page = match self.send(&request).await {
                // The continue token has expired, so the list starts over.
                Err(error) if error.is_expired() && std::mem::take(&mut may_start_over) => {
                    (request.url, objects) = (first_page.clone(), vec![]);
                    continue;
                }
                page => page?,
            };
            if let Some(Json::Array(items)) = page.get_mut("items") {
                objects.extend(items.drain(..).filter(Json::is_object));
            }
            match page["metadata"]["continue"].text() {
                "" => break,
                _ if objects.len() >= limit => break,
                token => {
                    request.url =
                        format!("{first_page}&continue={}", utf8_percent_encode(token, RESERVED))
                }
            }
        }
        objects.truncate(limit);
        // The items of a list have no `apiVersion` and `kind`.
        for object in &mut objects {
            object["apiVersion"] = api.api_version.as_str().into();
            object["kind"] = api.kind.kind.as_str().into();
        }
        Ok(objects)
    }
}
