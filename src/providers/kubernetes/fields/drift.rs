//! The part of an update that undoes what others have done.

use super::declared::is_declared;
use super::dropped::Declaration;
use super::ownership::route_to;
use crate::object::{FieldSet, Json, JsonExt, Manager, Managers, Path, Segment};
use crate::plan::{Drift, DriftKind};

/// One for each field manager whose values are overwritten, and one for what has been removed.
pub fn drift(declaration: Declaration, managers: &Managers, sides: [&Json; 2]) -> Vec<Drift> {
    let is_own = |it: &Manager| it.applies_as(declaration.writer.name());
    let own = managers.fields(is_own);
    let others = managers.0.iter().filter(|it| !is_own(it) && it.subresource != "status");
    let mut found: Vec<_> = others.filter_map(|it| edit(declaration, it, &own, sides)).collect();
    let mut removed = removals(declaration, &own, sides);
    removed.retain(|path| !found.iter().flat_map(|it| &it.fields).any(|it| it.overlaps(path)));
    found.extend(Drift::of_fields(DriftKind::Removed, vec![], removed));
    found
}

fn edit(
    declaration: Declaration,
    manager: &Manager,
    own: &FieldSet,
    [live, planned]: [&Json; 2],
) -> Option<Drift> {
    // A field that we still share with them changes because the configuration did.
    let mut theirs = manager.fields.clone();
    theirs.subtract(own);
    if !theirs.tells_apart(live, planned) {
        return None;
    }
    let after = |path: &Path| path.counterpart(live, planned)?.find(planned);
    let mut fields = manager.fields.beyond(own, live);
    fields.retain(|path| after(path) != path.find(live));
    let is_added = |it: &Path| after(it).is_none() && !is_declared(declaration.recorded, live, it);
    let only_added = !fields.is_empty() && fields.iter().all(is_added);
    let kind = if only_added { DriftKind::Added } else { DriftKind::Changed };
    Some(Drift::new(kind, vec![manager.name.clone()], fields))
}

fn removals(declaration: Declaration, own: &FieldSet, [live, planned]: [&Json; 2]) -> Vec<Path> {
    let Declaration { body, recorded, .. } = declaration;
    let was_declared = |path: &Path| {
        let leaves = Path::leaves(path.find(body).unwrap_or(&Json::Null));
        let whole = |leaf: &Path| path.iter().chain(leaf.iter()).cloned().collect();
        let is_list = path.find(body).is_some_and(Json::is_array);
        is_list && is_declared(recorded, body, path)
            || leaves.iter().any(|leaf| is_declared(recorded, body, &whole(leaf)))
    };
    // We still own a `false` or an empty list that the server did not store.
    let is_owned = |path: &Path| route_to(path, body, own).is_some_and(|it| own.at(&it).is_some());
    let returns =
        |path: &Path| path.counterpart(body, planned).is_some_and(|it| it.find(planned).is_some());
    let mut paths = lacking(body, live);
    paths.retain(|path| was_declared(path) && !is_owned(path) && returns(path));
    paths
}

/// The outermost fields and named list items of `body` that `live` lacks.
fn lacking(body: &Json, live: &Json) -> Vec<Path> {
    let fields = body.as_object().into_iter().flatten();
    let fields = fields.map(|(key, it)| (Segment::from(key.as_str()), it, live.get(key)));
    let items = body.items().iter().enumerate().filter(|(_, it)| it["name"].is_string());
    let namesake = |item: &Json| live.items().iter().find(|it| it["name"] == item["name"]);
    let items = items.map(|(index, it)| (index.into(), it, namesake(it)));
    let differing = fields.chain(items).filter(|(_, wanted, found)| *found != Some(wanted));
    let below = differing.flat_map(|(segment, wanted, found)| {
        let rests = found.map_or_else(|| vec![Path::default()], |found| lacking(wanted, found));
        rests.into_iter().map(move |rest| [&segment].into_iter().chain(&*rest).cloned().collect())
    });
    below.collect()
}
