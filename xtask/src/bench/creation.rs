//! Why a creation takes longer than the floor: the floor again, with hullform's additions one by one.
//!
//! Times on a shared machine drift by more than these steps cost, so the API server's own counts of
//! its work stand beside them.

use std::path::Path;

use anyhow::{Result, bail};
use kube::Client;

use super::floor::{self, APPLY};
use super::measure::{cpu_seconds, median, seconds, time};
use super::workload::{Edit, NAMESPACE, Workspace, settle};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    Floor,
    DryRuns,
    ServicesFirst,
    SameRequests,
    Hullform,
}

const STEPS: [(Step, &str); 5] = [
    (Step::Floor, "The floor"),
    (Step::DryRuns, "after a dry-run of each object"),
    (Step::ServicesFirst, "and with the Services before the Deployments"),
    (Step::SameRequests, "and with a watch of the pods, and `fieldValidation=Ignore`"),
    (Step::Hullform, "hullform"),
];

const COLUMNS: [&str; 4] =
    ["Time, s", "Control plane's CPU, s", "Other CPU, s", "Server's allocations, million"];

type Sample = [f64; COLUMNS.len()];

pub fn run(hullform: &Path, rounds: usize) -> Result<()> {
    let mut samples = STEPS.map(|_| vec![]);
    for round in 1..=rounds {
        for ((step, name), samples) in STEPS.iter().zip(&mut samples) {
            let figures = sample(hullform, *step)?;
            eprintln!("round {round}, {name}: {figures:.1?}");
            samples.push(figures);
        }
    }
    let medians = samples.map(|all| -> Sample {
        std::array::from_fn(|column| median(all.iter().map(|it| it[column]).collect()))
    });
    println!("\n| Create until ready | {} |", COLUMNS.join(" | "));
    println!("|---|{}", "---|".repeat(COLUMNS.len()));
    for ((_, name), row) in STEPS.iter().zip(medians) {
        let cell = |(value, floor): (&f64, f64)| format!(" {value:.1} ({:.2}x) |", value / floor);
        println!("| {name} |{}", row.iter().zip(medians[0]).map(cell).collect::<String>());
    }
    Ok(())
}

fn sample(hullform: &Path, step: Step) -> Result<Sample> {
    let (workspace, runtime) = (Workspace::new()?, tokio::runtime::Runtime::new()?);
    let client = &runtime.block_on(async { workspace.sandbox.admin().client() })?;
    let mut objects = workspace.objects(hullform, Edit::None)?;
    if step >= Step::ServicesFirst {
        objects.sort_by_key(|object| object["kind"] == "Deployment");
    }
    let validation = if step == Step::SameRequests { "&fieldValidation=Ignore" } else { "" };
    let query = &format!("{APPLY}{validation}");
    let bare = async {
        if step >= Step::DryRuns {
            floor::dry_run(client, &objects, query).await?;
        }
        tokio::select! {
            created = floor::create_until_ready(client, &objects, query) => created,
            ended = watch_pods(client), if step == Step::SameRequests => ended,
        }
    };
    settle();
    // Reading the metrics takes CPU time too.
    let allocated = runtime.block_on(million_allocations(client))?;
    let before = cpu_times(&workspace)?;
    let time = match step {
        Step::Hullform => time(&mut workspace.command(hullform, "apply -auto-approve"))?,
        _ => seconds(|| runtime.block_on(bare))?,
    };
    let after = cpu_times(&workspace)?;
    let allocated = runtime.block_on(million_allocations(client))? - allocated;
    Ok([time, after[0] - before[0], after[1] - before[1], allocated])
}

/// Receives the events, and does not parse them. It ends only with an error.
async fn watch_pods(client: &Client) -> Result<()> {
    let request = http::Request::get(format!("/api/v1/namespaces/{NAMESPACE}/pods?watch=true"));
    let events = client.request_stream(request.body(vec![])?).await?;
    futures::io::copy(events, &mut futures::io::sink()).await?;
    bail!("the watch of the pods has ended")
}

/// That of the control plane, and that of the client with the simulated kubelet.
fn cpu_times(workspace: &Workspace) -> Result<[f64; 2]> {
    let control_plane = workspace.sandbox.process_ids().map(cpu_seconds).sum::<Result<_>>()?;
    Ok([control_plane, cpu_seconds(std::process::id())?])
}

async fn million_allocations(client: &Client) -> Result<f64> {
    let metrics = client.request_text(http::Request::get("/metrics").body(vec![])?).await?;
    match metrics.lines().find_map(|line| line.strip_prefix("go_memstats_mallocs_total ")) {
        Some(count) => Ok(count.parse::<f64>()? / 1e6),
        None => bail!("the API server does not count its allocations"),
    }
}
