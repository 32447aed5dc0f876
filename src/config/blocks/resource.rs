//! `resource`, `data` and `ephemeral` blocks. What their types mean is not known here.

use super::{Condition, Lifecycle, ProviderRef, Provisioner, Reader, Repetition, RestoredResource};
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostics, Span};
use crate::environment::Environment;
use crate::eval;
use crate::object::{Json, Path};
use crate::syntax::{Body, Name, Reference, Step};
use crate::value;

/// Whether a block is a `resource`, a `data` source or an `ephemeral` resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

impl Mode {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Managed => "resource",
            Self::Data => "data",
            Self::Ephemeral => "ephemeral",
        }
    }

    /// What messages call a type of this mode.
    pub fn described(self) -> &'static str {
        match self {
            Self::Managed => "resource type",
            Self::Data => "data source",
            Self::Ephemeral => "ephemeral resource",
        }
    }
}

/// Which cluster a block needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateLocation {
    /// The cluster of the block's provider.
    Provider,
    /// The cluster that holds the stack's state, where the block's value is stored or read.
    Home,
    Nowhere,
}

/// Which parts of a resource the rest of its module reads.
#[derive(Default)]
pub struct Uses {
    /// Most resources are never read, or only for their name, and the rest then needs no value.
    pub(in crate::config) attributes: value::Selection,
    /// The load balancer's address is read.
    pub address: bool,
    /// `metadata` is read as a list, though version 3 of the Helm provider made it an object.
    pub listed_metadata: bool,
    /// The fields of `object` that are read.
    pub object_fields: Vec<Path>,
    /// Where `default_secret_name` is read.
    pub token: Option<Span>,
    /// `replace_triggered_by` names the whole resource.
    pub(in crate::config) as_trigger: bool,
}

/// A `resource`, `data` or `ephemeral` block, not yet evaluated.
pub struct ResourceBlock {
    pub mode: Mode,
    pub type_name: Name,
    pub header: Span,
    /// The provider that the block's module means by its `provider`, or by the start of its type.
    pub provider_address: ProviderAddress,
    pub lifecycle: Lifecycle,
    pub uses: Uses,
    /// In a rollback, what takes the place of its body and its provider.
    pub restored: Option<RestoredResource>,
    /// The body without its meta-arguments.
    pub(in crate::config) body: Body,
    pub(in crate::config) provisioners: Vec<Provisioner>,
    pub(in crate::config) repetition: Repetition,
    pub(in crate::config) depends_on: Vec<Reference>,
    pub(in crate::config) provider: ProviderRef,
    /// The run's environment, for the files that `outline` reads.
    environment: Environment,
}

impl ResourceBlock {
    pub(in crate::config) fn read(
        mode: Mode,
        type_name: Name,
        header: Span,
        mut reader: Reader,
    ) -> Self {
        let provider = reader
            .optional("provider")
            .and_then(|expr| ProviderRef::read(&mut reader, "provider", expr));
        let implied = type_name.text.split('_').next().unwrap_or_default().to_owned();
        let implied = Name { text: implied, span: type_name.span.clone() };
        let (enabled, lifecycle) =
            reader.nested("lifecycle", |it| (it.optional("enabled"), Lifecycle::read(it)));
        Self {
            environment: reader.environment.clone(),
            mode,
            provider_address: ProviderAddress::implied(&implied.text),
            provider: provider.unwrap_or(ProviderRef { name: implied, key: None }),
            type_name,
            header,
            lifecycle,
            uses: Uses::default(),
            restored: None,
            provisioners: Provisioner::read_all(&mut reader),
            repetition: Repetition::read(&mut reader, enabled),
            depends_on: reader.references("depends_on"),
            body: reader.into_body(),
        }
    }

    /// The block of one recorded instance. It has no expressions and no provisioners.
    pub(in crate::config) fn restoring(
        restored: RestoredResource,
        header: Span,
        environment: &Environment,
    ) -> Self {
        let (recorded, type_name) = (&restored.recorded, restored.address.resource_type());
        let name = |text: &str| Name { text: text.to_owned(), span: header.clone() };
        let provider = type_name.split('_').next().unwrap_or_default();
        let ignored = recorded.ignore_changes.iter().map(|path| (path.clone(), header.clone()));
        Self {
            mode: Mode::Managed,
            type_name: name(type_name),
            provider_address: ProviderAddress::implied(provider),
            provider: ProviderRef { name: name(provider), key: None },
            lifecycle: Lifecycle {
                ignore_changes: ignored.collect(),
                prevent_destroy: recorded.prevent_destroy,
                create_before_destroy: recorded.create_before_destroy,
                ..Lifecycle::default()
            },
            uses: Uses { address: recorded.has_read_address, ..Uses::default() },
            body: Body::default(),
            provisioners: vec![],
            repetition: Repetition::Single,
            depends_on: vec![],
            environment: environment.clone(),
            restored: Some(restored),
            header,
        }
    }

    /// In a rollback, what the resource's type has recorded beside the block.
    pub fn restored_state(&self) -> Option<&Json> {
        Some(&self.restored.as_ref()?.recorded.state)
    }

    /// Whether it has an argument or a nested block of this name.
    pub fn writes(&self, name: &str) -> bool {
        let mut blocks = self.body.blocks.iter();
        self.body.attribute(name).is_some()
            || blocks.any(|it| it.labels.first().unwrap_or(&it.kind).text == name)
    }

    pub fn state_location(&self) -> StateLocation {
        match (self.type_name.text.split_once('_').unwrap_or_default(), self.mode) {
            (("helm", "repository"), _) => StateLocation::Nowhere,
            (("kubernetes" | "helm", _), _) | (("kubectl", "manifest"), _) => {
                StateLocation::Provider
            }
            (_, Mode::Managed) | (("hullform", "stack"), _) => StateLocation::Home,
            _ => StateLocation::Nowhere,
        }
    }

    /// Whether the stack's state holds the block's values, as Terraform's would.
    pub fn is_stored(&self) -> bool {
        self.mode == Mode::Managed && self.state_location() == StateLocation::Home
    }

    /// Whether the block has any creation-time provisioner.
    pub fn has_provisioners(&self) -> bool {
        self.provisioners.iter().any(|it| !it.is_for_destroy)
    }

    /// Whether the block has any destroy-time provisioner.
    pub fn has_destroy_provisioners(&self) -> bool {
        self.provisioners.iter().any(|it| it.is_for_destroy)
    }

    /// Evaluates the provisioners with every reference unknown.
    pub fn provisioner_outlines(&self, diagnostics: &mut Diagnostics) -> Vec<value::Block> {
        self.provisioners
            .iter()
            .map(|it| eval::outline(&self.environment, &it.header, &it.body, diagnostics))
            .collect()
    }

    /// Whether the body has a `dynamic` block at any depth.
    pub fn has_dynamic_blocks(&self) -> bool {
        fn has_any(body: &Body) -> bool {
            body.blocks.iter().any(|block| block.kind.text == "dynamic" || has_any(&block.body))
        }
        has_any(&self.body)
    }

    pub(in crate::config) fn has_status_conditions(&self) -> bool {
        Condition::references(&self.lifecycle.postconditions).any(|reference| {
            let first = reference.steps.first();
            reference.root.text == "self"
                && matches!(first, Some(Step::Attribute(name)) if name.text == "status")
        })
    }

    /// Evaluates the block with every reference unknown.
    pub fn outline(&self, diagnostics: &mut Diagnostics) -> value::Block {
        eval::outline(&self.environment, &self.header, &self.body, diagnostics)
    }
}
