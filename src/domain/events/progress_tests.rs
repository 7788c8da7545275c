//! A webhook's progress against receivers of every temper, on a clock that the test moves.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::log::Cursor;
use super::progress::{Failure, MOST_PENDING, Progress, Step};
use crate::domain::Time;

const HOUR: u64 = 3_600;
const DAY: u64 = 24 * HOUR;

struct Scene {
    progress: Progress,
    now: Time,
    events: i64,
    /// When each attempt was made, in seconds, and for which event.
    attempts: Vec<(f64, i64)>,
    delivered: BTreeMap<i64, f64>,
    random: StdRng,
}

fn answer(status: u16) -> Result<(), Failure> {
    Err(Failure {
        status: Some(status),
        ..Failure::default()
    })
}

impl Scene {
    fn with_events(events: i64) -> Self {
        let (progress, random) = (Progress::default(), StdRng::seed_from_u64(7));
        Self {
            progress,
            now: Time(0),
            events,
            attempts: Vec::new(),
            delivered: BTreeMap::new(),
            random,
        }
    }

    /// The receiver is told the time in seconds and the event's number, and takes 10 ms to answer.
    fn run_until(&mut self, secs: u64, mut receiver: impl FnMut(f64, i64) -> Result<(), Failure>) {
        let end = Time(0) + Duration::from_secs(secs);
        while self.now < end {
            while self.progress.skip_refused(self.now).is_some() {}
            let mut window = Vec::new();
            let until = loop {
                let number = self.progress.cursor.number + 1;
                match self.progress.next_step(number <= self.events, self.now) {
                    Step::SendNew => {
                        window.push(Cursor {
                            number,
                            id: number.to_string(),
                        });
                        self.progress.take(
                            Cursor {
                                number,
                                id: number.to_string(),
                            },
                            Vec::new(),
                        );
                    }
                    Step::SendAgain(event) => window.push(event),
                    Step::Wait(until) => break until.unwrap_or(end).min(end),
                }
            };
            assert!(self.progress.pending.len() <= MOST_PENDING);
            self.now = if window.is_empty() {
                until
            } else {
                self.now + Duration::from_millis(10)
            };
            for event in window {
                let secs = self.now.0 as f64 / 1e6;
                self.attempts.push((secs, event.number));
                match receiver(secs, event.number) {
                    Ok(()) => {
                        assert_eq!(self.delivered.insert(event.number, secs), None);
                        self.progress.note_success(&event, self.now);
                    }
                    Err(failure) => {
                        self.progress
                            .note_failure(&event, &failure, self.now, self.random.random())
                    }
                }
            }
        }
    }
}

#[test]
fn a_receiver_that_is_down_for_an_hour_is_spared_and_then_gets_everything() {
    for events in [1, 2, 3, 5_000] {
        let mut scene = Scene::with_events(events);
        scene.run_until(HOUR, |_, _| answer(503));
        assert!(
            (15..70).contains(&scene.attempts.len()),
            "{} attempts",
            scene.attempts.len()
        );
        scene.run_until(HOUR + 310, |_, _| Ok(()));
        assert_eq!(
            (scene.delivered.len(), scene.progress.skipped),
            (events as usize, 0)
        );
        assert_eq!(
            (scene.progress.pending, scene.progress.failing_since),
            (Vec::new(), None)
        );
    }
}

#[test]
fn pauses_grow_with_jitter_up_to_five_minutes() {
    let mut scene = Scene::with_events(1);
    scene.run_until(HOUR, |_, _| answer(500));
    let pauses: Vec<f64> = scene
        .attempts
        .windows(2)
        .map(|pair| pair[1].0 - pair[0].0)
        .collect();
    assert!(pauses[0] < 1.1, "{pauses:?}");
    assert!(
        (0..6).all(|at| pauses[at + 2] > 1.5 * pauses[at]),
        "{pauses:?}"
    );
    let late = &pauses[pauses.len() - 5..];
    assert!(
        late.iter().all(|pause| (180.0..301.0).contains(pause)),
        "{late:?}"
    );
    assert!((late[0] - late[1]).abs() > 1.0, "{late:?}");
}

#[test]
fn retry_after_holds_every_event_back() {
    let mut scene = Scene::with_events(10);
    let busy = || {
        Err(Failure {
            retry_after: Some(Duration::from_secs(90)),
            ..Failure::default()
        })
    };
    scene.run_until(100, |secs, number| {
        if number == 1 && secs < 1.0 {
            busy()
        } else {
            Ok(())
        }
    });
    assert!(
        scene
            .attempts
            .iter()
            .all(|(secs, _)| !(0.1..90.0).contains(secs)),
        "{:?}",
        scene.attempts
    );
    assert_eq!(scene.delivered.len(), 10);
}

