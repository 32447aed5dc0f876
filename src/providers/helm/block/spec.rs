//! What a `helm_release` or `helm_template` block asks for.

use std::time::Duration;

use foldhash::HashMap;
use serde_json::json;

use super::values::{self, Layer, Merged};
use crate::config::ProviderConfig;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt, ObjectId, Path};
use crate::plan::{Action, Change, Effect, Family, ReleaseId, Secrets, Unchecked};
use crate::providers::helm::chart::source::Source;
use crate::schema::plain_type;

const LONGEST_NAME: usize = 53;

/// A decoded block, with its values merged.
pub struct ReleaseSpec {
    pub arguments: Arguments,
    /// Those of the provider block.
    pub settings: Option<Arguments>,
    /// `None` while it is not known.
    pub source: Option<Source>,
    /// The name, namespace, chart and merged `values`. Saved plans hold a digest of this very shape.
    pub body: Json,
    /// What the values are merged from.
    pub layers: Vec<Layer>,
    pub unknown: Vec<Path>,
    pub sensitive: Vec<Path>,
    /// Where in `values` a setter put an integer, which templates must not see as a float.
    pub integers: Vec<Path>,
    /// The same for those that must stay off command lines.
    pub secret_integers: Vec<Path>,
    /// For the plan.
    pub warnings: Vec<Diagnostic>,
}

impl ReleaseSpec {
    pub fn new(
        environment: &Environment,
        arguments: Arguments,
        provider: Option<&ProviderConfig>,
        repositories: &HashMap<String, Arguments>,
    ) -> Outcome<Self> {
        let settings = provider.map(settings).transpose()?.flatten();
        let namespace = environment.text_variable("HELM_NAMESPACE").unwrap_or("default");
        let arguments = arguments.with_default("namespace", namespace.into());
        if is_release(&arguments) {
            check_driver(environment, settings.as_ref(), &arguments)?;
        }
        let is_name = |name: &str| {
            let is_inner = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
            name.len() <= LONGEST_NAME
                && name.starts_with(is_inner)
                && name.ends_with(is_inner)
                && name.chars().all(|it| is_inner(it) || ".-".contains(it))
        };
        if arguments.text("name").is_some_and(|name| !is_name(name)) {
            return Err(arguments
                .invalid("name", "use up to 53 lower-case letters, digits, dots and inner hyphens")
                .into());
        }
        arguments.blocks("timeouts").iter().try_for_each(|it| {
            ["create", "update", "delete"].iter().try_for_each(|name| it.duration(name).map(drop))
        })?;
        let given = |name| arguments.get(name).to_json();
        let namespace = if arguments.text("namespace") == Some("") {
            "default".into()
        } else {
            given("namespace")
        };
        let body = json!({
            "apiVersion": "helm.sh/v3",
            "kind": "Release",
            "metadata": {"name": given("name"), "namespace": namespace},
            "chart": given("chart"),
            "values": {},
        });
        let mut spec = Self {
            source: Source::of(environment, &arguments, settings.as_ref(), repositories),
            settings,
            arguments,
            body,
            layers: vec![],
            unknown: vec![],
            sensitive: vec![],
            integers: vec![],
            secret_integers: vec![],
            warnings: vec![],
        };
        let layers = values::layers(&spec.arguments, &mut spec.warnings)?;
        spec.set_layers(layers);
        Ok(spec)
    }

    pub fn set_layers(&mut self, layers: Vec<Layer>) {
        let (merged, root) =
            (Merged::of(&layers, is_release(&self.arguments)), Path::of(&["values"]));
        self.body["values"] = merged.values;
        self.sensitive = merged.sensitive.iter().map(|path| values::joined(&root, path)).collect();
        (self.integers, self.secret_integers) = (merged.integers, merged.secret_integers);
        self.unknown =
            Vec::from_iter(layers.iter().any(|it| it.assignments.is_none()).then_some(root));
        self.layers = layers;
    }

