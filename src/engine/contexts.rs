//! What a resource is given to work with, and how its news become events.

use std::rc::Rc;

use super::Event;
use super::site::Connection;
use super::sites::Sites;
use crate::config::{Address, Write};
use crate::object::digest;
use crate::resource::{Context, News, Replacement};
use crate::stack::Fact;

impl Sites {
    pub fn context(&self, connection: &Connection, address: &Address, subject: String) -> Context {
        let (events, shared) = (self.events.clone(), self.shared.clone());
        let tell = move |news| match news {
            News::Began(action, identity) => {
                shared.note_progress();
                events(Event::Began { subject: &subject, action, identity: &identity });
            }
            News::Waiting(obstacle) => {
                events(Event::Waiting { subject: &subject, obstacle: &obstacle })
            }
            News::Output(line) => events(Event::Output { subject: &subject, line: &line }),
            News::Diagnostic(diagnostic) => events(Event::Diagnostic(&diagnostic)),
        };
        Context {
            cluster: connection.cluster.clone(),
            stack: connection.site.stack.clone(),
            policy: self.options.policy,
            address: address.clone(),
            ignored_keys: connection.ignored_keys.clone(),
            shared: self.shared.clone(),
            strays: connection.site.strays.clone(),
            replace: None,
            follows_change: false,
            spared: Rc::default(),
            tell: Rc::new(tell),
        }
    }

    pub fn task_context(
        &self,
        connection: &Connection,
        address: &Address,
        write: &Write,
    ) -> Context {
        let subject = address.to_string();
        let before = connection.site.stack.memory.recall(&subject, Fact::Triggers);
        let is_triggered = write.triggers.as_ref().zip(before).is_some_and(|(now, before)| {
            now.contains_unknown() || *before != digest(&now.to_json())
        });
        let is_asked = self.options.replace.iter().any(|named| named.covers(address));
        Context {
            replace: is_asked
                .then_some(Replacement::Asked)
                .or(is_triggered.then_some(Replacement::Triggered)),
            follows_change: write.follows_change,
            ..self.context(connection, address, subject)
        }
    }
}
