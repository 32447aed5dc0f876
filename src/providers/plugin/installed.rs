//! One installed plugin, and the processes that a run starts from it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::sync::Semaphore;

use super::catalog::{BlockType, Catalog};
use super::problems::Subject;
use super::rpc::messages::{self, ClientCapabilities};
use super::rpc::schema_messages::ProviderSchema;
use super::rpc::{Launch, Method, Process};
use super::values::schema::{Field, Object};
use super::values::{arguments, marks, tree, wire};
use crate::config::{Mode, ProviderConfig, ProviderRequirement};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::environment::Environment;
use crate::install;
use crate::memo::Memo;
use crate::object::digest;
use crate::plan::Secrets;
use crate::provider::Context;
use crate::value::Value;

/// The release whose features a provider may count on.
const TERRAFORM_VERSION: &str = "1.11.0";
/// As many as Terraform makes by default.
const CONCURRENT_CALLS: usize = 10;
pub const CAPABILITIES: ClientCapabilities = ClientCapabilities { allows_write_only: true };

/// Work on the runtime's own thread, so that evaluation can block on it while other tasks wait too.
pub type Background<T> = Shared<BoxFuture<'static, Result<T, Diagnostic>>>;

pub fn in_background<T: Clone + Send + 'static>(
    work: impl Future<Output = Result<T, Diagnostic>> + Send + 'static,
) -> Background<T> {
    let joined = tokio::spawn(work).map(|it| it.map_err(|it| Diagnostic::error(it.to_string()))?);
    joined.boxed().shared()
}

/// For evaluation and decoding, which cannot await.
pub fn blocking<T>(work: impl Future<Output = T>) -> T {
    tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(work))
}

/// A plugin whose schemas are at hand.
#[derive(Clone)]
pub struct Loaded {
    launch: Launch,
    catalog: Arc<Catalog>,
    warning: Option<Diagnostic>,
    /// The process that was asked for the schemas, unless the cache had them.
    process: Option<Arc<Process>>,
}

impl Loaded {
    pub async fn load(
        environment: Environment,
        requirement: ProviderRequirement,
    ) -> Result<Self, Diagnostic> {
        let (address, given) = (requirement.address.clone(), environment.clone());
        let found = tokio::task::spawn_blocking(move || install::find(&given, &requirement)).await;
        let install::Plugin { binary, checksum, warning, .. } =
            found.map_err(|error| Diagnostic::error(error.to_string()))??;
        let place = Catalog::place(&environment, &checksum);
        let launch = Launch { environment, address, binary };
        if let Some(catalog) = place.as_deref().and_then(Catalog::read) {
            return Ok(Self { launch, catalog: catalog.into(), warning, process: None });
        }
        let process = Process::start(&launch).await?;
        let mut schema: ProviderSchema = process.call(Method::GetProviderSchema, &()).await?;
        let subject = Subject { address: &format!("the provider {}", launch.address), block: None };
        let problems = subject.diagnostics(std::mem::take(&mut schema.problems));
        problems.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)?;
        let catalog = Catalog::new(schema, process.protocol);
        // Without the cache a run is only slower.
        place.inspect(|place| _ = catalog.write(place));
        Ok(Self { launch, catalog: catalog.into(), warning, process: Some(process.into()) })
    }
}

/// A provider plugin for the length of one run. It has a process for each provider block in use.
pub struct Plugin {
    pub launch: Launch,
    pub catalog: Arc<Catalog>,
    pub warning: Option<Diagnostic>,
    provider: Object,
    types: RefCell<HashMap<(&'static str, String), Rc<BlockType>>>,
    /// It serves what needs no provider block, and then the first such block too.
    first: OnceCell<Background<Arc<Process>>>,
    is_first_configured: Cell<bool>,
    started: RefCell<Vec<Background<Arc<Process>>>>,
    clients: Memo<Rc<Client>>,
}

/// A process of a plugin, with a limit on the calls that are under way.
pub struct Client {
    pub process: Arc<Process>,
    pub turns: Semaphore,
}

impl Plugin {
    pub fn new(Loaded { launch, catalog, warning, process }: Loaded) -> Result<Self, Diagnostic> {
        let provider = catalog.provider().map_err(|error| invalid_schema(&launch, &error))?;
        let first = process.map(|process| in_background(async { Ok(process) }));
        Ok(Self {
            launch,
            catalog,
            warning,
            provider,
            types: RefCell::default(),
            started: RefCell::new(Vec::from_iter(first.clone())),
            first: first.map(OnceCell::from).unwrap_or_default(),
            is_first_configured: Cell::new(false),
            clients: Memo::default(),
        })
    }

    pub fn block_type(&self, mode: Mode, name: &str) -> Result<Rc<BlockType>, Diagnostic> {
        let key = (mode.keyword(), name.to_owned());
        if let Some(known) = self.types.borrow().get(&key) {
            return Ok(known.clone());
        }
        let found = self.catalog.block_type(mode, name);
        let found =
            found.map_err(|error| invalid_schema(&self.launch, &error))?.ok_or_else(|| {
                let (address, what) = (&self.launch.address, mode.described());
                Diagnostic::error(format!("the provider {address} has no {what} `{name}`"))
                    .suggest(name, self.catalog.types(mode).iter().map(|it| &it.name))
            })?;
        Ok(self.types.borrow_mut().entry(key).or_insert(found.into()).clone())
    }

