//! The bound on requests in flight, and who goes first when it is reached.

use tokio::sync::{Semaphore, SemaphorePermit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lane {
    #[default]
    Front,
    Middle,
    Back,
}

/// Each lane feeds the one before it, where it never has more requests than can be in flight. So it
/// has full speed when it is alone, and else lets the others pass.
pub(super) struct Slots([Semaphore; 3]);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self([count; 3].map(Semaphore::new))
    }

    pub async fn take(&self, lane: Lane) -> Vec<SemaphorePermit<'_>> {
        let mut permits = vec![];
        for queue in self.0[..=lane as usize].iter().rev() {
            permits.extend(queue.acquire().await);
        }
        permits
    }
}
