//! `ignore_changes` on a release: the arguments that it names stay as the deployed revision had them.

use serde::{Deserialize, Serialize};

use crate::manifest::Arguments;
use crate::object::{Json, Path, Segment};
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::block::values::{self, Layer};
use crate::providers::helm::record::revision::Revision;
use crate::value::Value;

/// Credentials expire, so the present ones are used even if their changes are ignored.
pub const CREDENTIALS: [&str; 2] = ["repository_username", "repository_password"];

/// The arguments of a block, in the form in which they are stored with a revision.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    /// All but the values, the credentials and what is sensitive.
    pub arguments: Json,
    pub layers: Vec<Layer>,
}

impl Given {
    pub fn of(revision: &Revision) -> Option<Self> {
        serde_json::from_value(revision.inputs::<Json>()?.get_mut("given")?.take()).ok()
    }

    pub fn new(ReleaseSpec { arguments, layers, .. }: &ReleaseSpec) -> Self {
        let plain = arguments.iter().filter(|(it, value)| {
            !values::SOURCES.contains(&it.name)
                && !CREDENTIALS.contains(&it.name)
                && !value.contains_sensitive()
        });
        Self {
            arguments: plain.map(|(it, value)| (it.name, value.to_json())).collect(),
            layers: layers.clone(),
        }
    }
}

/// The paths in a block's `ignore_changes`. An empty one stands for all.
pub struct Ignored(pub Vec<Path>);

impl Ignored {
    pub fn is_all(&self) -> bool {
        self.0.iter().any(|path| path.is_empty())
    }

    /// What follows the argument's name in each path that leads into it.
    fn within<'a>(&'a self, argument: &'a str) -> impl Iterator<Item = &'a [Segment]> {
        let paths =
            self.0.iter().filter(move |it| it.first().is_none_or(|it| *it == argument.into()));
        paths.map(|path| path.get(1..).unwrap_or_default())
    }

    pub fn has_whole(&self, argument: &str) -> bool {
        self.within(argument).any(<[_]>::is_empty)
    }

    /// An item of `set` and its like counts as a whole, whichever of its attributes is named.
    fn has_layer(&self, layer: &Layer) -> bool {
        self.within(&layer.argument).any(|rest| match (rest.first(), layer.index) {
            (Some(named), Some(index)) => *named == Segment::Index(index),
            _ => true,
        })
    }

    /// The arguments that differ from those of `old` and are to stay, with the value of each.
    pub fn arguments(
        &self,
        now: &Arguments,
        old: &Revision,
        stored: Option<&Given>,
    ) -> Vec<(&'static str, Value)> {
        let version = &old.release["chart"]["metadata"]["version"];
        let stored = stored.map(|it| it.arguments.clone());
        let stored = stored.unwrap_or_else(|| serde_json::json!({"version": version}));
        let kept = now.iter().filter_map(|(attribute, value)| {
            let (before, mut after) = (stored.get(attribute.name)?, value.to_json());
            let is_block = !attribute.inner.is_empty();
            let mut parts = self.within(attribute.name).peekable();
            parts.peek()?;
            for rest in parts {
                // Provider 3 has an object where provider 2 had a list of one block.
                let first = matches!(rest.first(), Some(Segment::Key(_)) if is_block);
                let first = first.then_some(Segment::Index(0));
                let path = Path::from_iter(first.into_iter().chain(rest.iter().cloned()));
                if let Some(place) = path.find_mut(&mut after) {
                    *place = path.find(before).cloned().unwrap_or_default();
                }
            }
            let is_whole = self.has_whole(attribute.name);
            (is_whole || !value.contains_unknown())
                .then(|| (attribute.name, Value::from_json(&after)))
        });
        kept.collect()
    }

    /// The layers of `now`, with those of `old` in place of the ones that are ignored.
    pub fn layers(&self, now: &Given, old: &Revision, stored: Option<Given>) -> Vec<Layer> {
        // As in the provider, a write-only value is sent again only when its revision changes.
        let revision = |given: &Given| given.arguments["set_wo_revision"].as_i64();
        let keeps_write_only = stored.as_ref().is_some_and(|it| revision(it) == revision(now))
            && revision(now).is_some();
        let is_kept =
            |it: &Layer| self.has_layer(it) || keeps_write_only && it.argument == "set_wo";
        let kept = match stored {
            Some(stored) => stored.layers.into_iter().filter(is_kept).collect(),
            None => self.recovered(&now.layers, &old.release["config"]),
        };
        now.layers.iter().filter(|it| !is_kept(it)).cloned().chain(kept).collect()
    }

    /// For a revision that another tool made. Nothing says which argument gave it which value, so an
    /// ignored one stands for the paths that it sets now, and for those that nothing else sets.
    fn recovered(&self, now: &[Layer], config: &Json) -> Vec<Layer> {
        let with_values = |layer: &Layer, paths: Vec<Path>| {
            let found =
                paths.into_iter().filter_map(|it| Some((it.clone(), it.find(config)?.clone())));
            Layer { assignments: Some(found.collect()), name: None, ..layer.clone() }
        };
        let ignored = now.iter().filter(|it| self.has_layer(it));
        let mut layers: Vec<_> = ignored.clone().map(|it| with_values(it, it.paths())).collect();
        let whole = values::SOURCES.into_iter().find(|it| self.has_whole(it));
        let unknown = ignored
            .filter(|it| it.assignments.is_none() && it.name.is_none())
            .map(|it| &*it.argument)
            .next();
        if let Some(argument) = whole.or(unknown) {
            let set: Vec<_> = now.iter().flat_map(Layer::paths).collect();
            let mut rest = values::map_leaves(config);
            rest.retain(|path| !set.iter().any(|it| it.overlaps(path)));
            layers.push(with_values(&Layer::inherited(argument), rest));
        }
        layers
    }
}