    fn start(&self) -> Background<Arc<Process>> {
        let launch = self.launch.clone();
        let needs_schema_call = !self.catalog.schema.capabilities.is_schema_call_optional;
        let process = in_background(async move {
            let process = Process::start(&launch).await?;
            if needs_schema_call {
                process.call::<()>(Method::GetProviderSchema, &()).await?;
            }
            Ok(process.into())
        });
        self.started.borrow_mut().push(process.clone());
        process
    }

    /// For the calls that reach no server: validation, functions and upgrades of a state.
    pub async fn any_process(&self) -> Result<Arc<Process>, Diagnostic> {
        self.first.get_or_init(|| self.start()).clone().await
    }

    pub fn processes(&self) -> Vec<Arc<Process>> {
        self.started.borrow().iter().filter_map(|it| it.clone().now_or_never()?.ok()).collect()
    }

    /// The arguments of a provider block. Whether one is required can depend on environment
    /// variables, which a cached schema does not follow, so that is left to the plugin.
    pub fn settings(&self, config: &ProviderConfig) -> Outcome<Value> {
        let optional = |(name, field): (&String, &Field)| {
            let blocks = field.blocks.as_ref().map(|count| 0..=*count.end());
            (name.clone(), Field { is_required: false, blocks, ..field.clone() })
        };
        let object = Object::new(self.provider.fields.iter().map(optional));
        let Some(block) = &config.block else {
            let fields = object.fields.iter();
            return Ok(Value::object(fields.map(|(name, it)| (name, arguments::absent(it)))));
        };
        let mut errors = Diagnostics::default();
        let value = marks::mark(&object, &arguments::read(&object, block, &mut errors), &[]);
        Secrets::in_value(&value).register_in(&self.launch.environment);
        errors.into_result(value)
    }

    /// What the plugin itself finds wrong with a provider block.
    pub async fn validate(&self, config: &ProviderConfig) -> Outcome<Diagnostics> {
        let settings = wire::encode(&self.settings(config)?, &self.provider.ty);
        let request = messages::ValidateProvider { config: settings };
        let reply: messages::ValidatedProvider =
            self.any_process().await?.call(Method::ValidateProviderConfig, &request).await?;
        Ok(subject_of(config).diagnostics(reply.problems))
    }

    /// The process for a provider block. `None` while its settings are not known.
    pub async fn client(
        &self,
        config: &ProviderConfig,
        context: &Context,
    ) -> Outcome<Option<Rc<Client>>> {
        let settings = self.settings(config)?;
        if settings.contains_unknown() {
            return Ok(None);
        }
        // What was reached before the provider's dependencies changed must not serve after that.
        let values = digest(&settings.to_json());
        let key = format!("{} {values} {}", config.address, context.provider_follows_change);
        self.clients.get(&key, || self.configure(config, &settings, context)).await.map(Some)
    }

    async fn configure(
        &self,
        config: &ProviderConfig,
        settings: &Value,
        context: &Context,
    ) -> Outcome<Rc<Client>> {
        let subject = subject_of(config);
        let is_left_out = |name: &str| tree::at(settings, &[name.into()]).is_null();
        let mut required = self.provider.fields.iter().filter(|(_, it)| it.is_required);
        let validates_first = !self.catalog.is_large() || required.any(|it| is_left_out(it.0));
        if validates_first {
            let found = self.validate(config).await?;
            found.clone().into_result(())?;
            found.into_iter().for_each(|warning| context.warn(warning));
        }
        let process = match self.is_first_configured.replace(true) {
            true => self.start().await,
            false => self.any_process().await,
        }?;
        let request = messages::Configure {
            terraform_version: TERRAFORM_VERSION.to_owned(),
            config: wire::encode(settings, &self.provider.ty),
            capabilities: CAPABILITIES,
        };
        let reply = process.call_within(limit(context), Method::ConfigureProvider, &request).await;
        let reply: messages::Problems = reply.map_err(|error| subject.error(error))?;
        let configured = subject.report(reply.problems, &|warning| context.warn(warning));
        if configured.is_err() && !validates_first {
            // It says more exactly what is wrong.
            self.validate(config).await?.into_result(())?;
        }
        configured.map(|()| Client::new(process).into())
    }
}

impl Client {
    pub fn new(process: Arc<Process>) -> Self {
        Self { process, turns: Semaphore::new(CONCURRENT_CALLS) }
    }
}

/// How long a call that changes nothing may take.
pub fn limit(context: &Context) -> Duration {
    context.policy.timeout_or_default(None)
}

fn subject_of(config: &ProviderConfig) -> Subject<'_> {
    Subject { address: &config.address, block: config.block.as_ref() }
}

pub fn invalid_schema(launch: &Launch, error: &anyhow::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read the schema of the provider {}: {error}", launch.address))
}