#[test]
fn a_refused_event_holds_up_no_other_and_is_skipped_in_the_open_after_three_days() {
    let receiver = |_, number| if number == 1 { answer(400) } else { Ok(()) };
    let mut scene = Scene::with_events(1);
    scene.run_until(HOUR, receiver);
    scene.events = 100;
    scene.run_until(HOUR + 1, receiver);
    assert_eq!(scene.delivered.len(), 99);
    scene.run_until(3 * DAY - 1, receiver);
    assert_eq!(
        (scene.progress.pending.len(), scene.progress.failing_since),
        (1, None)
    );
    scene.run_until(4 * DAY, receiver);
    scene.events = 101;
    scene.run_until(4 * DAY + 1, receiver);
    let Progress {
        pending,
        skipped,
        refused,
        must_disable,
        last_error,
        ..
    } = scene.progress;
    assert_eq!(
        (pending.len(), skipped, refused, must_disable),
        (0, 1, ["1".to_owned()].into(), false)
    );
    assert!(last_error.unwrap().contains("event 1 was skipped"));
}

#[test]
fn a_lone_refused_event_does_not_disable_the_webhook() {
    let mut scene = Scene::with_events(1);
    scene.run_until(9 * DAY, |_, _| answer(400));
    scene.events = 2;
    scene.run_until(
        9 * DAY + 1,
        |_, number| if number == 1 { answer(400) } else { Ok(()) },
    );
    assert_eq!(
        (scene.delivered.len(), scene.progress.must_disable),
        (1, false)
    );
}

#[test]
fn a_receiver_that_refuses_a_whole_type_still_gets_the_others() {
    let mut scene = Scene::with_events(15_000);
    scene.run_until(HOUR, |_, number| {
        if number % 10 == 0 {
            answer(422)
        } else {
            Ok(())
        }
    });
    assert_eq!(scene.delivered.len(), 13_500);
    assert_eq!(
        scene.progress.skipped + scene.progress.pending.len() as i64,
        1_500
    );
}

#[test]
fn a_run_of_refused_events_holds_the_rest_up_only_briefly() {
    for (run, status, secs) in [(5, 500, 30), (100, 422, 60), (900, 400, 600)] {
        let mut scene = Scene::with_events(2_000);
        scene.run_until(secs, |_, number| {
            if number <= run {
                answer(status)
            } else {
                Ok(())
            }
        });
        assert_eq!(scene.delivered.len() as i64, 2_000 - run, "{run}");
    }
}

#[test]
fn no_event_is_skipped_for_an_outage() {
    // Two events are too few to disable it, and one success comes just after the first failure.
    for events in [2, 3] {
        let mut scene = Scene::with_events(events);
        scene.run_until(4 * DAY, |secs, number| {
            if number == 3 && secs < 1.0 {
                Ok(())
            } else {
                answer(503)
            }
        });
        scene.run_until(4 * DAY + 2 * HOUR, |_, _| Ok(()));
        assert_eq!(
            (scene.delivered.len() as i64, scene.progress.skipped),
            (events, 0)
        );
        assert_eq!(scene.progress.last_error, None);
    }
}

#[test]
fn days_of_failure_or_a_410_disable_it_and_an_edit_goes_on_from_there() {
    for (status, still_trying_at, disabled_by) in [(500, 3 * DAY - 1, 3 * DAY + 301), (410, 0, 1)] {
        let mut scene = Scene::with_events(3_000);
        scene.run_until(still_trying_at, |_, _| answer(status));
        assert!(!scene.progress.must_disable);
        scene.run_until(disabled_by, |_, _| answer(status));
        scene.run_until(9 * DAY, |_, _| unreachable!("it is disabled"));
        scene.progress.note_revision(1);
        scene.run_until(9 * DAY + 10, |_, _| Ok(()));
        assert_eq!(scene.delivered.len(), 3_000);
    }
}

#[test]
fn a_flaky_receiver_gets_everything_whenever_another_instance_takes_over() {
    for seed in 0..20 {
        let (mut scene, mut luck) = (Scene::with_events(300), StdRng::seed_from_u64(seed));
        for minute in 1..=240 {
            scene.run_until(60 * minute, |_, _| {
                if luck.random_bool(0.3) {
                    answer(500)
                } else {
                    Ok(())
                }
            });
            scene.progress = serde_json::from_value(serde_json::json!(scene.progress)).unwrap();
        }
        assert_eq!(
            (scene.delivered.len(), scene.progress.skipped),
            (300, 0),
            "seed {seed}"
        );
    }
}
