//! Something that is opened once per key, by whoever needs it first.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use tokio::sync::OnceCell;

use crate::diagnostic::Outcome;

/// Values by key. A failure is kept too, so an unreachable cluster is waited for only once.
pub struct Memo<T>(RefCell<BTreeMap<String, Rc<OnceCell<Outcome<T>>>>>);

impl<T: Clone> Memo<T> {
    pub async fn get(&self, key: &str, open: impl AsyncFnOnce() -> Outcome<T>) -> Outcome<T> {
        let cell = self.0.borrow_mut().entry(key.to_owned()).or_default().clone();
        // Every task holds this future, and few run `open`, so its large state is kept apart.
        cell.get_or_init(|| Box::pin(open())).await.clone()
    }

    /// In the order of their keys.
    pub fn opened(&self) -> Vec<T> {
        self.0.borrow().values().filter_map(|cell| cell.get()?.clone().ok()).collect()
    }

    /// Whether anyone has asked for the key.
    pub fn contains(&self, key: &str) -> bool {
        self.0.borrow().contains_key(key)
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}
