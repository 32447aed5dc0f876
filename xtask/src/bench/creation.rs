//! Why a creation takes longer than the floor: the floor again, with hullform's additions one by one.
//!
//! Times on a shared machine drift by more than these steps cost, so the API server's own counts of
//! its work stand beside them.

use std::path::Path;

use anyhow::Result;
use kube::Client;

use super::floor;
use super::measure::{median, seconds, time};
use super::workload::{Edit, Workspace, settle};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    Floor,
    DryRuns,
    ServicesFirst,
    Hullform,
}

const STEPS: [(Step, &str); 4] = [
    (Step::Floor, "The floor"),
    (Step::DryRuns, "after a dry-run of each object"),
    (Step::ServicesFirst, "and with the Services before the Deployments"),
    (Step::Hullform, "hullform"),
];

const COUNTERS: [&str; 2] = ["apiserver_request_total{", "go_memstats_mallocs_total "];

pub fn run(hullform: &Path, rounds: usize) -> Result<()> {
    let mut samples = STEPS.map(|_| vec![]);
    for round in 1..=rounds {
        for ((step, name), samples) in STEPS.iter().zip(&mut samples) {
            let figures = sample(hullform, *step)?;
            eprintln!("round {round}, {name}: {figures:.1?}");
            samples.push(figures);
        }
    }
    let medians =
        samples.map(|all| [0, 1, 2].map(|at| median(all.iter().map(|it| it[at]).collect())));
    let [floor_time, _, floor_allocations] = medians[0];
    println!("\n| Create until ready | Time | Requests served | Server's allocations |");
    println!("|---|---|---|---|");
    for ((_, name), [time, requests, allocations]) in STEPS.iter().zip(medians) {
        println!(
            "| {name} | {time:.1} s ({:.2}x) | {requests:.0} | {:.1} million ({:.2}x) |",
            time / floor_time,
            allocations / 1e6,
            allocations / floor_allocations
        );
    }
    Ok(())
}

/// The time, and how far each of the [`COUNTERS`] has risen.
fn sample(hullform: &Path, step: Step) -> Result<[f64; 3]> {
    let (workspace, runtime) = (Workspace::new()?, tokio::runtime::Runtime::new()?);
    let client = &runtime.block_on(async { workspace.sandbox.admin().client() })?;
    let mut objects = workspace.objects(hullform, Edit::None)?;
    if step == Step::ServicesFirst {
        objects.sort_by_key(|object| object["kind"] == "Deployment");
    }
    settle();
    let before = runtime.block_on(counters(client))?;
    let bare = async {
        if step >= Step::DryRuns {
            floor::dry_run(client, &objects).await?;
        }
        floor::create_until_ready(client, &objects).await
    };
    let time = match step {
        Step::Hullform => time(&mut workspace.command(hullform, "apply -auto-approve"))?,
        _ => seconds(|| runtime.block_on(bare))?,
    };
    let after = runtime.block_on(counters(client))?;
    Ok([time, after[0] - before[0], after[1] - before[1]])
}

async fn counters(client: &Client) -> Result<[f64; 2]> {
    let metrics = client.request_text(http::Request::get("/metrics").body(vec![])?).await?;
    Ok(COUNTERS.map(|name| {
        let series = metrics.lines().filter(|line| line.starts_with(name));
        series.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum()
    }))
}
