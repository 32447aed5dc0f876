//! Which fields a body declares, as digests for the record.
//!
//! Whoever edits a field takes it from its manager. After that, only the record can tell that the
//! field came from the configuration.

use itertools::Itertools;

use crate::object::{FieldDigest, FieldDigests, Json, JsonExt, Path};
use crate::schema::{ApiType, Collection, Field};

/// A field or list item of an object, with what the embedded schema knows of it.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub digest: FieldDigest,
    /// The name of the field, or of the list that holds the item.
    pub name: &'a str,
    /// Set for a list or a map.
    collection: Option<&'static Field>,
    /// Set for a struct.
    api: Option<&'static ApiType>,
}

impl<'a> Place<'a> {
    pub fn root(object: &Json) -> Self {
        let api = ApiType::of_kind(object["apiVersion"].text(), object["kind"].text());
        let api = api.or(Some(ApiType::of_any_kind()));
        Self { digest: FieldDigest::default(), name: "", collection: None, api }
    }

    pub fn field(self, name: &'a str) -> Self {
        let field = self.api.and_then(|api| api.field(name));
        let collection = field.filter(|it| it.collection != Collection::One);
        let api = field.filter(|_| collection.is_none()).and_then(|it| it.element.api_type());
        Self { digest: self.digest.then(name), name, collection, api }
    }

    /// The fields that identify this list's items. For a custom resource that is a guess.
    pub fn keys(self) -> &'static [&'static str] {
        self.collection.map_or(&["name"], |field| &field.keys)
    }

    /// `None` for an item that has no identity of its own.
    pub fn item(self, item: &Json) -> Option<Self> {
        let is_set = self.collection.is_some_and(|it| it.collection == Collection::Set);
        let identity = match self.keys().iter().filter_map(|key| item.get(key)).join(" ") {
            _ if is_set => item.to_string(),
            keys if keys.is_empty() => return None,
            keys => keys,
        };
        let api = self.collection.and_then(|field| field.element.api_type());
        Some(Self { digest: self.digest.then(&identity), collection: None, api, ..self })
    }

    /// A port's name is unique too, so it still identifies a port whose number was edited.
    pub fn alias(self, item: &Json) -> Option<FieldDigest> {
        let name = item["name"].as_str().filter(|_| self.name == "ports")?;
        Some(self.digest.then("name").then(name))
    }

    /// A port without a name has only its position in the list.
    pub fn unnamed_port(self, index: usize, item: &Json) -> Option<FieldDigest> {
        let is_one = self.name == "ports" && item.get("name").is_none();
        is_one.then(|| self.digest.then("position").then(&index.to_string()))
    }

    /// Says that `ignore_changes` covers it, so that owning a field here does not mean declaring it.
    pub fn ignored(self) -> FieldDigest {
        self.digest.then("ignore_changes")
    }

    /// Whether its entries are independent of each other, unlike the fields of a block.
    pub fn is_container(self) -> bool {
        self.collection.is_some()
            || ["metadata", "labels", "annotations", "spec"].contains(&self.name)
    }
}

/// The digests of the fields of `body`, and of its `ignored` paths. What is `sensitive` adds nothing
/// but its own name.
pub fn declared_fields(body: &Json, sensitive: &[Path], ignored: &[Path]) -> FieldDigests {
    let (mut search, root) =
        (Search { sensitive, path: Path::default(), found: vec![] }, Place::root(body));
    search.add(root, body);
    let is_public =
        |path: &&Path| !sensitive.iter().any(|it| path.len() > it.len() && path.starts_with(it));
    let marks = ignored.iter().filter(is_public).map(|path| {
        // An item's name may be sensitive, so the mark goes on its list.
        let keys = path.iter().map_while(|segment| segment.as_key());
        keys.fold(root, Place::field).ignored()
    });
    search.found.into_iter().chain(marks).collect()
}

/// Whether `digests` hold the field at this path of `body`.
pub fn is_declared(digests: &FieldDigests, body: &Json, path: &Path) -> bool {
    let found = path.iter().try_fold((Place::root(body), body), |(place, value), segment| {
        let inner = segment.find(value)?;
        Some((segment.as_key().map(|key| place.field(key)).or_else(|| place.item(inner))?, inner))
    });
    found.is_some_and(|(place, _)| digests.contains(place.digest))
}

struct Search<'a> {
    sensitive: &'a [Path],
    path: Path,
    found: Vec<FieldDigest>,
}

impl Search<'_> {
    fn add(&mut self, place: Place, value: &Json) {
        self.found.push(place.digest);
        if self.sensitive.contains(&self.path) {
            return;
        }
        for (key, inner) in value.as_object().into_iter().flatten() {
            self.path.push(key.as_str());
            self.add(place.field(key), inner);
            self.path.pop();
        }
        for (index, item) in value.items().iter().enumerate() {
            self.path.push(index);
            if let Some(inner) = place.item(item).filter(|_| !self.hides_identity(place)) {
                self.found.extend(place.alias(item).or(place.unnamed_port(index, item)));
                self.add(inner, item);
            }
            self.path.pop();
        }
    }

    fn hides_identity(&self, list: Place) -> bool {
        let mut within = self.sensitive.iter().filter_map(|it| it.strip_prefix(&self.path[..]));
        within.any(|rest| {
            let key = rest.first().and_then(|it| it.as_key());
            key.is_none_or(|key| key == "name" || list.keys().contains(&key))
        })
    }
}

/// Whether two items of a list have the same keys, which server-side apply refuses.
pub fn has_repeated_keys(body: &Json) -> bool {
    fn search(place: Place, value: &Json) -> bool {
        if place.collection.is_none() {
            let mut fields =
                value.as_object().into_iter().flatten().filter(|_| place.api.is_some());
            return fields.any(|(key, inner)| search(place.field(key), inner));
        }
        let items = || value.items().iter().filter_map(|item| Some((place.item(item)?, item)));
        !items().map(|(it, _)| it.digest).all_unique() || items().any(|(it, item)| search(it, item))
    }
    search(Place::root(body), body)
}
