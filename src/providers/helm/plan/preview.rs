//! Rendering a release as Helm would store it, without a write.

use serde_json::json;

use super::inputs::Needs;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::Json;
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::chart::corrections;
use crate::providers::helm::chart::files::Chart;
use crate::providers::helm::context::{HelmContext, HelmVersion};
use crate::providers::helm::program::commands;
use crate::providers::helm::program::process::HelmCommand;
use crate::providers::helm::record::{hooks, objects};

const TAKES_OWNERSHIP: HelmVersion = [3, 17, 0];

/// One release that is to be rendered.
#[derive(Clone, Copy)]
pub struct Preview<'a> {
    pub spec: &'a ReleaseSpec,
    pub context: &'a HelmContext,
    pub chart: &'a Chart,
    pub is_upgrade: bool,
    /// Only with `Release` does the answer hold the chart as Helm stores it.
    pub needs: Needs,
}

impl Preview<'_> {
    pub async fn render(self) -> Outcome<Json> {
        Ok(self.try_to_render().await?.map_err(|reason| self.spec.refusal(reason))?)
    }

    /// The inner error is in Helm's words.
    pub async fn try_to_render(self) -> Outcome<Result<Json, String>> {
        let attempt = async |needs| match needs {
            Needs::Release => self.dry_run().await,
            _ => self.template(needs).await,
        };
        match attempt(self.needs).await? {
            // The plan itself judges which kinds are coming, and who owns each object.
            Err(reason)
                if commands::lacks_a_kind(&reason) || reason.contains("invalid ownership") =>
            {
                attempt(Needs::Nothing).await
            }
            rendered => Ok(rendered),
        }
    }

    async fn command(self, words: &[&str]) -> Result<HelmCommand, Diagnostic> {
        let mut helm = commands::with_flags(self.spec, self.context, words).await?;
        commands::post_render(self.spec, &mut helm)?;
        helm.switch("take-ownership", helm.version >= TAKES_OWNERSHIP);
        helm.switch("disable-openapi-validation", true);
        Ok(helm)
    }

    async fn dry_run(self) -> Outcome<Result<Json, String>> {
        let verb = if self.is_upgrade { "upgrade" } else { "install" };
        let helm = self.command(&[verb, "--dry-run=server", "--output=json"]).await?;
        Ok(commands::run(self.spec, helm, self.chart).await.and_then(|text| {
            let mut release = serde_json::from_str(&text)
                .map_err(|error| format!("its answer is not JSON: {error}"))?;
            corrections::strip(&mut release);
            Ok(release)
        }))
    }

    async fn template(self, needs: Needs) -> Outcome<Result<Json, String>> {
        let Self { spec, context, chart, is_upgrade, .. } = self;
        let version = context.cluster_version().await?;
        let mut helm = self.command(&["template"]).await?;
        helm.option("kube-version", version)
            .switch("is-upgrade", is_upgrade)
            .switch("dry-run=server", needs >= Needs::Lookups);
        // In Helm 4 the flag before it implies this one.
        helm.switch("validate", needs >= Needs::Discovery && !helm.is_4);
        let text = match commands::run(spec, helm, chart).await {
            Ok(text) => text,
            Err(reason) => return Ok(Err(reason)),
        };
        let (hooks, manifest) = objects::partition(&text, hooks::EVENTS);
        let hooks: Json = hooks.into_iter().map(|text| json!({"manifest": text})).collect();
        Ok(Ok(json!({
            "chart": {"metadata": chart.metadata_in("")},
            "config": spec.body["values"],
            "manifest": manifest.concat(),
            "hooks": hooks,
        })))
    }
}
