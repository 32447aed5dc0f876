//! Maps an image's name to its simulated behaviour.

use jiff::SignedDuration;

const SECONDS_WITHOUT_A_TAG: u16 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behaviour {
    /// Turns ready, or completes, this long after it starts.
    Works(SignedDuration),
    NeverReady,
    Unpullable,
    Exits(Crash),
}

/// How a container fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crash {
    pub exit: Exit,
    /// How long each run lasts.
    pub after: SignedDuration,
    /// Even its first run is reported as ready, as a real one is about once in twelve.
    pub flickers: bool,
    /// Its second run works.
    pub recovers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exit {
    pub code: i32,
    pub reason: &'static str,
}

impl Exit {
    pub const COMPLETED: Self = Self { code: 0, reason: "Completed" };
    pub const KILLED: Self = Self { code: 137, reason: "Error" };
}

/// What a container of this image does, and the lines that it logs.
pub fn look_up(image: &str) -> (Behaviour, &'static [&'static str]) {
    let (name, tag) = name_and_tag(image);
    let seconds = SignedDuration::from_secs(tag.parse().unwrap_or(SECONDS_WITHOUT_A_TAG).into());
    let (exit, after) = (Exit { code: 1, reason: "Error" }, SignedDuration::ZERO);
    let crash = Crash { exit, after, flickers: false, recovers: false };
    let last_words =
        &["starting", "reading /etc/app/config.yaml", "fatal: DATABASE_URL is not set"];
    match name {
        "slow" => (Behaviour::Works(seconds), &["warming up"]),
        "never-ready" => (Behaviour::NeverReady, &["starting", "waiting for the database"]),
        "unpullable" => (Behaviour::Unpullable, &[]),
        "crashing" => (Behaviour::Exits(crash), last_words),
        "flickering" => (Behaviour::Exits(Crash { flickers: true, ..crash }), last_words),
        "dying" => (Behaviour::Exits(Crash { after: seconds, ..crash }), last_words),
        "recovering" => (Behaviour::Exits(Crash { recovers: true, ..crash }), last_words),
        "oom" => (
            Behaviour::Exits(Crash { exit: Exit { code: 137, reason: "OOMKilled" }, ..crash }),
            &["starting", "loading the cache into memory"],
        ),
        _ => (Behaviour::Works(SignedDuration::ZERO), &["started"]),
    }
}

fn name_and_tag(image: &str) -> (&str, &str) {
    let last = image.rsplit_once('/').map_or(image, |(_, last)| last);
    let last = last.split_once('@').map_or(last, |(last, _digest)| last);
    last.split_once(':').unwrap_or((last, ""))
}

#[test]
fn the_name_is_the_last_part_of_the_repository() {
    assert_eq!(name_and_tag("slow"), ("slow", ""));
    assert_eq!(name_and_tag("localhost:5000/team/slow:7@sha256:00"), ("slow", "7"));
    assert_eq!(name_and_tag("crashing/nginx:1.27"), ("nginx", "1.27"));
}
