//! A value that is made once and then stored: a password, a key, a moment, a local file.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;

use super::file::NewFile;
use super::make::{MakeMode, Maker, on_a_thread};
use super::member::{self, GeneratedMember};
use super::{certificate, file, key, random, stored, time, unowned};
use crate::config::RecordedResource;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::manifest::Arguments;
use crate::object::{Json, Path, Segment};
use crate::plan::{Action, Change, Diff, Effect, Family, ResourceId};
use crate::provider::{
    AttemptError, Context, DecodeRequest, EXTERNAL, Exported, Member, Resource, WritePermit,
};
use crate::schema::Flag;
use crate::state::{StateKey, Values};
use crate::value::{Block, Value};

pub const MAKERS: &[(&str, Maker)] = &[
    ("local_file", file::results),
    ("local_sensitive_file", file::results),
    ("null_resource", random::bare_id),
    ("random_bytes", random::bytes),
    ("random_id", random::id),
    ("random_integer", random::integer),
    ("random_password", random::password),
    ("random_pet", random::pet),
    ("random_shuffle", random::shuffle),
    ("random_string", random::string),
    ("random_uuid", random::uuid),
    ("terraform_data", random::uuid),
    ("time_offset", time::offset),
    ("time_rotating", time::rotating),
    ("time_sleep", time::sleep),
    ("time_static", time::moment),
    ("tls_cert_request", certificate::request),
    ("tls_locally_signed_cert", certificate::signed),
    ("tls_private_key", key::generate),
    ("tls_self_signed_cert", certificate::self_signed),
];

fn is_file(type_name: &str) -> bool {
    type_name.starts_with("local_")
}

/// A `resource` block of one of the [`MAKERS`].
pub struct GeneratedValue {
    ty: &'static str,
    make: Maker,
    arguments: Arguments,
    address: String,
    environment: Environment,
    /// The arguments that `ignore_changes` names. An empty path stands for all.
    ignored: Vec<Path>,
    /// Its arguments as they are stored, and its results.
    attributes: Option<Json>,
    /// Those that the last plan is going to replace.
    replaced: Option<Json>,
    /// Those that a rollback returns it to.
    restored: Option<Json>,
}

impl GeneratedValue {
    pub fn new(
        request: &DecodeRequest,
        arguments: Arguments,
        environment: Environment,
    ) -> Option<Result<Self, Diagnostic>> {
        let &(ty, make) = MAKERS.iter().find(|(ty, _)| *ty == request.block.type_name.text)?;
        let restored = request.block.restored_state().cloned();
        if restored
            .as_ref()
            .is_some_and(|it| is_file(ty) || !it.is_object() || it["filename"].is_string())
        {
            return Some(Err(Diagnostic::error(EXTERNAL).at(&request.block.header)));
        }
        if arguments.is_known()
            && let Err(error) = make(&arguments, MakeMode::CheckOnly)
        {
            return Some(Err(error));
        }
        let ignored = request.block.lifecycle.ignore_changes.iter().map(|(path, _)| path.clone());
        let (address, ignored) = (request.address.to_string(), ignored.collect());
        Some(Ok(Self {
            ty,
            make,
            arguments,
            address,
            environment,
            ignored,
            attributes: None,
            replaced: None,
            restored,
        }))
    }

    fn is_file(&self) -> bool {
        is_file(self.ty)
    }

    /// The form in which the stack stores `attributes`.
    fn stored(&self, attributes: &Json) -> Json {
        let value = self.value();
        let secret =
            value.attributes().into_iter().flatten().filter(|(_, it)| it.contains_sensitive());
        let secret: Vec<_> = secret.map(|(name, _)| name).collect();
        json!({"attributes": attributes, "sensitive": secret, "has_blanks": true})
    }

