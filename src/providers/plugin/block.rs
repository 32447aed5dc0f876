//! An evaluated block of a plugin's type, whatever its mode.

use std::rc::Rc;

use super::calls::Calls;
use super::catalog::BlockType;
use super::installed::{CAPABILITIES, Client, Plugin};
use super::problems::Subject;
use super::rpc::Method;
use super::rpc::messages::{BlockRequest, Problems};
use super::shared::Shared;
use super::values::{arguments, marks, proposed, tree, wire};
use crate::config::{Mode, ProviderConfig};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::object::Path;
use crate::plan::Secrets;
use crate::provider::{Context, DecodeRequest};
use crate::value::{Block, Value};

/// One instance of a block, with its arguments in the shape of its type.
pub struct PluginBlock {
    pub shared: Rc<Shared>,
    pub plugin: Rc<Plugin>,
    pub ty: Rc<BlockType>,
    pub address: String,
    /// With the marks that the configuration gives.
    pub config: Value,
    mode: Mode,
    content: Block,
}

impl PluginBlock {
    pub fn new(shared: &Rc<Shared>, request: &DecodeRequest) -> Outcome<Self> {
        let DecodeRequest { block, address, content, .. } = *request;
        let plugin = shared.plugin(&block.provider_address)?;
        let ty = (plugin.block_type(block.mode, &block.type_name.text))
            .map_err(|error| error.at(&block.type_name.span))?;
        let mut errors = Diagnostics::default();
        let this = Self {
            shared: shared.clone(),
            config: arguments::read(&ty.object, content, &mut errors),
            plugin,
            ty,
            address: address.to_string(),
            mode: block.mode,
            content: content.clone(),
        };
        this.marked(&this.config);
        errors.into_result(this)
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject { address: &self.address, block: Some(&self.content) }
    }

    /// Marks what is sensitive in a value of this block, and masks that in the run's messages.
    pub fn marked(&self, value: &Value) -> Value {
        let marked = marks::mark(&self.ty.object, value, &self.sensitive_arguments());
        Secrets::in_value(&marked).register_in(&self.shared.environment);
        marked
    }

    /// Also marks the results in which the provider repeats a secret. References do not see those
    /// marks, since an output that Terraform accepts would then be refused.
    pub fn masked(&self, value: &Value) -> Value {
        let secrets = self.shared.environment.secrets();
        marks::mark_texts(&self.marked(value), &|text| secrets.hide(text, "") != text)
    }

    fn sensitive_arguments(&self) -> Vec<Path> {
        tree::paths_where(&self.config, Value::is_sensitive)
    }

    /// What references see: `answer`, or as much as is known without one.
    pub fn value(&self, answer: Option<&Value>) -> Value {
        let unanswered = || self.marked(&proposed::before_asking(&self.ty.object, &self.config));
        answer.cloned().unwrap_or_else(unanswered)
    }

    pub fn request(&self) -> BlockRequest {
        BlockRequest {
            type_name: self.ty.name.clone(),
            config: wire::encode(&self.config, &self.ty.object.ty),
            capabilities: CAPABILITIES,
        }
    }

    /// Has the plugin check the arguments. That needs no provider block.
    pub async fn validate(&self, warn: &dyn Fn(Diagnostic)) -> Outcome {
        let method = match self.mode {
            Mode::Managed => Method::ValidateResourceConfig,
            Mode::Data => Method::ValidateDataResourceConfig,
            Mode::Ephemeral => Method::ValidateEphemeralResourceConfig,
        };
        let reply = self.plugin.any_process().await?.call(method, &self.request()).await;
        let reply: Problems = reply.map_err(|error| self.subject().error(error))?;
        self.subject().report(reply.problems, warn)
    }

    pub fn provider<'a>(&self, context: &'a Context) -> Outcome<&'a Rc<ProviderConfig>> {
        let provider = context.own_provider.as_ref().filter(|it| !it.is_missing());
        provider.ok_or_else(|| {
            let error = Diagnostic::error("its provider has an alias, and no `provider` block");
            self.subject().error(error)
        })
    }

    /// `None` while the settings of its provider are not known.
    pub async fn connect<'a>(&'a self, context: &'a Context) -> Outcome<Option<Calls<'a>>> {
        let client = self.plugin.client(self.provider(context)?, context).await?;
        Ok(client.map(|client| self.calls(client, context)))
    }

    pub fn calls<'a>(&'a self, client: Rc<Client>, context: &'a Context) -> Calls<'a> {
        Calls { plugin: &self.plugin, client, ty: &self.ty, subject: self.subject(), context }
    }

    /// For a data source or an ephemeral resource. `None` if it has to wait for the apply.
    pub async fn connect_to_read<'a>(&'a self, context: &'a Context) -> Outcome<Option<Calls<'a>>> {
        self.validate(&|warning| context.warn(warning)).await?;
        if self.config.contains_unknown() || context.uses_change {
            return Ok(None);
        }
        self.connect(context).await
    }

    pub fn still_unknown(&self) -> Diagnostics {
        let error = "it depends on a value that is still unknown, or its provider does";
        self.subject().error(Diagnostic::error(error))
    }
}
