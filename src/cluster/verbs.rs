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

    pub async fn list(
        &self,
        api: &Api,
        namespace: Option<&str>,
        labels: &str,
        detail: Detail,
    ) -> Result<Vec<Json>, ApiError> {
        let first_page = format!(
            "{}?limit={PAGE_SIZE}&labelSelector={}",
            api.collection(namespace)?,
            utf8_percent_encode(labels, RESERVED)
        );
        let mut request = Request::new(Method::GET, first_page.clone());
        if detail == Detail::Metadata {
            request.accept =
                "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
        }
        let mut objects = vec![];
        loop {
            let mut page = self.send(&request).await?;
            if let Some(Json::Array(items)) = page.get_mut("items") {
                objects.extend(items.drain(..).filter(Json::is_object));
            }
            match page["metadata"]["continue"].text() {
                "" => break,
                token => {
                    request.url =
                        format!("{first_page}&continue={}", utf8_percent_encode(token, RESERVED))
                }
            }
        }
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

    /// A JSON merge patch of `object`.
    pub async fn patch(
        &self,
        api: &Api,
        object: &Json,
        patch: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        let url =
            format!("{}?fieldValidation=Strict&fieldManager={FIELD_MANAGER}", api.url_of(object)?);
        self.change(
            Request::new(Method::PATCH, url).with_body("application/merge-patch+json", patch),
            mode,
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
            Mode::UrgentWrite => return self.send_at_once(&request).await,
        }
        self.send(&request).await
    }
}
