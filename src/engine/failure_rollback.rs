//! `--rollback-on-failure`: putting back what a failed run updated in place.

use std::rc::Rc;

use futures::future::join_all;

use super::event::Event;
use super::executor::Executor;
use super::tally::Tally;
use super::walk::Written;
use crate::config::Stage;
use crate::diagnostic::{Diagnostics, Outcome};
use crate::plan::Action;

/// `changed` is in the order of the run, so that a pod that starts again finds its old settings.
pub async fn roll_back(
    executor: &Executor<'_>,
    tally: &Tally<'_>,
    changed: Vec<Rc<Written<'_>>>,
) -> Diagnostics {
    let (mut restored, mut errors) = (vec![], Diagnostics::default());
    for written in &changed {
        let (subject, mut resource) =
            (written.target.context.address.to_string(), written.resource.lock().await);
        if resource.prepare_rollback() {
            executor.services.emit(Event::RollingBack { subject: &subject });
            if errors.take(executor.roll_back(&mut **resource, &written.target).await).is_some() {
                tally.summary().ready.retain(|ready| *ready != subject);
                tally.summary().rolled_back.push(subject);
                restored.push(written);
                continue;
            }
        }
        tally.summary().left.push((subject, written.action));
    }
    let waits = join_all(restored.iter().map(|written| await_restored(executor, written))).await;
    errors.extend(waits.into_iter().filter_map(Result::err).flatten());
    errors
}

async fn await_restored(executor: &Executor<'_>, written: &Written<'_>) -> Outcome {
    let subject = &written.target.context.address.to_string();
    let mut resource = written.resource.lock().await;
    let waited = executor.wait(&mut **resource, &written.target, Stage::Ready).await;
    executor.services.emit(match waited {
        Ok(_) => Event::Finished { subject, action: Action::Keep },
        Err(_) => Event::Failed { subject },
    });
    waited.map(drop)
}
