//! A token or a certificate. A `resource` asks once and stores it; an `ephemeral` block asks in
//! every run.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::context::{ClusterContext, Shared};
use crate::cluster::{Api, ApiError, Mode, Propagation};
use crate::config::{self, Findings, RecordedResource};
use crate::diagnostic::{Diagnostic, Outcome, Span};
use crate::manifest::{self, Request};
use crate::object::{Json, JsonExt, ObjectId, digest};
use crate::plan::{Action, Change, Diff, Family, ResourceId};
use crate::provider::{
    AttemptError, Context, DataSource, DecodeRequest, Decoded, Exported, Member, Resource,
    StoredValue, WritePermit,
};
use crate::state::StateKey;
use crate::value::{Block, Value};

const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub fn decode(shared: Rc<Shared>, it: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
    let is_ephemeral = it.block.mode == config::Mode::Ephemeral;
    let read = if is_ephemeral { Request::ephemeral } else { Request::new };
    let request = findings.diagnostics.take(read(&it.block.type_name.text, it.content))?;
    findings.add(&request.warnings, request.old_syntax.as_ref());
    let credential = Credential { shared, request, header: it.block.header.clone(), answer: None };
    Some(match is_ephemeral {
        true => Decoded::DataSource(Box::new(credential)),
        false => Decoded::Resource(Box::new(StoredCredential {
            credential,
            address: it.address.to_string(),
        })),
    })
}

/// A destroy provisioner sees nothing of the credential.
pub fn member(address: &str) -> Rc<dyn Member> {
    Rc::new(StoredValue { address: address.to_owned(), value: Value::null() })
}

struct Credential {
    shared: Rc<Shared>,
    request: Request,
    header: Span,
    answer: Option<Json>,
}

struct StoredCredential {
    credential: Credential,
    address: String,
}

impl Credential {
    async fn ask(&self, context: &Context) -> Outcome<Json> {
        let context = &self.shared.context(context).await?;
        let answer = match self.request.asks_for {
            manifest::Credential::Token => {
                let answer = context.cluster.request_token(&self.request.body).await;
                answer.map_err(|error| error.while_trying_to("request a token"))
            }
            manifest::Credential::Certificate { auto_approve } => {
                self.have_signed(context, auto_approve).await
            }
        };
        Ok(answer.map_err(|error| error.or_at(&self.header))?)
    }

    /// The request is made only for its answer, and goes again whatever that is.
    async fn have_signed(
        &self,
        context: &ClusterContext,
        auto_approve: bool,
    ) -> Result<Json, Diagnostic> {
        let (cluster, timeout) =
            (&context.cluster, context.policy.timeout_or_default(self.request.timeouts.create));
        let api = Api {
            namespaced: false,
            ..Api::built_in(
                "certificates.k8s.io/v1",
                "CertificateSigningRequest",
                "certificatesigningrequests",
            )
        };
        let failed = |error: ApiError| error.while_trying_to("request a certificate");
        let mut request =
            cluster.create(&api, &self.request.body, Mode::Write).await.map_err(failed)?;
        let deadline = Instant::now() + timeout;
        let signing = async {
            if auto_approve {
                request = cluster.approve(&api, &request).await.map_err(failed)?;
            }
            while request["status"]["certificate"].is_null() {
                if let Some(refusal) =
                    ["Denied", "Failed"].iter().find_map(|kind| request.condition(kind))
                {
                    return Err(Diagnostic::error(format!(
                        "the certificate was refused: {}",
                        refusal["message"].text()
                    )));
                }
                let obstacle = if request.condition("Approved").is_some() {
                    "not signed yet"
                } else {
                    "not approved yet"
                };
                if Instant::now() >= deadline {
                    return Err(Diagnostic::error(format!("the certificate is {obstacle}"))
                        .hint("check `signer_name`, or raise --timeout"));
                }
                context.waiting_for(obstacle.to_owned());
                sleep(POLL_INTERVAL).await;
                let current = cluster
                    .get(&api, None, request.name().unwrap_or_default())
                    .await
                    .map_err(failed)?;
                request = current
                    .filter(|it| it.uid() == request.uid())
                    .ok_or_else(|| Diagnostic::error("the signing request was deleted"))?;
            }
            Ok(())
        };
        let outcome = signing.await;
        // Kubernetes clears away old requests by itself, so a failure here loses nothing.
        drop(cluster.delete(&api, &request, Propagation::Background).await);
        outcome.map(|()| request)
    }
}

#[async_trait(?Send)]
impl DataSource for Credential {
    fn value(&self) -> Value {
        self.request.read_back(self.answer.as_ref())
    }

    fn draft(&self) -> Change {
        let Request { body, unknown, sensitive, asks_for, .. } = &self.request;
        let account = body.name().filter(|_| *asks_for == manifest::Credential::Token);
        Change {
            target: account.map(|name| ObjectId::new("ServiceAccount", body.namespace(), name)),
            unknown: unknown.clone(),
            sensitive: sensitive.clone(),
            ..Change::read(body.clone())
        }
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        // The server stores nothing for a token, so a plan may ask for one. For a certificate it does.
        if self.request.asks_for != manifest::Credential::Token
            || context.follows_change
            || !self.request.unknown.is_empty()
        {
            return Ok(self.draft());
        }
        self.read(context, None).await?;
        Ok(Change { action: Action::Keep, ..self.draft() })
    }

    async fn read(&mut self, context: &Context, _: Option<&Change>) -> Outcome {
        self.answer = Some(self.ask(context).await?);
        Ok(())
    }
}

#[async_trait(?Send)]
impl Resource for StoredCredential {
    fn value(&self) -> Value {
        self.credential.value()
    }

    fn draft(&self) -> Change {
        let change = Change {
            family: Family::Addressed,
            action: Action::Create,
            id: Some(ResourceId::addressed(&self.address)),
            ..self.credential.draft()
        };
        Change { diff: Diff::creation(change.marks(&[])), ..change }
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        let Some(stored) = context.stored(&self.address, StateKey::Value) else {
            return Ok(self.draft());
        };
        let forced_by = match context.replace {
            Some(replacement) => replacement.cause(),
            None if stored["request"] != digest(&self.credential.request.body) => {
                "a change of its arguments".to_owned()
            }
            None => {
                self.credential.answer = Some(stored["answer"].clone());
                return Ok(Change { action: Action::Keep, ..self.draft() });
            }
        };
        Ok(Change { action: Action::Replace, forced_by: vec![forced_by], ..self.draft() })
    }

    fn record(&self, _: &Block) -> Result<RecordedResource, &'static str> {
        Err("a rollback requests no token or certificate")
    }

    fn export(&self, change: &Change) -> Option<Exported> {
        (change.action == Action::Keep).then(|| Exported::of(&self.credential.value(), &[]))
    }

    fn replaced(&self) -> Option<Rc<dyn Member>> {
        Some(member(&self.address))
    }

    async fn apply(
        &mut self,
        context: &Context,
        change: &Change,
        permit: &WritePermit,
    ) -> Result<(), AttemptError> {
        if change.action != Action::Keep {
            self.credential.read(context, None).await?;
            let stored = json!({"request": digest(&change.body), "answer": self.credential.answer});
            permit.store(&self.address, StateKey::Value, stored).await?;
        }
        Ok(())
    }
}
