//! The provider of the types that need no cluster.

use std::rc::Rc;

use async_trait::async_trait;

use super::data::LocalData;
use super::ephemeral::{EPHEMERAL, EphemeralValue};
use super::generated::{GeneratedValue, MAKERS};
use super::member::GeneratedMember;
use super::readers::{READERS, reader_for};
use super::unowned::UnownedFile;
use crate::config::{Findings, Mode};
use crate::diagnostic::Outcome;
use crate::environment::Environment;
use crate::plan::Secrets;
use crate::provider::{DecodeRequest, Decoded, Found, Member, Provider, Search};

/// Generated values, local files, and the data sources that read what is at hand.
pub struct Builtin {
    environment: Environment,
}

impl Builtin {
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }
}

#[async_trait(?Send)]
impl Provider for Builtin {
    fn type_names(&self, mode: Mode) -> Vec<&'static str> {
        match mode {
            Mode::Managed => MAKERS.iter().map(|(name, _)| *name).collect(),
            Mode::Data => READERS.iter().map(|(name, _)| *name).collect(),
            Mode::Ephemeral => EPHEMERAL.iter().map(|(name, _)| *name).collect(),
        }
    }

    fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        let (arguments, environment) = (request.arguments(findings)?, self.environment.clone());
        if request.block.mode == Mode::Managed {
            let value =
                findings.diagnostics.take(GeneratedValue::new(request, arguments, environment)?)?;
            return Some(Decoded::Resource(Box::new(value)));
        }
        if request.block.mode == Mode::Ephemeral {
            let (_, make) =
                EPHEMERAL.iter().find(|(name, _)| *name == request.block.type_name.text)?;
            let value =
                findings.diagnostics.take(EphemeralValue::new(*make, arguments, environment))?;
            return Some(Decoded::DataSource(Box::new(value)));
        }
        let reader = reader_for(&request.block.type_name.text, &arguments)?;
        Some(Decoded::DataSource(Box::new(LocalData::new(environment, reader, arguments))))
    }

    /// These types have nothing in common but the way in which they are stored.
    fn allows_move(&self, from: &str, to: &str) -> bool {
        (from, to) == ("null_resource", "terraform_data")
    }

    async fn find_members(&self, search: &Search<'_>) -> Outcome<Found> {
        let stored =
            search.stored_resources().filter(|(ty, ..)| MAKERS.iter().any(|(it, _)| it == ty));
        let members = stored.map(|(_, address, stored)| -> Rc<dyn Member> {
            Rc::new(GeneratedMember { address: address.to_owned(), stored: stored.clone() })
        });
        let files = UnownedFile::all(&search.state.values, &self.environment).into_iter();
        let all = members.chain(files.map(|file| -> Rc<dyn Member> { Rc::new(file) }));
        Ok(all
            .inspect(|it| Secrets::in_value(&it.value()).register_in(&self.environment))
            .collect())
    }
}
