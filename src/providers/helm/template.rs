//! `data "helm_template"`.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;

use super::attributes::of_template;
use super::block::spec::ReleaseSpec;
use super::chart::files::Chart;
use super::context::{HelmCache, HelmContext};
use super::program::{commands, fetch};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{Json, JsonExt};
use crate::plan::{Action, Change};
use crate::provider::{Context, DataSource};
use crate::value::Value;

/// What the provider renders for, unless it is told otherwise or asks the cluster.
const KUBE_VERSION: &str = "v1.20.0";

/// A post-renderer may drop the comments of the report, so it has a run of its own.
enum Pass {
    Report,
    PostRender,
}

/// A chart that is rendered, and not installed.
pub struct Template {
    cache: Rc<HelmCache>,
    spec: ReleaseSpec,
    results: Option<Arc<Json>>,
}

impl Template {
    pub fn new(cache: Rc<HelmCache>, spec: ReleaseSpec) -> Self {
        Self { cache, spec, results: None }
    }

    async fn render(&self, context: &Context) -> Outcome<Json> {
        let context = &self.cache.context(context).await?;
        let (spec, arguments) = (&self.spec, &self.spec.arguments);
        let source = spec.source.as_ref().filter(|_| arguments.is_known());
        let source = source.ok_or_else(|| {
            Diagnostic::error(format!("{} has a value that is still unknown", context.address))
                .at(&arguments.header)
        })?;
        let chart = fetch::chart(spec, context, source).await?;
        spec.warnings.iter().for_each(|warning| context.warn(warning.clone()));
        let written = arguments.setting("kube_version").map(with_three_numbers);
        let written = written.as_deref();
        let mut version = written.or(Some(KUBE_VERSION).filter(|_| !arguments.flag("validate")));
        let mut output = self.run(context, &chart, version, Pass::Report).await?;
        if output.is_err() && version != written {
            // The provider fails on a chart for a newer Kubernetes. Helm's own default may do.
            version = None;
            output = self.run(context, &chart, version, Pass::Report).await?;
        }
        let mut output = output.map_err(|reason| spec.refusal(reason))?;
        let (notes, crds) = of_template::reported(&chart, &output);
        if spec.post_renderer().is_some() {
            let rendered = self.run(context, &chart, version, Pass::PostRender).await?;
            output = rendered.map_err(|reason| spec.refusal(reason))?;
        }
        let (manifest, manifests) = of_template::manifests(&output, &arguments.texts("show_only"))
            .map_err(|item| {
                arguments
                    .invalid("show_only", format!("the chart renders nothing from {item:?}"))
                    .hint("name a template by its path in the chart, as in templates/service.yaml")
            })?;
        Ok(json!({
            "id": spec.body.name(),
            "version": chart.version(),
            "crds": crds, "manifest": manifest, "manifests": manifests, "notes": notes,
        }))
    }

    async fn run(
        &self,
        context: &HelmContext,
        chart: &Chart,
        kube_version: Option<&str>,
        pass: Pass,
    ) -> Outcome<Result<String, String>> {
        let (spec, arguments) = (&self.spec, &self.spec.arguments);
        let (mut helm, added) = match pass {
            Pass::Report => (
                commands::with_flags(spec, context, &["template"]).await?,
                vec![of_template::report(chart, arguments.flag("render_subchart_notes"))],
            ),
            Pass::PostRender => (commands::command(spec, context, "template").await?, vec![]),
        };
        for name in ["include_crds", "is_upgrade", "skip_tests", "validate"] {
            helm.switch(&name.replace('_', "-"), arguments.flag(name));
        }
        for item in arguments.texts("api_versions") {
            helm.option("api-versions", Some(item));
        }
        helm.option("kube-version", kube_version);
        Ok(commands::run_with(spec, helm, chart, added).await)
    }
}

/// Templates see `1.29` as `v1.29.0` in the provider, and as it is written in a newer Helm.
fn with_three_numbers(version: &str) -> String {
    let (numbers, rest) = version.split_at(version.find(['-', '+']).unwrap_or(version.len()));
    format!("{numbers}{}{rest}", ".0".repeat(2usize.saturating_sub(numbers.matches('.').count())))
}

#[async_trait(?Send)]
impl DataSource for Template {
    fn value(&self) -> Value {
        let is_secret = !self.spec.sensitive.is_empty();
        // The names of the files stay in sight, so that `for_each` can take them.
        self.spec.arguments.read_back(|name| {
            match Value::from_json(&self.results.as_ref()?[name]) {
                ref files if let Some(files) = files.attributes() => Some(Value::object(
                    files.iter().map(|(name, text)| (name, text.clone().sensitive_if(is_secret))),
                )),
                other => {
                    Some(other.sensitive_if(is_secret && ["manifest", "notes"].contains(&name)))
                }
            }
        })
    }

    fn draft(&self) -> Change {
        Change::read(self.spec.arguments.with_results(None).to_json())
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        if !self.spec.arguments.is_known()
            || context.follows_change && self.spec.arguments.flag("validate")
        {
            if let Some(source) = &self.spec.source
                && source.is_local(&context.run.environment)
            {
                // That puts it in a saved plan. A fault shows when the chart is rendered.
                drop(fetch::chart(&self.spec, &self.cache.context(context).await?, source).await);
            }
            return Ok(self.draft());
        }
        self.results = Some(self.render(context).await?.into());
        Ok(Change { action: Action::Keep, live: self.results.clone(), ..self.draft() })
    }

    async fn read(&mut self, context: &Context, planned: Option<&Change>) -> Outcome {
        self.results = match planned.and_then(|it| it.answer_to(&self.draft().body)) {
            None => Some(self.render(context).await?.into()),
            planned => planned,
        };
        Ok(())
    }
}