    /// Fits the draft to the `old` attributes, whose arguments are `before`. Returns whether any differs.
    fn compare(&self, context: &Context, change: &mut Change, before: &Json, old: &Json) -> bool {
        for path in &self.ignored {
            let names = self.arguments.iter().map(|(it, _)| Path::of(&[it.name]));
            let paths = if path.is_empty() { names.collect() } else { vec![path.clone()] };
            crate::plan::keep_ignored(Arc::make_mut(&mut change.body), before, &paths);
            change.unknown.retain(|unknown| !paths.contains(unknown));
        }
        let is_unknown =
            |name: &str| change.unknown.iter().any(|path| path[0] == Segment::from(name));
        let differing: Vec<_> = self
            .arguments
            .iter()
            .map(|(it, _)| it)
            .filter(|it| is_unknown(it.name) || before[it.name] != change.body[it.name])
            .collect();
        let forcing =
            differing.iter().filter(|it| !it.is(Flag::Mutable)).map(|it| it.name.to_owned());
        let own_cause = match self.ty {
            _ if self.is_file() => file::replacement_cause(&self.environment, &self.arguments, old),
            "time_rotating" => time::replacement_cause(old, self.environment.now()),
            _ => certificate::replacement_cause(&self.arguments, old, self.environment.now()),
        };
        let asked = context.replace.map(|it| it.cause());
        change.forced_by = asked.into_iter().chain(forcing).chain(own_cause).collect();
        change.diff =
            Diff::update(before, &change.body, change.marks(context.was_sensitive(change)));
        !differing.is_empty()
    }

    /// Nothing is made anew: the revision's own value takes the place of the present one.
    fn plan_restoration(&mut self, context: &Context, restored: Json) -> Change {
        let body = stored::arguments_of(&self.arguments, &restored, false);
        let mut change = Change { body: body.into(), effects: vec![], ..self.draft() };
        change.diff = Diff::creation(change.marks(&[]));
        if let Some(old) =
            context.stored(&self.address, StateKey::Value).map(|it| &it["attributes"])
        {
            let before = stored::arguments_of(&self.arguments, old, false);
            change.diff =
                Diff::update(&before, &change.body, change.marks(context.was_sensitive(&change)));
            let mut fixed = self.arguments.attributes.iter().filter(|it| !it.is(Flag::Mutable));
            let is_lost = fixed.any(|it| it.name != "output" && old[it.name] != restored[it.name]);
            change.action = match is_lost {
                true => Action::Replace,
                false if *old == restored => Action::Keep,
                false => Action::Update,
            };
            change.forced_by.extend(is_lost.then(|| "the value that it had then".to_owned()));
            self.replaced = is_lost.then(|| old.clone());
        }
        self.attributes = Some(restored);
        change
    }

    fn plan_change(&mut self, context: &Context, was_missing: bool) -> Outcome<Change> {
        if let Some(restored) = self.restored.clone() {
            return Ok(self.plan_restoration(context, restored));
        }
        let (mut change, state) = (self.draft(), &context.run.terraform_state);
        let own = context.stored(&self.address, StateKey::Value);
        let old = own.map(|it| &it["attributes"]).or(state.instances.get(&self.address));
        // As in Terraform, a file that is gone is created. Nothing is lost by that.
        let is_gone =
            |old| was_missing || self.is_file() && file::is_missing(&self.environment, old);
        if let Some(old) = old.filter(|old| !is_gone(old)) {
            let mut before = stored::arguments_of(&self.arguments, old, own.is_none());
            if own.is_some_and(|it| it["has_blanks"] != true) {
                before = stored::with_dropped_blanks(before, &change.body);
            }
            let differs = self.compare(context, &mut change, &before, old);
            change.action = match own {
                _ if !change.forced_by.is_empty() => Action::Replace,
                None => Action::Adopt,
                Some(_) if differs => Action::Update,
                Some(_) => Action::Keep,
            };
            change.notes.extend(own.is_none().then(|| format!("its value is in {}", state.file)));
            match change.action {
                Action::Replace => self.replaced = Some(old.clone()),
                _ => self.attributes = self.kept_attributes(&change, old, differs)?,
            }
        } else {
            change.diff = Diff::creation(change.marks(&[]));
        }
        change.effects.extend(file::id(&self.environment, &change.body).map(Effect::Contains));
        Ok(change)
    }

    /// The attributes of a value that stays. `None` while an update's results are unknown.
    fn kept_attributes(&self, change: &Change, old: &Json, differs: bool) -> Outcome<Option<Json>> {
        let updated =
            differs.then(|| time::for_update(self.ty, &self.arguments, &change.body, old));
        let results = match updated.flatten() {
            Some(_) if !change.unknown.is_empty() => return Ok(None),
            Some(arguments) => &(self.make)(&arguments?, MakeMode::Real(&self.environment))?,
            None => old,
        };
        Ok(Some(stored::attributes(&self.arguments, &change.body, results)))
    }

