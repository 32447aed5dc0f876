//! `cargo xtask bench`: hullform, its peers and bare requests, side by side.

mod creation;
mod evaluation;
mod floor;
mod growth;
mod measure;
mod plugins;
mod program_round;
mod releases;
mod shapes;
mod workload;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::binary;
use measure::median;

#[derive(Args)]
pub struct Bench {
    /// How often each peer gets a fresh cluster; hullform and the floor get three times as many
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Measure this build of hullform, and not a new one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Measure this other build too, in turns with the first
    #[arg(long)]
    baseline: Option<PathBuf>,
    /// Only try that the benchmark works: leave this program unoptimised
    #[arg(long, requires = "binary")]
    trial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Part {
    Hullform,
    #[value(skip)]
    Baseline,
    Floor,
    Kubectl,
    Terraform,
    /// The floor's creation, with what hullform adds to it step by step
    Creation,
    /// hullform alone, on larger and odder stacks
    Shapes,
    /// hullform on 10,000 objects against 1,000
    Growth,
    /// hullform on 10,000 instances against 1,000 that each read all, with no cluster
    Evaluation,
    /// hullform against Terraform on Helm releases
    Helm,
    /// hullform against Terraform, with the aws provider
    Plugins,
}

/// What was measured in one round, each under a name with its unit.
type Figures = Vec<(&'static str, f64)>;

/// hullform is close to the floor and to the baseline, so those take more turns, each next to it.
const ROUND: [Part; 11] = {
    use Part::{Baseline, Floor, Hullform, Kubectl, Terraform};
    [
        Baseline, Hullform, Floor, Kubectl, Floor, Hullform, Baseline, Terraform, Baseline,
        Hullform, Floor,
    ]
};

type Samples = BTreeMap<&'static str, BTreeMap<Part, Vec<f64>>>;

impl Bench {
    pub fn run(self) -> Result<()> {
        // The floor and the simulated kubelet are part of this program, so it must be optimised too.
        if cfg!(debug_assertions) && !self.trial {
            let mut again = crate::cargo();
            again
                .args(["run", "--release", "--quiet", "--package=xtask", "--"])
                .args(std::env::args_os().skip(1));
            ensure!(again.status()?.success(), "the benchmark failed");
            return Ok(());
        }
        let hullform = self
            .binary
            .as_ref()
            .map_or_else(|| binary::build("release"), |path| Ok(path.canonicalize()?))?;
        let baseline = self.baseline.as_ref().map(|path| path.canonicalize()).transpose()?;
        let is_chosen = |part: &Part| match part {
            Part::Baseline => {
                baseline.is_some() && (self.only.is_empty() || self.only.contains(&Part::Hullform))
            }
            _ => self.only.is_empty() || self.only.contains(part),
        };
        let turns: Vec<_> = ROUND.into_iter().filter(is_chosen).collect();
        let parts = Vec::from_iter(BTreeSet::from_iter(turns.clone()));
        let mut samples = Samples::new();
        for (round, part) in
            (1..=self.rounds).flat_map(|round| turns.iter().map(move |part| (round, *part)))
        {
            let figures = match (part, &baseline) {
                (Part::Floor, _) => floor::round(&hullform)?,
                (Part::Baseline, Some(baseline)) => program_round::round(Part::Hullform, baseline)?,
                _ => program_round::round(part, &hullform)?,
            };
            eprintln!("round {round}, {part:?}: {figures:.2?}");
            figures.into_iter().for_each(|(name, value)| {
                samples.entry(name).or_default().entry(part).or_default().push(value)
            });
        }
        if !parts.is_empty() {
            print_table(self.rounds, &parts, samples);
        }
        if is_chosen(&Part::Creation) {
            creation::run(&hullform, self.rounds)?;
        }
        if is_chosen(&Part::Shapes) {
            shapes::run(&hullform)?;
        }
        if is_chosen(&Part::Growth) {
            growth::run(&hullform)?;
        }
        if is_chosen(&Part::Evaluation) {
            evaluation::run(&hullform)?;
        }
        if is_chosen(&Part::Helm) {
            releases::run(&hullform, self.rounds)?;
        }
        if is_chosen(&Part::Plugins) {
            plugins::run(&hullform, self.rounds)?;
        }
        Ok(())
    }
}

fn print_table(rounds: usize, parts: &[Part], samples: Samples) {
    println!(
        "| Medians of {} rounds, and each against hullform |{}",
        rounds,
        parts.iter().map(|part| format!(" {part:?} |")).collect::<String>()
    );
    println!("|---|{}", "---|".repeat(parts.len()));
    for (name, by_part) in samples {
        let of = |part: &Part| by_part.get(part).map(|values| median(values.clone()));
        let cell = |part: &Part| match (of(part), of(&Part::Hullform)) {
            (Some(theirs), Some(ours)) if *part != Part::Hullform => {
                format!(" {theirs:.2} ({:.2}x) |", theirs / ours)
            }
            (value, _) => {
                format!(" {} |", value.map(|value| format!("{value:.2}")).unwrap_or_default())
            }
        };
        println!("| {name} |{}", parts.iter().map(cell).collect::<String>());
    }
}