    fn is_known(&self) -> bool {
        let mut others =
            self.arguments.iter().filter(|(it, _)| !values::SOURCES.contains(&it.name));
        self.unknown.is_empty() && others.all(|(_, value)| !value.contains_unknown())
    }

    pub fn id(&self) -> Option<ReleaseId> {
        Some(ReleaseId {
            namespace: self.body.namespace()?.to_owned(),
            name: self.body.name()?.to_owned(),
        })
    }

    pub fn draft(&self) -> Change {
        let namespace = self.body.namespace().filter(|_| self.arguments.flag("create_namespace"));
        let contains = |name| Effect::Contains(ObjectId::of_namespace(name).into());
        Change {
            family: Family::Release,
            action: Action::Create,
            id: self.id().map(Into::into),
            body: self.body.clone().into(),
            unknown: self.unknown.clone(),
            sensitive: self.sensitive.clone(),
            unchecked: (!self.is_known()).then_some(Unchecked::UnknownValues),
            effects: namespace.map(contains).into_iter().collect(),
            ..Change::default()
        }
    }

    /// The program, with its arguments.
    pub fn post_renderer(&self) -> Option<(&str, Vec<&str>)> {
        let block = self.arguments.blocks("postrender").first()?;
        Some((block.setting("binary_path")?, block.texts("args")))
    }

    pub fn waits(&self) -> bool {
        self.arguments.flag("wait") || self.arguments.flag("atomic")
    }

    pub fn refusal(&self, reason: String) -> Diagnostic {
        Diagnostic::error("helm refuses the release").at(&self.arguments.header).note(reason)
    }

    /// The block's own, for `create`, `update` or `delete`.
    pub fn timeout(&self, step: &str) -> Option<Duration> {
        let seconds = || {
            Some(Duration::from_secs(
                self.arguments.whole_number("timeout", 1..=i32::MAX.into()).ok()?.unsigned_abs(),
            ))
        };
        self.arguments
            .blocks("timeouts")
            .iter()
            .find_map(|it| it.duration(step).ok()?)
            .or_else(seconds)
    }

    pub fn hide(&self, text: &str) -> String {
        let text = Secrets::of(&[&self.body], &self.sensitive).hide(text);
        self.source.as_ref().map_or_else(|| text.clone(), |source| source.hide(&text))
    }
}

/// The arguments of a `provider "helm"` block. `None` for any other.
pub fn settings(provider: &ProviderConfig) -> Outcome<Option<Arguments>> {
    let block = provider.block.as_ref().filter(|_| provider.is_of("helm"));
    block
        .map(|it| Arguments::new(plain_type("provider", "helm").unwrap_or_default(), it))
        .transpose()
}

/// A `helm_template` stores nothing, and has no `status`.
fn is_release(arguments: &Arguments) -> bool {
    arguments.attributes.iter().any(|it| it.name == "status")
}

fn check_driver(
    environment: &Environment,
    settings: Option<&Arguments>,
    release: &Arguments,
) -> Result<(), Diagnostic> {
    let is_other = |driver: &str| !["", "secret", "secrets"].contains(&&*driver.to_lowercase());
    let block = settings.filter(|it| !it.get("helm_driver").is_null());
    let error = match (block, environment.text_variable("HELM_DRIVER")) {
        (Some(block), _) if block.text("helm_driver").is_some_and(is_other) => block
            .invalid("helm_driver", "only releases that are kept in Secrets are supported")
            .hint("remove it"),
        (None, Some(driver)) if is_other(driver) => Diagnostic::error(format!(
            "HELM_DRIVER is {driver:?}, and only releases that are kept in Secrets are supported"
        ))
        .at(&release.header)
        .hint("unset it, or set `helm_driver = \"secret\"` in the provider block"),
        _ => return Ok(()),
    };
    Err(error.note("a release that another driver keeps is installed anew, over its objects"))
}
