//! Where a live object differs from the body that was sent. That is the work of admission or of a
//! default, unless the configuration or another writer has changed the field since.

use crate::object::{FieldDigest, FieldSet, Json, JsonExt, Member, Path};

/// A value that the server treats as a whole, and that it has in another form than the body.
#[derive(Clone, Debug)]
pub struct Alteration<'a> {
    pub in_body: Path,
    in_live: Path,
    sent: &'a Json,
    /// `None` if the live object lacks the field.
    stored: Option<&'a Json>,
}

/// `owned` holds the fields of all managers.
pub fn alterations<'a>(body: &'a Json, live: &'a Json, owned: &FieldSet) -> Vec<Alteration<'a>> {
    let inside = |(member, set): (&Member, &FieldSet)| {
        let in_body = member.locate(body)?;
        let in_live = member.locate(live).or_else(|| member.name().map(Into::into))?;
        let (sent, stored) = (in_body.find(body)?, in_live.find(live));
        let found = match stored {
            Some(stored) if stored == sent => vec![],
            Some(stored) if !set.is_leaf() => alterations(sent, stored, set),
            _ => vec![Alteration {
                in_body: Path::default(),
                in_live: Path::default(),
                sent,
                stored,
            }],
        };
        Some(found.into_iter().map(move |it| Alteration {
            in_body: [&in_body].into_iter().chain(it.in_body.iter()).cloned().collect(),
            in_live: [&in_live].into_iter().chain(it.in_live.iter()).cloned().collect(),
            ..it
        }))
    };
    owned.members().filter_map(inside).flatten().collect()
}

impl Alteration<'_> {
    /// Stands for "the server has made this of that".
    pub fn digest(&self) -> FieldDigest {
        let name = self.in_body.keys().fold(FieldDigest::default(), FieldDigest::then);
        name.then(&self.sent.to_string()).then(&self.stored.unwrap_or(&Json::Null).to_string())
    }

    /// Whether the stored list or map has more entries than were sent.
    pub fn is_extension(&self) -> bool {
        let size = |it: &Json| it.as_object().map_or(it.items().len(), |fields| fields.len());
        self.stored.is_some_and(|stored| size(stored) > size(self.sent))
    }

    /// Whether another version of the `live` object has the stored value too.
    pub fn is_in(&self, other: &Json, live: &Json) -> bool {
        self.in_live.counterpart(live, other).is_some_and(|it| it.find(other) == self.stored)
    }

    /// Puts the stored value into the body.
    pub fn accept(&self, body: &mut Json) {
        match self.stored {
            Some(stored) => self.in_body.set(body, stored.clone()),
            None => drop(self.in_body.remove(body)),
        }
    }

    /// Puts the sent value into the live object.
    pub fn undo(&self, live: &mut Json) {
        self.in_live.set(live, self.sent.clone());
    }
}
