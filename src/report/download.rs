//! The progress bar of a download.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::environment::Environment;

const TEMPLATE: &str = "{msg} [{bar:30}] {bytes}/{total_bytes} {bytes_per_sec}";

/// A bar on a terminal, which goes when it is dropped. It shows nothing before the first `update`.
pub struct DownloadBar(ProgressBar);

impl DownloadBar {
    pub fn new(environment: &Environment, subject: &str) -> Self {
        let target = match environment.text_variable("TF_IN_AUTOMATION") {
            Some(_) => ProgressDrawTarget::hidden(),
            None => ProgressDrawTarget::stderr(),
        };
        let style =
            ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar =
            ProgressBar::with_draw_target(None, target).with_style(style.progress_chars("=> "));
        Self(
            bar.with_message(format!("{subject}: downloading"))
                .with_finish(ProgressFinish::AndClear),
        )
    }

    /// `total` is `None` if the server does not say it.
    pub fn update(&self, done: u64, total: Option<u64>) {
        self.0.update(|state| {
            state.set_len(total.unwrap_or(done));
            state.set_pos(done);
        });
    }
}
