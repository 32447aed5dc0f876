//! Running each task of a walk as soon as it can start.

use std::task::Poll;

use futures::stream::FuturesUnordered;
use futures::{StreamExt, poll};
use tokio::task::coop::consume_budget;

use crate::config::{Done, Evaluation, Task};
use crate::diagnostic::Outcome;
use crate::graph::{NodeId, Turn, Walk};

/// Hands out tasks as those that they need are completed.
pub trait Schedule {
    type Task;
    type Result;

    fn next_task(&mut self) -> Option<Self::Task>;

    fn complete(&mut self, node: NodeId, result: Self::Result);
}

/// `run` gives `None` for a task that only reports a skip.
pub async fn drive<S: Schedule>(
    schedule: &mut S,
    run: impl AsyncFn(S::Task) -> Option<(NodeId, S::Result)>,
) {
    let mut running = FuturesUnordered::new();
    loop {
        let ended = match schedule.next_task() {
            // Evaluating a task takes time, so the earlier ones get a turn before the next.
            Some(task) => {
                running.push(run(task));
                // Once tokio's budget is spent, their requests stand still until this yields.
                consume_budget().await;
                poll!(running.next())
            }
            None => Poll::Ready(running.next().await),
        };
        match ended {
            Poll::Ready(Some(Some((node, result)))) => schedule.complete(node, result),
            Poll::Ready(Some(None)) | Poll::Pending => {}
            Poll::Ready(None) => return,
        }
    }
}

impl<'c> Schedule for Evaluation<'c> {
    type Task = Task<'c>;
    type Result = Outcome<Done>;

    fn next_task(&mut self) -> Option<Task<'c>> {
        Evaluation::next_task(self)
    }

    fn complete(&mut self, node: NodeId, result: Outcome<Done>) {
        Evaluation::complete(self, node, result);
    }
}

impl<N> Schedule for Walk<N> {
    type Task = Turn;
    type Result = bool;

    fn next_task(&mut self) -> Option<Turn> {
        self.next_turn()
    }

    fn complete(&mut self, node: NodeId, is_success: bool) {
        if is_success { self.finish(node) } else { self.fail(node) }
    }
}
