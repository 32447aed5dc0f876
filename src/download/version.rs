//! Version constraints, as Terraform reads them for modules and providers.
//!
//! They differ from Cargo's: `1.2` is exactly 1.2.0, and `~> 1.2` is any 1.x from 1.2.0 on.

use std::cmp::{Ordering, Reverse};
use std::fmt;

use itertools::Itertools;
use semver::Prerelease;

use super::error::Result;
use crate::diagnostic::Diagnostic;

/// An operator comes before any that is its prefix.
const OPERATORS: [&str; 7] = ["~>", ">=", "<=", "!=", ">", "<", "="];
/// How a lock file orders the constraints on one version. The first `~>` is that of three numbers.
const LOCK_FILE_ORDER: [&str; 7] = [">", ">=", "=", "~>", "<=", "<", "!="];
const VERSIONS_SHOWN: usize = 8;

/// A list of version constraints, all of which must hold.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    all: Vec<Constraint>,
    /// A pre-release must be named exactly and, for a module, by the only constraint.
    is_for_provider: bool,
}

#[derive(Clone, Debug)]
struct Constraint {
    operator: &'static str,
    version: Version,
}

#[derive(Clone, Debug)]
struct Version {
    /// As many numbers as were written.
    numbers: Vec<u64>,
    prerelease: Prerelease,
}

impl Constraints {
    pub fn parse(text: &str) -> Result<Self> {
        let parse = |part: &str| {
            let operator = OPERATORS.into_iter().find(|operator| part.starts_with(operator));
            let version = Version::parse(part[operator.map_or(0, str::len)..].trim_start());
            let version = version.ok_or_else(|| {
                Diagnostic::error(format!("`{part}` is not a version constraint"))
                    .hint("write `1.2.0`, `~> 1.2` or `>= 1.2, < 2`")
            })?;
            Ok(Constraint { operator: operator.unwrap_or("="), version })
        };
        let all = text.split(',').map(str::trim).map(parse).try_collect()?;
        Ok(Self { all, is_for_provider: false })
    }

    /// Reads the constraints on a provider. Its versions have three numbers, and `~> 1` is `~> 1.0`.
    pub fn parse_for_provider(text: &str) -> Result<Self> {
        let mut parsed = if text.trim().is_empty() { Self::default() } else { Self::parse(text)? };
        for Constraint { operator, version } in &mut parsed.all {
            if version.numbers.len() > 3 {
                return Err(Diagnostic::error(
                    "the version of a provider has at most three numbers",
                ));
            }
            let least = if *operator == "~>" { 2 } else { 3 };
            version.numbers.resize(version.numbers.len().max(least), 0);
        }
        Ok(Self::default().and(&parsed))
    }

    /// The constraints of both on one provider, in the only order that a lock file may have.
    pub fn and(&self, other: &Self) -> Self {
        let rank = |it: &Constraint| {
            let operator = LOCK_FILE_ORDER.iter().position(|operator| *operator == it.operator);
            (operator, Reverse(it.version.numbers.len()))
        };
        let order = |a: &&Constraint, b: &&Constraint| {
            a.version.compare(&b.version).then_with(|| rank(a).cmp(&rank(b)))
        };
        let all = self.all.iter().chain(&other.all).sorted_by(order);
        let all = all.dedup_by(|a, b| order(a, b).is_eq()).cloned().collect();
        Self { all, is_for_provider: true }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn allows(&self, version: &str) -> bool {
        Version::parse(version).is_some_and(|version| self.allow(&version))
    }

    /// The newest allowed version in `offered`, without a leading `v`, as Terraform requests it.
    pub fn newest(&self, offered: &[String]) -> Result<String> {
        let versions = offered.iter().filter_map(|text| Some((Version::parse(text)?, text)));
        let newest_first = versions.sorted_by(|(a, _), (b, _)| b.compare(a)).collect_vec();
        if let Some((_, text)) = newest_first.iter().find(|(version, _)| self.allow(version)) {
            return Ok(text.trim_start_matches('v').into());
        }
        let shown = newest_first.iter().take(VERSIONS_SHOWN).map(|(_, text)| text).join(", ");
        let error = match &self.all[..] {
            _ if shown.is_empty() => return Err(Diagnostic::error("it has no versions")),
            [] => Diagnostic::error("it has only pre-releases"),
            _ => Diagnostic::error(format!("no version matches `{self}`")),
        };
        Err(error
            .note(format!("the newest versions are {shown}"))
            .hint("change `version`; a pre-release must be named exactly"))
    }

    fn allow(&self, version: &Version) -> bool {
        let is_named = self.all.iter().any(|constraint| constraint.operator == "=")
            && (self.is_for_provider || self.all.len() == 1);
        (version.prerelease.is_empty() || is_named)
            && self.all.iter().all(|constraint| constraint.allows(version, self.is_for_provider))
    }
}

impl Constraint {
    fn allows(&self, version: &Version, is_for_provider: bool) -> bool {
        let order = version.compare(&self.version);
        match self.operator {
            "=" => order.is_eq(),
            "!=" => order.is_ne(),
            ">" => order.is_gt(),
            "<" => order.is_lt(),
            ">=" => order.is_ge(),
            "<=" => order.is_le(),
            _ => {
                let mut fixed = 0..self.version.numbers.len() - 1;
                order.is_ge()
                    && (self.version.prerelease.is_empty() || is_for_provider)
                    && self.version.numbers.len() <= version.numbers.len().max(3)
                    && fixed.all(|index| version.number(index) == self.version.number(index))
            }
        }
    }
}

impl Version {
    /// Accepts a leading `v`, any count of numbers, and build metadata, which is ignored.
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
        let end = text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len());
        let (numbers, rest) = text.split_at(end);
        Some(Self {
            numbers: numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?,
            prerelease: Prerelease::new(rest.strip_prefix('-').unwrap_or(rest)).ok()?,
        })
    }

    fn number(&self, index: usize) -> u64 {
        self.numbers.get(index).copied().unwrap_or(0)
    }

    fn compare(&self, other: &Self) -> Ordering {
        let places = 0..self.numbers.len().max(other.numbers.len());
        let mut orders = places.map(|index| self.number(index).cmp(&other.number(index)));
        orders.find(|order| order.is_ne()).unwrap_or_else(|| self.prerelease.cmp(&other.prerelease))
    }
}

impl fmt::Display for Constraints {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let each = self.all.iter().map(|Constraint { operator, version }| {
            let dash = if version.prerelease.is_empty() { "" } else { "-" };
            let version =
                format!("{}{dash}{}", version.numbers.iter().join("."), version.prerelease);
            let is_bare = self.is_for_provider && *operator == "=";
            if is_bare { version } else { format!("{operator} {version}") }
        });
        write!(f, "{}", each.format(", "))
    }
}