    async fn make(&self, change: &Change) -> Result<Json, Diagnostic> {
        if let Some(pause) = self.arguments.duration("create_duration")? {
            tokio::time::sleep(pause).await;
        }
        let make = self.make;
        let results = on_a_thread(&self.arguments, &self.environment, move |it, environment| {
            make(it, MakeMode::Real(environment))
        });
        Ok(stored::attributes(&self.arguments, &change.body, &results.await?))
    }

    /// The stack knows of the file before it exists, so that a crash cannot strand it.
    async fn write_file(&self, permit: &WritePermit) -> Result<Json, Diagnostic> {
        let prepared = on_a_thread(&self.arguments, &self.environment, |arguments, environment| {
            NewFile::new(arguments, MakeMode::Real(environment)).map(|it| (it.results(), it))
        });
        let (results, file) = prepared.await?;
        // Even under `ignore_changes`, it is written where the block says now.
        let written = stored::arguments(&self.arguments);
        let attributes = stored::attributes(&self.arguments, &written, &results);
        let stored = self.stored(&attributes);
        permit.change_values(|values| unowned::add(values, &stored)).await?;
        on_a_thread(&self.arguments, &self.environment, move |arguments, environment| {
            file.write(arguments, environment)
        })
        .await?;
        Ok(attributes)
    }
}

#[async_trait(?Send)]
impl Resource for GeneratedValue {
    fn value(&self) -> Value {
        self.arguments.read_back(|name| match name {
            "output" => Some(self.arguments.get("input")),
            _ => Some(Value::from_json(&self.attributes.as_ref()?[name])),
        })
    }

    fn draft(&self) -> Change {
        let is_generated = ["random_", "tls_"].iter().any(|prefix| self.ty.starts_with(prefix));
        Change {
            family: Family::Addressed,
            action: Action::Create,
            id: Some(ResourceId::addressed(&self.address)),
            body: stored::arguments(&self.arguments).into(),
            unknown: self.arguments.paths_where(Value::contains_unknown),
            sensitive: self.arguments.paths_where(Value::contains_sensitive),
            effects: is_generated.then_some(Effect::GeneratesValue).into_iter().collect(),
            ..Change::default()
        }
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        if self.is_file() {
            file::read_ahead(&self.environment, &self.arguments, context.follows_change);
        }
        self.plan_change(context, false)
    }

    async fn replan(
        &mut self,
        context: &Context,
        planned: Option<&Change>,
    ) -> Result<Change, AttemptError> {
        // Another block may have taken the name of a file that the plan found missing.
        let was_missing = self.is_file() && planned.is_some_and(|it| it.action == Action::Create);
        Ok(self.plan_change(context, was_missing)?)
    }

    fn replaced(&self) -> Option<Rc<dyn Member>> {
        let stored = self.stored(self.replaced.as_ref()?);
        Some(Rc::new(GeneratedMember { address: self.address.clone(), stored }))
    }

    fn record(&self, content: &Block) -> Result<RecordedResource, &'static str> {
        let attributes = self.attributes.clone().filter(|_| !self.is_file());
        Ok(RecordedResource::new(content, attributes.ok_or(EXTERNAL)?))
    }

    /// The stack stores only a digest of some arguments, so those come from the block.
    fn export(&self, change: &Change) -> Option<Exported> {
        (change.action == Action::Keep).then(|| member::export(&self.address, &self.value()))
    }

    async fn apply(
        &mut self,
        _: &Context,
        change: &Change,
        permit: &WritePermit,
    ) -> Result<(), AttemptError> {
        let attributes = match &self.attributes {
            Some(kept) => kept.clone(),
            None if self.is_file() => self.write_file(permit).await?,
            None => self.make(change).await?,
        };
        self.attributes = Some(attributes.clone());
        let store = |values: &mut Values| {
            let was_unowned =
                self.is_file() && unowned::remove(values, &self.environment, &attributes);
            values.set(&self.address, StateKey::Value, self.stored(&attributes)) || was_unowned
        };
        Ok(permit.change_values(store).await?)
    }
}
