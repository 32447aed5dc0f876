//! Work that need not wait for the walk's thread.

use tokio::task::JoinSet;

/// Like any other future, `work` ends when nobody waits for it any more.
pub async fn on_a_worker<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    JoinSet::from_iter([work]).join_all().await.remove(0)
}
