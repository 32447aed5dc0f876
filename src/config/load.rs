//! Loads the root module and the modules that it calls.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use super::backend::BackendBlock;
use super::blocks::{Condition, Mode, Output, ProviderBlock, Reader, ResourceBlock, Variable};
use super::call::Wanted;
use super::early::{EarlyScope, Variables};
use super::inputs::{Assignment, Inputs};
use super::module::{Kind, Module, ModuleCall};
use super::requirement::ProviderRequirement;
use super::source::{Fetcher, ModuleSource};
use super::{Findings, files, token};
use crate::diagnostic::{Diagnostic, Outcome, Span};
use crate::environment::{Environment, Reach};
use crate::eval::{body_references, references};
use crate::syntax::{Block, Name, Step};

const MAX_CALL_DEPTH: usize = 64;
/// A module with a computed source is loaded once for each call, and nested calls multiply.
const MAX_MODULES: usize = 20_000;

/// Each kind of top-level block, with its labels.
const BLOCKS: &[(&str, &[&str])] = &[
    ("resource", &["TYPE", "NAME"]),
    ("data", &["TYPE", "NAME"]),
    ("ephemeral", &["TYPE", "NAME"]),
    ("module", &["NAME"]),
    ("variable", &["NAME"]),
    ("output", &["NAME"]),
    ("provider", &["NAME"]),
    ("check", &["NAME"]),
    ("locals", &[]),
    ("terraform", &[]),
    ("moved", &[]),
    ("removed", &[]),
    ("import", &[]),
];

pub fn tree(
    inputs: &Inputs,
    assignments: &[Assignment],
    fetcher: &mut Fetcher,
    findings: &mut Findings,
) -> Rc<Module> {
    let environment = &inputs.environment;
    let mut loader = Loader {
        environment,
        inputs,
        fetcher,
        loaded: HashMap::default(),
        callers: vec![],
        count: 0,
    };
    // Errors in the values are reported when the run's own inputs are assigned.
    let assigned = OnceCell::new();
    let variables = |root: &Module, variable: &Variable| {
        assigned.get_or_init(|| inputs.assigned_quietly(root, assignments)).of(variable)
    };
    let root = loader.module(Path::new("."), "", &variables, findings).map_err(|error| {
        error.hint("run hullform where the configuration is, or pass --chdir DIR")
    });
    findings.diagnostics.take(root).unwrap_or_else(|| Rc::new(Module::unreadable()))
}

struct Loader<'a> {
    environment: &'a Environment,
    inputs: &'a Inputs,
    fetcher: &'a mut Fetcher,
    loaded: HashMap<PathBuf, Rc<Module>>,
    callers: Vec<PathBuf>,
    count: usize,
}

