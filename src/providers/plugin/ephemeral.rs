//! An `ephemeral` block of a plugin's type. The plan and the apply each open it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use jiff::Timestamp;
use tokio::sync::oneshot;

use super::block::PluginBlock;
use super::problems::Subject;
use super::rpc::messages::{self, Lease, Opened, Problem, Problems, Renewed};
use super::rpc::{Method, Process};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, Severity};
use crate::plan::{Action, Change};
use crate::provider::{Context, DataSource};
use crate::value::Value;

/// Keeps a plugin that always asks for a renewal at once from taking all the time.
const SHORTEST_TERM: Duration = Duration::from_secs(1);
const CLOSE_LIMIT: Duration = Duration::from_secs(30);

pub struct PluginEphemeral {
    block: PluginBlock,
    result: Option<Value>,
}

impl PluginEphemeral {
    pub fn new(block: PluginBlock) -> Self {
        Self { block, result: None }
    }

    /// `None` if it has to wait. It stays open until the run ends.
    async fn open(&self, context: &Context) -> Outcome<Option<Value>> {
        let Some(calls) = self.block.connect_to_read(context).await? else { return Ok(None) };
        let opened: Opened =
            calls.ask(Method::OpenEphemeralResource, &self.block.request()).await?;
        calls.report(opened.problems)?;
        let lease = Lease { type_name: self.block.ty.name.clone(), private: opened.private };
        let (end, ended) = oneshot::channel::<()>();
        let held = tokio::spawn(hold(calls.client.process.clone(), lease, opened.renew_at, ended));
        let address = self.block.address.clone();
        let close = async move {
            drop(end);
            let subject = Subject { address: &address, block: None };
            match held.await {
                Ok(Ok(problems)) => as_warnings(subject.diagnostics(problems)),
                Ok(Err(error)) => as_warnings(subject.error(error)),
                Err(_) => Diagnostics::default(),
            }
        };
        self.block.shared.closers.borrow_mut().push(close.boxed_local());
        Ok(Some(self.block.marked(&calls.decode(&opened.result)?)))
    }
}

/// Renews a lease whenever that is due, and closes it once `ended` does.
async fn hold(
    process: Arc<Process>,
    mut lease: Lease,
    mut renew_at: Option<messages::Timestamp>,
    mut ended: oneshot::Receiver<()>,
) -> Result<Vec<Problem>, Diagnostic> {
    let mut problems = vec![];
    loop {
        let left = renew_at.map_or(Duration::MAX, |due| {
            let seconds = due.seconds.saturating_sub(Timestamp::now().as_second());
            Duration::from_secs(seconds.try_into().unwrap_or_default()).max(SHORTEST_TERM)
        });
        if tokio::time::timeout(left, &mut ended).await.is_ok() {
            break;
        }
        let renewed: Renewed = process.call(Method::RenewEphemeralResource, &lease).await?;
        problems.extend(renewed.problems);
        renew_at = renewed.renew_at;
        if !renewed.private.is_empty() {
            lease.private = renewed.private;
        }
    }
    let closed: Problems =
        process.call_within(CLOSE_LIMIT, Method::CloseEphemeralResource, &lease).await?;
    Ok([problems, closed.problems].concat())
}

/// By then the run has done its work.
fn as_warnings(all: Diagnostics) -> Diagnostics {
    let soften = |mut it: Diagnostic| {
        it.severity = Severity::Warning;
        it
    };
    all.into_iter().map(soften).collect()
}

#[async_trait(?Send)]
impl DataSource for PluginEphemeral {
    fn value(&self) -> Value {
        self.block.value(self.result.as_ref())
    }

    fn draft(&self) -> Change {
        Change::read(())
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        self.result = self.open(context).await?;
        Ok(Change { action: Action::Keep, ..self.draft() })
    }

    async fn read(&mut self, context: &Context, _: Option<&Change>) -> Outcome {
        self.result = Some(self.open(context).await?.ok_or_else(|| self.block.still_unknown())?);
        Ok(())
    }
}
