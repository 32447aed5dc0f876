//! What comes after each release in a plan. A custom resource that needs one of those things cannot
//! be waited for first.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use crate::config::Address;
use crate::object::{Json, Path};
use crate::plan::{Family, ResourceId};
use crate::provider::Review;
use crate::providers::kubernetes::is_custom_kind;

/// For each release with custom resources and with dependents, the names of the dependents' objects.
#[derive(Default)]
pub struct Dependents(RefCell<HashMap<Address, HashSet<String>>>);

impl Dependents {
    pub fn learn(&self, plan: &Review) {
        let is_custom = |id: &ResourceId| id.as_object().is_some_and(|id| is_custom_kind(&id.kind));
        let is_relevant = |position: &usize| {
            let change = plan.instances[*position].change;
            change.family == Family::Release
                && (change.unchecked.is_some() || change.contained().any(is_custom))
        };
        let releases: HashSet<_> = (0..plan.instances.len()).filter(is_relevant).collect();
        let mut all = HashMap::<_, HashSet<_>>::default();
        for (position, instance) in plan.instances.iter().enumerate() {
            if releases.is_empty() || instance.change.family == Family::Data {
                continue;
            }
            let ids = instance.change.id.iter().chain(instance.change.contained());
            let names = ids.filter_map(ResourceId::written_object).map(|id| id.name.clone());
            let names: Vec<_> = names.collect();
            for release in (plan.upstream)(position).into_iter().filter(|it| releases.contains(it))
            {
                let address = plan.instances[release].address.block();
                all.entry(address).or_default().extend(names.iter().cloned());
            }
        }
        self.0.replace(all);
    }

    pub fn has_any(&self, release: &Address) -> bool {
        self.0.borrow().contains_key(&release.block())
    }

    /// Whether the custom resource names an object that is made only after its release.
    pub fn are_named_by(&self, release: &Address, resource: &Json) -> bool {
        let (all, spec) = (self.0.borrow(), &resource["spec"]);
        let Some(names) = all.get(&release.block()) else { return false };
        let is_reference = |path: &Path| {
            let key = path.keys().last().unwrap_or_default().to_lowercase();
            ["name", "names", "ref", "secret"].iter().any(|end| key.ends_with(end))
        };
        let references = Path::leaves_where(spec, Json::is_string).into_iter().filter(is_reference);
        references.filter_map(|path| path.find(spec)?.as_str()).any(|name| names.contains(name))
    }
}
