//! Which attributes of a value are read.

/// The attributes of a value that are read, at any depth. Inside a list, it holds for each element.
#[derive(Debug, PartialEq)]
pub enum Selection {
    Whole,
    Attributes(Vec<(String, Selection)>),
}

impl Default for Selection {
    fn default() -> Self {
        Self::Attributes(vec![])
    }
}

impl Selection {
    /// All that is under these nested attributes.
    pub fn of(path: &[&str]) -> Self {
        let under = |inside, name: &&str| Self::Attributes(vec![((*name).to_owned(), inside)]);
        path.iter().rev().fold(Self::Whole, under)
    }

    pub fn merge(&mut self, other: Self) {
        let Self::Attributes(attributes) = self else { return };
        let Self::Attributes(others) = other else { return *self = Self::Whole };
        for (name, other) in others {
            match attributes.iter_mut().find(|(known, _)| *known == name) {
                Some((_, inside)) => inside.merge(other),
                None => attributes.push((name, other)),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Attributes(attributes) if attributes.is_empty())
    }

    /// What is read of an attribute. `None` if nothing is.
    pub fn inside(&self, attribute: &str) -> Option<&Self> {
        let Self::Attributes(attributes) = self else { return Some(self) };
        attributes.iter().find(|(name, _)| name == attribute).map(|(_, inside)| inside)
    }

    /// The whole value, unless each attribute that is read passes `test`.
    pub fn or_whole_unless(&self, test: impl Fn(&str) -> bool) -> &Self {
        match self {
            Self::Attributes(attributes) if attributes.iter().all(|(name, _)| test(name)) => self,
            _ => &Self::Whole,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shorter_path_covers_the_longer_ones_in_either_order() {
        let (short, long) = (&["a"][..], &["a", "b"][..]);
        for paths in [[short, long], [long, short]] {
            let mut selection = Selection::default();
            paths.iter().for_each(|path| selection.merge(Selection::of(path)));
            assert_eq!(selection.inside("a"), Some(&Selection::Whole));
            assert_eq!(selection.inside("b"), None);
        }
    }
}
