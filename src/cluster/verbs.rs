//! The requests that can be made for a kind. Objects are plain JSON, so nothing is dropped.

use http::Method;
use kube::core::Status;
use kube::core::response::{StatusCause, StatusDetails};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::client::Request;
use super::discovery::root_of;
use super::{Api, ApiError, Cluster};
use crate::object::{FIELD_MANAGER, Json, JsonExt};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
const PAGE_SIZE: usize = 500;
const LOG_LINES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Filter<'a> {
    pub labels: &'a str,
    pub fields: &'a str,
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    DryRun,
    Write,
    /// A write that does not queue behind others: a late renewal would lose the lock.
    UrgentWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Whole,
    Metadata,
}

/// What happens to the dependents of a deleted object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Propagation {
    Background,
    Foreground,
    Orphan,
}

/// The server decodes a path before it routes it, so escaping alone would not keep a name a name.
pub(super) fn path_segment(text: &str, field: &str) -> Result<String, ApiError> {
    if !matches!(text, "" | "." | "..") && !text.contains(['/', '%']) {
        return Ok(utf8_percent_encode(text, RESERVED).to_string());
    }
    let message =
        format!("Invalid value: {text:?}: may not be empty, '.' or '..', or contain '/' or '%'");
    let status = Status::failure(&format!("{field}: {message}"), "Invalid").with_code(422);
    let causes = vec![StatusCause {
        reason: "FieldValueInvalid".to_owned(),
        message,
        field: field.to_owned(),
    }];
    let (name, group, kind, uid) = Default::default();
    let details = StatusDetails { name, group, kind, uid, causes, retry_after_seconds: 0 };
    Err(ApiError::Refused(status.with_details(details).boxed()))
}

impl Api {
    /// With no namespace, the collection spans the cluster.
    fn collection(&self, namespace: Option<&str>) -> Result<String, ApiError> {
        let root = root_of(&self.api_version)?;
        Ok(match namespace.filter(|_| self.namespaced) {
            Some(namespace) => format!(
                "{root}/namespaces/{}/{}",
                path_segment(namespace, "metadata.namespace")?,
                self.plural
            ),
            None => format!("{root}/{}", self.plural),
        })
    }

    fn item(&self, namespace: Option<&str>, name: &str) -> Result<String, ApiError> {
        Ok(format!("{}/{}", self.collection(namespace)?, path_segment(name, "metadata.name")?))
    }

    fn url_of(&self, object: &Json) -> Result<String, ApiError> {
        self.item(object.namespace(), object.name().unwrap_or_default())
    }
}

impl Cluster {
    pub async fn get(
        &self,
        api: &Api,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<Json>, ApiError> {
        match self.send(&Request::new(Method::GET, api.item(namespace, name)?)).await {
            Err(error) if error.is_not_found() => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// A document that is no object, such as `/version`.
    pub async fn read(&self, path: &str) -> Result<Json, ApiError> {
        self.send(&Request::new(Method::GET, path.to_owned())).await
    }

    /// The last lines of a container's log, if they can be had at once.
    pub async fn log(
        &self,
        namespace: &str,
        pod: &str,
        container: &str,
        is_previous: bool,
    ) -> Option<String> {
        let url = Api::pods().item(Some(namespace), pod).ok()?;
        let container = utf8_percent_encode(container, RESERVED);
        let url = format!(
            "{url}/log?container={container}&previous={is_previous}&tailLines={LOG_LINES}&limitBytes=8192"
        );
        self.text(&Request { accept: "*/*", ..Request::new(Method::GET, url) }).await
    }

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
        if detail == Detail::Metadata {
            request.accept =
                "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
        }
        let (mut objects, mut may_start_over) = (vec![], true);
        loop {
            let mut page = match self.send(&request).await {
                // The server has forgotten the moment that the earlier pages were of.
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
        // The items of a list come without their type.
        for object in &mut objects {
            object["apiVersion"] = api.api_version.as_str().into();
            object["kind"] = api.kind.kind.as_str().into();
        }
        Ok(objects)
    }

    /// A forced server-side apply.
    pub async fn apply(
        &self,
        api: &Api,
        body: &Json,
        manager: &str,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        let url = format!("{}?force=true&fieldManager={manager}", api.url_of(body)?);
        self.change(
            Request::new(Method::PATCH, url).with_body("application/apply-patch+yaml", body),
            mode,
        )
        .await
    }

    /// A dry-run of an apply that is not forced, so that it fails on the fields of other managers.
    pub async fn propose(&self, api: &Api, body: &Json, manager: &str) -> Result<Json, ApiError> {
        let url = format!("{}?fieldManager={manager}", api.url_of(body)?);
        self.change(
            Request::new(Method::PATCH, url).with_body("application/apply-patch+yaml", body),
            Mode::DryRun,
        )
        .await
    }

    /// A JSON merge patch of `object`.
    pub async fn patch(
        &self,
        api: &Api,
        object: &Json,
        patch: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        self.patch_as(FIELD_MANAGER, api, object, patch, mode).await
    }

    pub async fn patch_as(
        &self,
        manager: &str,
        api: &Api,
        object: &Json,
        patch: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        let url = format!("{}?fieldValidation=Strict&fieldManager={manager}", api.url_of(object)?);
        self.change(
            Request::new(Method::PATCH, url).with_body("application/merge-patch+json", patch),
            mode,
        )
        .await
    }

    /// `request` is named as its ServiceAccount is.
    pub async fn request_token(&self, request: &Json) -> Result<Json, ApiError> {
        let url = format!("{}/token", Api::service_accounts().url_of(request)?);
        self.send(&Request::new(Method::POST, url).with_body("application/json", request)).await
    }

    pub async fn approve(&self, api: &Api, signing_request: &Json) -> Result<Json, ApiError> {
        let approval = json!({"status": {"conditions": [{"type": "Approved", "status": "True", "reason": "AutoApproved"}]}});
        let url = format!("{}/approval", api.url_of(signing_request)?);
        self.send(
            &Request::new(Method::PATCH, url).with_body("application/merge-patch+json", &approval),
        )
        .await
    }

    pub async fn create(&self, api: &Api, body: &Json, mode: Mode) -> Result<Json, ApiError> {
        let url = format!(
            "{}?fieldValidation=Strict&fieldManager={FIELD_MANAGER}",
            api.collection(body.namespace())?
        );
        self.change(Request::new(Method::POST, url).with_body("application/json", body), mode).await
    }

    /// Deletes this very version of the object, and says whether it is gone already. A stack's
    /// members are deleted only through the guard in `stack`.
    pub async fn delete(
        &self,
        api: &Api,
        object: &Json,
        propagation: Propagation,
    ) -> Result<bool, ApiError> {
        let preconditions =
            json!({"uid": object.uid(), "resourceVersion": object.resource_version()});
        let options = json!({"preconditions": preconditions, "propagationPolicy": propagation});
        match self
            .send(
                &Request::new(Method::DELETE, api.url_of(object)?)
                    .with_body("application/json", &options),
            )
            .await
        {
            Ok(reply) => Ok(reply["kind"] == "Status" || !reply.is_terminating()),
            Err(error) if error.is_not_found() => Ok(true),
            Err(error) => Err(error),
        }
    }

    async fn change(&self, mut request: Request, mode: Mode) -> Result<Json, ApiError> {
        match mode {
            Mode::DryRun => request.url.push_str("&dryRun=All"),
            Mode::Write => {}
            Mode::UrgentWrite => request.is_urgent = true,
        }
        self.send(&request).await
    }
}
