//! Making sure that no two blocks name one resource.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::config::Address;
use crate::diagnostic::{Diagnostic, Span};
use crate::plan::ResourceId;

/// Which instance has named each resource, by location.
#[derive(Default)]
pub struct Names(RefCell<HashMap<(String, ResourceId), (Address, Span)>>);

impl Names {
    pub fn add(
        &self,
        location: &str,
        id: &ResourceId,
        address: &Address,
        header: &Span,
    ) -> Result<(), Diagnostic> {
        // Instances that are not known yet may turn out to be none.
        if address.is_placeholder() {
            return Ok(());
        }
        let mut names = self.0.borrow_mut();
        let (first, first_header) = names
            .entry((location.to_owned(), id.clone()))
            .or_insert_with(|| (address.clone(), header.clone()));
        if first == address {
            return Ok(());
        }
        let error = Diagnostic::error(format!("{first} and {address} both name {id}")).at(header);
        Err(if first_header == header {
            error.hint("make the name differ from one instance to the next")
        } else {
            error
                .label(first_header, "also named here")
                .hint("rename one of the objects, or remove one of the blocks")
        })
    }

    pub fn contains(&self, location: &str, id: &ResourceId) -> bool {
        self.0.borrow().contains_key(&(location.to_owned(), id.clone()))
    }
}
