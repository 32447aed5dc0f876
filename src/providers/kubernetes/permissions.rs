//! Finding a missing permission before the first write, and not halfway through.

use std::sync::Arc;

use foldhash::HashSet;
use futures::future::join_all;
use itertools::Itertools;

use crate::backend::{Clusters, written_objects};
use crate::cluster::{ApiError, Cluster};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::object::ObjectId;
use crate::plan::{Action, ResourceId, Unchecked};
use crate::provider::Review;

const RBAC: &str = "rbac.authorization.k8s.io";

struct Need {
    cluster: Arc<Cluster>,
    verb: &'static str,
    id: ObjectId,
}

fn verbs(id: &ResourceId, action: Action) -> &'static [&'static str] {
    match (id, action) {
        (_, Action::Keep | Action::Read) => &[],
        (ResourceId::Patch(_), _) | (_, Action::Adopt | Action::Update | Action::Forget) => {
            &["patch"]
        }
        // A server-side apply that creates needs both.
        (_, Action::Create) => &["create", "patch"],
        (_, Action::Replace) => &["create", "patch", "delete"],
        (_, Action::Delete) => &["delete"],
    }
}

pub async fn check(plan: &Review<'_>, clusters: &Clusters) -> Outcome {
    let mut needs = vec![];
    let mut add = |cluster: &Arc<Cluster>, id: &ResourceId, action| {
        let all = id.written_object().into_iter().cartesian_product(verbs(id, action));
        needs.extend(all.map(|(id, verb)| Need { cluster: cluster.clone(), verb, id: id.clone() }));
    };
    // The run itself may grant what is lacking: by a binding, or through whoever serves a new namespace.
    let changing = plan.instances.iter().filter(|it| it.change.action != Action::Keep);
    let coming: HashSet<_> = changing.clone().filter_map(|it| it.change.object_id()).collect();
    let grants = coming.iter().any(|it| it.kind.group == RBAC);
    let is_new = |namespace: &String| coming.contains(&ObjectId::of_namespace(namespace));
    for instance in changing.filter(|it| it.change.unchecked != Some(Unchecked::UnknownCluster)) {
        if let Some(id) = &instance.change.id
            && id.written_object().is_some_and(|it| it.kind.group == RBAC || !grants)
            && let Some(connection) = clusters.connect(instance.provider).await?
        {
            add(&connection.cluster, id, instance.change.action);
        }
    }
    for (location, id, action) in plan.removals.iter().filter(|_| !grants) {
        add(&clusters.at(location)?, id, *action);
    }
    for location in &plan.locations {
        for id in written_objects(plan.stack, plan.stores_secrets) {
            add(&clusters.at(location)?, &id.into(), Action::Create);
        }
    }
    let mut errors = Diagnostics::default();
    for needs in
        needs.into_iter().into_group_map_by(|need| Arc::as_ptr(&need.cluster)).into_values()
    {
        // A server that cannot be asked will still refuse the write itself.
        if needs[0].cluster.allows("*", None, None, None).await.unwrap_or(true) {
            continue;
        }
        let needs = needs.iter().filter(|need| !need.id.namespace.iter().any(is_new));
        let groups = needs.into_group_map_by(|need| (&need.id.kind, &need.id.namespace, need.verb));
        let lacks =
            join_all(groups.iter().sorted_by_key(|(key, _)| *key).map(|(_, alike)| lacking(alike)))
                .await;
        errors.extend(lacks.into_iter().flatten().flatten());
    }
    errors.into_result(())
}

/// `alike` differ only in their names, which a role may list one by one.
async fn lacking(alike: &[&Need]) -> Result<Option<Diagnostic>, ApiError> {
    let Need { cluster, verb, id } = alike[0];
    let Some(api) = cluster.preferred_api(&id.kind).await? else { return Ok(None) };
    let allows = async |name| cluster.allows(verb, Some(&api), id.namespace.as_deref(), name).await;
    if allows(None).await? {
        return Ok(None);
    }
    for need in alike {
        if !allows(Some(&need.id.name)).await? {
            let error = Diagnostic::error(format!("you may not {verb} {}", need.id))
                .note("nothing was changed");
            return Ok(Some(error.hint(format!(
                "grant `{verb}` on `{}` in the API group \"{}\"",
                api.plural, api.kind.group
            ))));
        }
    }
    Ok(None)
}
