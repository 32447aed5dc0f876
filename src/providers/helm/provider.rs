//! The provider of the `helm_*` types.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use foldhash::{HashMap, HashSet};
use futures::future::try_join_all;
use itertools::Itertools;
use serde::Deserialize;

use super::block::spec::{self, ReleaseSpec};
use super::context::HelmCache;
use super::dependents::Dependents;
use super::member::ReleaseMember;
use super::plan::recorded::RecordedRelease;
use super::release::Release;
use super::template::Template;
use crate::cluster::{Api, Detail};
use crate::config::{Findings, Mode, ProviderConfig};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::Json;
use crate::plan::{Family, ResourceId};
use crate::provider::{DecodeRequest, Decoded, Found, Member, Provider, Review, Search};
use crate::providers::builtin::{LocalData, Reader};
use crate::providers::kubernetes::Shared;
use crate::providers::kubernetes::release_labels::{RELEASE_LABEL, owner, release_stored_in};
use crate::schema::Flag;
use crate::value::Value;

/// Releases, rendered charts, and the repositories of Helm 2.
pub struct Helm {
    cache: Rc<HelmCache>,
    dependents: Rc<Dependents>,
    environment: Environment,
    /// The `helm_repository` blocks by name. A chart can name one with no reference to it.
    repositories: RefCell<HashMap<String, Arguments>>,
}

impl Helm {
    pub fn new(kubernetes: Rc<Shared>, environment: Environment) -> Self {
        let (cache, dependents) = (HelmCache::new(kubernetes), Rc::default());
        Self { cache, dependents, environment, repositories: RefCell::default() }
    }

    fn decode_restored(
        &self,
        request: &DecodeRequest,
        state: &Json,
        findings: &mut Findings,
    ) -> Option<Decoded> {
        let damaged =
            |_| Diagnostic::error("the recorded release is damaged").at(&request.block.header);
        let recorded =
            findings.diagnostics.take(RecordedRelease::deserialize(state).map_err(damaged))?;
        let content = &RecordedRelease::arguments(request.content);
        let arguments = DecodeRequest { content, ..*request }.arguments(findings)?;
        let arguments = arguments.with_default("namespace", recorded.namespace.as_str().into());
        let spec =
            ReleaseSpec::new(&self.environment, arguments, request.provider, &HashMap::default());
        let (shared, spec) =
            ((self.cache.clone(), self.dependents.clone()), findings.diagnostics.take(spec)?);
        let release = Release::new(shared, HashMap::default(), request.block, spec);
        Some(Decoded::Resource(Box::new(release.restoring(recorded))))
    }
}

/// It has no place, so that it is given once.
fn tiller_warning() -> Diagnostic {
    Diagnostic::warning("Helm no longer uses Tiller")
        .note("the settings of Helm 2 are accepted, and releases are made by Helm 3 or 4")
}

fn repository(_: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let metadata = Value::object(["name", "url"].map(|name| (name, arguments.get(name))));
    Ok(Value::object([("id", arguments.get("name")), ("metadata", Value::tuple([metadata]))]))
}

#[async_trait(?Send)]
impl Provider for Helm {
    fn type_names(&self, mode: Mode) -> Vec<&'static str> {
        match mode {
            Mode::Managed => vec!["helm_release", "helm_repository"],
            Mode::Data => vec!["helm_repository", "helm_template"],
            Mode::Ephemeral => vec![],
        }
    }

    fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        if let Some(state) = request.block.restored_state() {
            return self.decode_restored(request, state, findings);
        }
        let (arguments, environment) = (request.arguments(findings)?, &self.environment);
        if request.block.type_name.text == "helm_repository" {
            findings.diagnostics.push(tiller_warning());
            let named = arguments.text("name").map(|name| (name.to_owned(), arguments.clone()));
            self.repositories.borrow_mut().extend(named);
            let source =
                LocalData::new(environment.clone(), Reader::Function(repository), arguments);
            return Some(Decoded::DataSource(Box::new(source)));
        }
        let spec =
            ReleaseSpec::new(environment, arguments, request.provider, &self.repositories.borrow());
        let (cache, spec) = (self.cache.clone(), findings.diagnostics.take(spec)?);
        Some(match request.block.mode {
            Mode::Managed => {
                let (shared, repositories) =
                    ((cache, self.dependents.clone()), self.repositories.borrow().clone());
                Decoded::Resource(Box::new(Release::new(shared, repositories, request.block, spec)))
            }
            _ => Decoded::DataSource(Box::new(Template::new(cache, spec))),
        })
    }

    async fn find_members(&self, search: &Search<'_>) -> Outcome<Found> {
        let cluster = self.cache.kubernetes.clusters.at(search.location)?;
        let is_release = |id: &&ResourceId| id.family() == Family::Release;
        let recorded = search.state.record.entries().map(|entry| &entry.id).filter(is_release);
        let recorded: HashSet<_> = recorded.map(ResourceId::namespace).collect();
        let expected = search.expected.iter().map(|it| &it.id).filter(is_release);
        let namespaces = recorded.iter().copied().chain(expected.map(ResourceId::namespace));
        let selector = format!("owner=helm,{RELEASE_LABEL}");
        let list = async |namespace| match cluster
            .list(&Api::secrets(), namespace, &selector, Detail::Metadata)
            .await
        {
            Err(error) if error.is_forbidden() && !recorded.contains(&namespace) => Ok(vec![]),
            listed => {
                listed.map_err(|error| error.while_trying_to("list the stack's Helm releases"))
            }
        };
        let lists = namespaces.unique().chain(search.is_lost.then_some(None)).map(list);
        let secrets = try_join_all(lists).await?.into_iter().flatten();
        let histories =
            secrets.filter_map(|it| Some((release_stored_in(&it)?, it))).into_group_map();
        let ours =
            histories.into_iter().filter(|(_, history)| owner(history) == Some(search.stack.id()));
        let members = ours.map(|(id, _)| -> Rc<dyn Member> {
            Rc::new(ReleaseMember::new(self.cache.clone(), cluster.clone(), id))
        });
        Ok(members.collect())
    }

    fn review(&self, plan: &Review) -> Diagnostics {
        self.dependents.learn(plan);
        Diagnostics::default()
    }

    fn check_config(&self, config: &ProviderConfig) -> Diagnostics {
        let mut found = Diagnostics::default();
        let Some(settings) = found.take(spec::settings(config)).flatten() else { return found };
        let is_old = settings.iter().any(|(it, value)| it.is(Flag::Tiller) && !value.is_null());
        found.extend(is_old.then(tiller_warning));
        found
    }
}
