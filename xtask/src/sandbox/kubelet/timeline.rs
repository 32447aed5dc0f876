//! The states that a container goes through, in the order in which a real kubelet reports them.
//!
//! `testdata/pods` has the real ones. The short moments are shorter here, and each of them always
//! shows, where a real kubelet catches only some.

use jiff::{SignedDuration, Timestamp};

use super::image::{Behaviour, Crash, Exit};

const CREATION: SignedDuration = SignedDuration::from_millis(100);
/// How long a container that has exited at once shows as ready, and then as terminated.
const MOMENT: SignedDuration = SignedDuration::from_millis(300);
/// How often a real kubelet looks at its containers.
const PERIOD: SignedDuration = SignedDuration::from_secs(1);
const FIRST_BACK_OFF: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_BACK_OFF: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// An init container before it has not finished.
    Queued,
    Creating,
    PullFailed,
    PullBackOff,
    Running {
        since: Timestamp,
        ready: bool,
    },
    /// It is to be restarted.
    Crashed(Ended),
    BackOff(SignedDuration),
    Exited(Ended),
}

/// One run of a container that has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ended {
    pub exit: Exit,
    pub start: Timestamp,
    pub end: Timestamp,
}

/// A container at one moment.
#[derive(Clone, Copy)]
pub struct Moment {
    pub state: State,
    pub restarts: i32,
    pub previous: Option<Ended>,
    pub until: Option<Timestamp>,
}

/// When a container is started again.
#[derive(Clone, Copy, PartialEq)]
pub enum Restart {
    Always,
    OnFailure,
    Never,
}

impl From<State> for Moment {
    fn from(state: State) -> Self {
        Self { state, restarts: 0, previous: None, until: None }
    }
}

/// The moment at `now` of a container that could start at `began`.
pub fn at(behaviour: Behaviour, restart: Restart, began: Timestamp, now: Timestamp) -> Moment {
    let lasting = |state, time| Moment { until: Some(began + time), ..Moment::from(state) };
    let running = |ready| State::Running { since: began, ready };
    let creating = lasting(State::Creating, CREATION);
    let moments = match behaviour {
        Behaviour::Works(delay) if restart == Restart::Always => {
            vec![
                lasting(State::Creating, CREATION.min(delay)),
                lasting(running(false), delay),
                running(true).into(),
            ]
        }
        Behaviour::Works(delay) => {
            let done = Ended { exit: Exit::COMPLETED, start: began, end: began + delay };
            vec![lasting(running(true), delay), State::Exited(done).into()]
        }
        Behaviour::NeverReady => vec![creating, running(false).into()],
        Behaviour::Unpullable => {
            vec![creating, lasting(State::PullFailed, PERIOD), State::PullBackOff.into()]
        }
        Behaviour::Exits(Crash { exit, after, .. }) if restart == Restart::Never => {
            let end = Ended { exit, start: began, end: began + after };
            vec![creating, lasting(running(true), after), State::Exited(end).into()]
        }
        Behaviour::Exits(crash) => {
            [creating].into_iter().chain(crash_loop(crash, began + CREATION, now)).collect()
        }
    };
    moments.into_iter().find(|it| it.until.is_none_or(|until| now < until)).unwrap_or(creating)
}

/// The moments up to `now`, and some after it. The first restart has no back-off.
fn crash_loop(crash: Crash, mut start: Timestamp, now: Timestamp) -> Vec<Moment> {
    let (mut moments, mut previous, mut back_off) = (vec![], None, MOMENT);
    for restarts in 0.. {
        let ended = Ended { exit: crash.exit, start, end: start + crash.after };
        let moment = |state, until| Moment { state, restarts, previous, until };
        let running = State::Running { since: start, ready: true };
        if crash.recovers && restarts > 0 {
            moments.push(moment(running, None));
            break;
        }
        let seen_for = match restarts {
            0 if crash.flickers => PERIOD,
            0 => SignedDuration::ZERO,
            _ => MOMENT,
        };
        let noticed = start + crash.after.max(seen_for);
        moments.extend([
            moment(running, Some(noticed)),
            moment(State::Crashed(ended), Some(noticed + MOMENT)),
            Moment {
                previous: Some(ended),
                ..moment(State::BackOff(back_off), Some(noticed + back_off))
            },
        ]);
        (start, previous) = (noticed + back_off, Some(ended));
        back_off = (back_off * 2).clamp(FIRST_BACK_OFF, LONGEST_BACK_OFF);
        if start > now {
            break;
        }
    }
    moments
}
