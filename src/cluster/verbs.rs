//! The requests that can be made for one object. Objects are plain JSON, so nothing is dropped.

use http::Method;
use serde_json::json;

use super::request::Request;
use super::{Api, ApiError, Cluster};
use crate::object::{FIELD_MANAGER, Json, JsonExt};

const STRICT: &str = "fieldValidation=Strict";
/// An apply fails on an unknown field in any case. Validation would only have the server parse the
/// body again, to look for a repeated key, which ours cannot have.
const PARSE_ONCE: &str = "fieldValidation=Ignore";

/// How a write is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    DryRun,
    Write,
    /// A write that skips the queue, since a late renewal would lose the lock.
    UrgentWrite,
}

/// The propagation policy of a delete, which decides what happens to the object's dependents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Propagation {
    Background,
    Foreground,
    Orphan,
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

    /// Fetches a document that is not an object, such as `/version`.
    pub async fn read(&self, path: &str) -> Result<Json, ApiError> {
        self.send(&Request::new(Method::GET, path.to_owned())).await
    }

    /// A forced server-side apply.
    pub async fn apply(
        &self,
        api: &Api,
        body: &Json,
        manager: &str,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        self.apply_patch(&format!("force=true&fieldManager={manager}"), api, body, mode).await
    }

    /// A dry-run of an apply that is not forced, so that it fails on the fields of other managers.
    pub async fn dry_run_unforced(
        &self,
        api: &Api,
        body: &Json,
        manager: &str,
    ) -> Result<Json, ApiError> {
        self.apply_patch(&format!("fieldManager={manager}"), api, body, Mode::DryRun).await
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
        let manager =
            percent_encoding::utf8_percent_encode(manager, percent_encoding::NON_ALPHANUMERIC);
        self.merge_patch(&format!("{STRICT}&fieldManager={manager}"), api, object, patch, mode)
            .await
    }

    /// The same as Helm sends it: the server drops an unknown field, with a warning.
    pub async fn patch_leniently(
        &self,
        manager: &str,
        api: &Api,
        object: &Json,
        patch: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        self.merge_patch(&format!("fieldManager={manager}"), api, object, patch, mode).await
    }

    /// Creates an object in that way too.
    pub async fn create_leniently(
        &self,
        manager: &str,
        api: &Api,
        body: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        self.post(&format!("fieldManager={manager}"), api, body, mode).await
    }

    /// Sends a TokenRequest, whose name must be that of its ServiceAccount.
    pub async fn request_token(&self, request: &Json) -> Result<Json, ApiError> {
        let url = format!("{}/token", Api::service_accounts().url_of(request)?);
        self.send(&Request::new(Method::POST, url).with_body("application/json", request)).await
    }

    pub async fn approve(&self, api: &Api, signing_request: &Json) -> Result<Json, ApiError> {
        let approval = json!({
            "status": {
                "conditions": [{"type": "Approved", "status": "True", "reason": "AutoApproved"}],
            },
        });
        let url = format!("{}/approval", api.url_of(signing_request)?);
        self.send(
            &Request::new(Method::PATCH, url).with_body("application/merge-patch+json", &approval),
        )
        .await
    }

    pub async fn create(&self, api: &Api, body: &Json, mode: Mode) -> Result<Json, ApiError> {
        self.post(&format!("{STRICT}&fieldManager={FIELD_MANAGER}"), api, body, mode).await
    }

    /// Deletes this exact version of the object, and returns whether it is already gone. Callers
    /// must have passed the stack's guards.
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

    async fn apply_patch(
        &self,
        query: &str,
        api: &Api,
        body: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        let url = format!("{}?{query}&{PARSE_ONCE}", api.url_of(body)?);
        let request = Request::new(Method::PATCH, url);
        self.change(request.with_body("application/apply-patch+yaml", body), mode).await
    }

    async fn merge_patch(
        &self,
        query: &str,
        api: &Api,
        object: &Json,
        patch: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        let request = Request::new(Method::PATCH, format!("{}?{query}", api.url_of(object)?));
        self.change(request.with_body("application/merge-patch+json", patch), mode).await
    }

    async fn post(
        &self,
        query: &str,
        api: &Api,
        body: &Json,
        mode: Mode,
    ) -> Result<Json, ApiError> {
        let url = format!("{}?{query}", api.collection(body.namespace())?);
        self.change(Request::new(Method::POST, url).with_body("application/json", body), mode).await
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
