//! The objects in a chart's `crds/`. Helm creates them when it installs, and never looks at them again.

use std::cell::LazyCell;

use futures::future::try_join_all;

use super::drift::Scope;
use super::observed::{Live, Observed};
use super::repair::Repair;
use crate::cluster::Cluster;
use crate::diagnostic::Diagnostic;
use crate::object::Json;
use crate::providers::helm::chart::coalesce::coalesce;
use crate::providers::helm::chart::files::Chart;
use crate::providers::helm::record::objects;

/// Those of the chart, and of the subcharts that `values` leave enabled.
pub fn definitions(chart: &Chart, values: &Json) -> Vec<Json> {
    let enabled = LazyCell::new(|| coalesce(chart, values.clone()).enabled);
    let files = chart.definitions.iter();
    let files = files.filter(|it| it.directory.is_empty() || enabled.contains(&it.directory));
    files.flat_map(|it| objects::parse(&it.text)).collect()
}

/// What it would take to make the live ones those of the chart.
pub async fn compare_definitions(
    cluster: &Cluster,
    all: &[Observed],
) -> Result<Vec<Repair>, Diagnostic> {
    let one = async |observed: &Observed| {
        let body = observed.part.body(None);
        match observed.live {
            Live::Missing => Ok(Some(Repair::creation(&observed.part, body))),
            _ => Repair::of_edit(cluster, observed, &body, Scope::All, false).await,
        }
    };
    Ok(try_join_all(all.iter().map(one)).await?.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::object::JsonExt;
    use crate::providers::helm::chart::archive;

    /// The expected names are those that `helm template --include-crds` gives for this chart.
    #[test]
    fn a_disabled_subchart_brings_none() {
        let dependencies =
            "[{name: a, alias: x, condition: 'x.on1,x.on2'}, {name: b, tags: [t, u]}]";
        let top = format!("{{name: top, dependencies: {dependencies}}}");
        let files = [
            ("Chart.yaml", &*top),
            ("charts/a/Chart.yaml", "{name: a, dependencies: [{name: c, condition: global.c}]}"),
            ("charts/a/values.yaml", "on2: false"),
            ("charts/a/crds/a.yaml", "metadata: {name: a}"),
            ("charts/a/charts/c/Chart.yaml", "name: c"),
            ("charts/a/charts/c/crds/c.yaml", "metadata: {name: c}"),
            ("charts/b/Chart.yaml", "name: b"),
            ("charts/b/crds/b.yaml", "metadata: {name: b}"),
        ];
        let entries = files.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec()));
        let chart = Chart::unpack(archive::pack(&entries.collect()).unwrap()).unwrap();
        for (values, expected) in [
            (json!({}), "b"),
            (json!({"x": {"on1": true}, "tags": {"t": false}}), "ac"),
            (
                json!({"x": {"on2": true}, "global": {"c": false}, "tags": {"t": false, "u": true}}),
                "ab",
            ),
        ] {
            let found = definitions(&chart, &values);
            assert_eq!(String::from_iter(found.iter().filter_map(Json::name)), expected);
        }
    }
}