impl Loader<'_> {
    /// Loads the module in `directory`. `prefix` is its address followed by a dot.
    fn module(
        &mut self,
        directory: &Path,
        prefix: &str,
        variables: Variables,
        findings: &mut Findings,
    ) -> Result<Rc<Module>, Diagnostic> {
        if let Some(module) = self.loaded.get(directory) {
            return Ok(module.clone());
        }
        let real = self
            .environment
            .path(directory)
            .canonicalize()
            .unwrap_or_else(|_| directory.to_owned());
        if self.callers.contains(&real) {
            return Err(Diagnostic::error(format!(
                "the module in {} calls itself",
                directory.display()
            )));
        }
        if self.callers.len() > MAX_CALL_DEPTH {
            return Err(Diagnostic::error(format!(
                "modules are nested more than {MAX_CALL_DEPTH} deep"
            )));
        }
        self.count += 1;
        if self.count > MAX_MODULES {
            return Err(Diagnostic::error(format!("there are more than {MAX_MODULES} modules")));
        }
        let earlier_old_syntax = findings.old_syntax.take();
        self.callers.push(real);
        let module = self.read(directory, prefix, variables, findings);
        self.callers.pop();
        findings.old_syntax = earlier_old_syntax.or(findings.old_syntax.take());
        let module = Rc::new(module?);
        if !module.has_computed_sources {
            self.loaded.insert(directory.to_owned(), module.clone());
        }
        Ok(module)
    }

    /// `findings` must not have noted the old syntax of another module.
    fn read(
        &mut self,
        directory: &Path,
        prefix: &str,
        variables: Variables,
        findings: &mut Findings,
    ) -> Result<Module, Diagnostic> {
        let files::Blocks { blocks, is_partial } =
            files::blocks(self.environment, directory, findings)?;
        let mut module =
            Module { directory: directory.to_owned(), is_partial, ..Module::default() };
        // A call's source may read the module's variables and local values, so the calls come last.
        let (calls, others): (Vec<_>, _) = blocks
            .into_iter()
            .partition(|block| block.kind.text == "module" && block.labels.len() == 1);
        for block in others {
            let declared = self.declare(&mut module, block, findings);
            findings.diagnostics.take(declared);
        }
        let (scope, mut below) =
            (EarlyScope::new(&module, self.inputs, variables), Findings::default());
        let mut has_computed_sources = false;
        let read_call = |block: Block| {
            let (name, header) = (format!("module.{}", block.labels[0].text), block.header());
            let reader = Reader::new(self.environment, block, findings);
            let call = ModuleCall::read(&header, reader, |wanted, reader| {
                let mut parts = wanted.version.iter().chain([&wanted.source]);
                has_computed_sources |= parts.any(|it| !references(it).is_empty());
                reader.keep(self.call(&scope, &format!("{prefix}{name}"), wanted, &mut below))
            });
            has_computed_sources |= call.module.has_computed_sources;
            (name, header, call)
        };
        for (name, header, call) in calls.into_iter().map(read_call).collect::<Vec<_>>() {
            findings.diagnostics.take(module.declare(name, &header, Kind::ModuleCall(call.into())));
        }
        (module.has_old_syntax, module.has_computed_sources) =
            (findings.old_syntax.is_some(), has_computed_sources);
        findings.add(&below.diagnostics, below.old_syntax.as_ref());
        module.link(0, &mut findings.diagnostics);
        module.link_imports(&mut findings.diagnostics);
        token::add_secrets(self.environment, &mut module, findings);
        module.resolve_providers();
        module.record_implied_moves();
        Ok(module)
    }

    fn call(
        &mut self,
        caller: &EarlyScope,
        address: &str,
        wanted: &Wanted,
        findings: &mut Findings,
    ) -> Outcome<Rc<Module>> {
        let source_span = &wanted.source.span;
        let directory =
            self.environment.journaled("module", Path::new(address), Reach::Nothing, || {
                let source = caller.text("source", &wanted.source)?.unwrap_or_default();
                let version = wanted
                    .version
                    .as_ref()
                    .map(|it| caller.text("version", it))
                    .transpose()?
                    .flatten();
                let version = version.as_deref().zip(wanted.version.as_ref().map(|it| &it.span));
                let caller = &caller.module.directory;
                Outcome::Ok(self.fetcher.directory(&ModuleSource {
                    address,
                    source: &source,
                    source_span,
                    version,
                    caller,
                })?)
            })?;
        let variables =
            |_: &Module, variable: &Variable| caller.argument(variable, wanted.arguments);
        let module = self.module(&directory, &format!("{address}."), &variables, findings);
        Ok(module.map_err(|error| error.or_at(source_span))?)
    }

    fn declare(
        &self,
        module: &mut Module,
        block: Block,
        findings: &mut Findings,
    ) -> Result<(), Diagnostic> {
        let (kind, labels, header) = (block.kind.clone(), block.labels.clone(), block.header());
        let mut reader = Reader::new(self.environment, block, findings);
        let resource = |mode, ty: &Name, reader| {
            Kind::Resource(ResourceBlock::read(mode, ty.clone(), header.clone(), reader).into())
        };
        let (name, item) = match (kind.text.as_str(), &labels[..]) {
            ("resource", [ty, name]) => {
                (format!("{}.{}", ty.text, name.text), resource(Mode::Managed, ty, reader))
            }
            ("data", [ty, name]) => {
                (format!("data.{}.{}", ty.text, name.text), resource(Mode::Data, ty, reader))
            }
            ("ephemeral", [ty, name]) => (
                format!("ephemeral.{}.{}", ty.text, name.text),
                resource(Mode::Ephemeral, ty, reader),
            ),
            ("variable", [name]) => (
                format!("var.{}", name.text),
                Kind::Variable(Variable::read(&name.text, header.clone(), reader).into()),
            ),
            ("output", [name]) => (
                format!("output.{}", name.text),
                Kind::Output(Output::read(&name.text, reader).into()),
            ),
            ("provider", [label]) => {
                let (name, provider) = ProviderBlock::read(label, reader);
                (name, Kind::Provider(provider.into()))
            }
            ("check", [name]) => {
                let (sources, asserts) =
                    (reader.blocks("data"), Condition::read_all(&mut reader, "assert"));
                reader.finish();
                sources
                    .into_iter()
                    .try_for_each(|source| self.declare(module, source, findings))?;
                (format!("check.{}", name.text), Kind::Check(asserts))
            }
            (_, []) => return declare_unnamed(module, &kind, header, reader),
            _ => return Err(invalid_header(&kind, &header)),
        };
        module.declare(name, &header, item)
    }
}

fn declare_unnamed(
    module: &mut Module,
    kind: &Name,
    header: Span,
    mut reader: Reader,
) -> Result<(), Diagnostic> {
    match kind.text.as_str() {
        "locals" => {
            for local in reader.attributes() {
                let declared = module.declare(
                    format!("local.{}", local.name.text),
                    &local.name.span,
                    Kind::Local(local.value),
                );
                reader.keep(declared);
            }
        }
        // The block's other settings concern Terraform itself, and are ignored.
        "terraform" => {
            let required = reader.blocks("required_providers");
            let aliases = required.iter().flat_map(|block| body_references(&block.body));
            module.expected_providers.extend(aliases.filter_map(|alias| match &alias.steps[..] {
                [Step::Attribute(name)] => Some(format!("{}.{}", alias.root.text, name.text)),
                _ => None,
            }));
            let entries = required.into_iter().flat_map(ProviderRequirement::read_all);
            module.required_providers.extend(entries);
            module.backend = BackendBlock::read(reader).or(module.backend.take());
        }
        "moved" => module.refactorings.read_moved(header, reader),
        "removed" => module.refactorings.read_removed(reader),
        "import" => module.refactorings.read_import(header, reader),
        _ => return Err(invalid_header(kind, &kind.span)),
    }
    Ok(())
}

fn invalid_header(kind: &Name, header: &Span) -> Diagnostic {
    match BLOCKS.iter().find(|(known, _)| *known == kind.text) {
        Some((known, labels)) => {
            let labels: String = labels.iter().map(|label| format!(" \"{label}\"")).collect();
            Diagnostic::error(format!("a `{known}` block begins with `{known}{labels} {{`"))
                .at(header)
        }
        None => Diagnostic::error(format!("unknown kind of block `{}`", kind.text))
            .at(&kind.span)
            .suggest(&kind.text, BLOCKS.iter().map(|(known, _)| known)),
    }
}
