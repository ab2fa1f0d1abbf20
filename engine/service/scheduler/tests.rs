//! Scheduling on a controlled clock.

use std::fs;

use jiff::SignedDuration;

use super::*;
use crate::{
    model::{Run, RunId},
    run::{
        self,
        notices::{News, Notice},
    },
    service::notifications::queue_timed_notices,
};

struct Bench {
    folder: tempfile::TempDir,
    scheduler: Scheduler,
    store: Store,
    now: Timestamp,
}

impl Bench {
    fn new(now: &str, pipe: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("pipes")).unwrap();
        let store = Site::open(folder.path()).unwrap().store().unwrap();
        let bench =
            Self { folder, scheduler: Scheduler::default(), store, now: now.parse().unwrap() };
        bench.write("bibpipe.yaml", "scheduler: {time_zone: America/New_York}");
        bench.pipe("north", pipe);
        bench
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.folder.path().join(file), text).unwrap();
    }

    fn pipe(&self, name: &str, more: &str) {
        self.write(&format!("pipes/{name}.yaml"), &format!("type: dedup_frbr\n{more}"));
    }

    fn site(&self) -> Site {
        Site::open(self.folder.path()).unwrap()
    }

    fn skip(&mut self, minutes: i64) {
        self.now += SignedDuration::from_mins(minutes);
    }

    fn look(&mut self) -> Vec<Run> {
        self.scheduler.queue_due_pipes(&self.site(), self.now, &mut self.store).unwrap();
        queue::waiting(&mut self.store).unwrap()
    }

    fn set_status(&mut self, run: Run, status: RunStatus) {
        self.store.save_run(&Run { status, ..run }).unwrap();
    }

    /// Looks every five minutes, with runs that take no time. Gives New York's time of each.
    fn turns(&mut self, hours: i64) -> Vec<String> {
        let mut turns = Vec::new();
        for _ in 0..hours * 12 {
            for run in self.look() {
                let local = self.now.in_tz("America/New_York").unwrap();
                turns.push(local.strftime("%d %H:%M %Z").to_string());
                self.set_status(run, RunStatus::Completed);
            }
            self.skip(5);
        }
        turns
    }
}

/// Noon in New York on the days before the clocks change.
const BEFORE_SPRING: &str = "2026-03-06T17:00Z";
const BEFORE_FALL: &str = "2026-10-30T16:00Z";

#[test]
fn a_time_that_spring_skips_runs_right_after_the_gap() {
    for schedule in ["30 2 * * *", "30 2,2 * * *"] {
        let turns = Bench::new(BEFORE_SPRING, &format!("schedule: {schedule}")).turns(72);
        assert_eq!(turns, ["07 02:30 EST", "08 03:00 EDT", "09 02:30 EDT"]);
    }
}

#[test]
fn a_time_that_fall_repeats_runs_once() {
    let turns = Bench::new(BEFORE_FALL, "schedule: 30 1 * * *").turns(72);
    assert_eq!(turns, ["31 01:30 EDT", "01 01:30 EDT", "02 01:30 EST"]);
}

#[test]
fn hourly_schedules_keep_to_real_hours_across_both_changes() {
    for schedule in ["0 * * * *", "every hour"] {
        let turns = |start| Bench::new(start, &format!("schedule: {schedule}")).turns(4);
        let spring = turns("2026-03-08T05:00Z");
        assert!(
            spring.ends_with(&["08 01:00 EST", "08 03:00 EDT", "08 04:00 EDT"].map(String::from)),
            "{spring:?}"
        );
        let fall = turns("2026-11-01T04:00Z");
        assert!(
            fall.ends_with(&["01 01:00 EDT", "01 01:00 EST", "01 02:00 EST"].map(String::from)),
            "{fall:?}"
        );
    }
}

#[test]
fn a_schedule_may_have_a_zone_of_its_own() {
    let turns = Bench::new(BEFORE_SPRING, "schedule: 0 12 * * * europe/london").turns(48);
    assert_eq!(turns, ["07 07:00 EST", "08 08:00 EDT"]);
}

#[test]
fn a_week_of_downtime_is_made_up_by_one_run() {
    let mut bench = Bench::new("2026-06-01T16:00Z", "schedule: 30 4 * * *");
    assert!(bench.look().is_empty());
    bench.skip(7 * 24 * 60);
    bench.scheduler = Scheduler::default();
    assert_eq!(bench.turns(24), ["08 12:00 EDT", "09 04:30 EDT"]);
}

#[test]
fn turns_do_not_pile_up_behind_a_slow_run() {
    let mut bench = Bench::new(BEFORE_FALL, "schedule: every 2m");
    let first = bench.look().remove(0);
    bench.set_status(first.clone(), RunStatus::Running);
    for _ in 0..10 {
        bench.skip(2);
        assert_eq!(bench.look().len(), 1);
    }
    bench.set_status(first, RunStatus::Completed);
    let next = bench.look().remove(0);
    assert_eq!(next.id, RunId(2));
    bench.set_status(next, RunStatus::Completed);
    assert!(bench.look().is_empty());
}

#[test]
fn a_run_that_a_person_suspended_holds_the_schedule() {
    let mut bench = Bench::new(BEFORE_FALL, "schedule: every 5m");
    let id = bench.look()[0].id;
    run::suspend(&bench.site(), id).unwrap();
    assert!(bench.turns(1).is_empty());
    run::terminate(&bench.site(), id, &run::Observer::default()).unwrap();
    assert_eq!(bench.turns(1).len(), 12);
}

#[test]
fn a_turn_takes_up_an_interrupted_run() {
    let mut bench = Bench::new(BEFORE_FALL, "schedule: every 5m");
    let run = Run { options: RunOptions::default(), ..bench.look().remove(0) };
    bench.set_status(run, RunStatus::Interrupted);
    bench.skip(5);
    let waiting = Vec::from_iter(bench.look().iter().map(|run| (run.id, run.status)));
    assert_eq!(waiting, [(RunId(1), RunStatus::Queued)]);
}

#[test]
fn either_switch_stops_the_turns() {
    let mut bench = Bench::new(BEFORE_FALL, "schedule: every 5m\nenabled: no");
    assert!(bench.turns(1).is_empty());
    bench.pipe("north", "schedule: every 5m");
    bench.write("bibpipe.yaml", "scheduler: {enabled: false}");
    assert!(bench.turns(1).is_empty());
    bench.write("bibpipe.yaml", "");
    assert_eq!(bench.turns(1).len(), 12);
}

#[test]
fn a_changed_schedule_owes_nothing_and_a_broken_file_costs_only_its_pipe() {
    let mut bench = Bench::new(BEFORE_FALL, "schedule: 0 23 * * *");
    assert!(bench.turns(3).is_empty());
    bench.pipe("north", "schedule: 0 13 * * *");
    bench.pipe("east", "schedule: [");
    assert_eq!(bench.turns(24), ["31 13:00 EDT"]);
}

#[test]
fn a_clock_that_was_far_ahead_does_not_stall_the_schedule() {
    let mut bench = Bench::new("2036-01-01T00:00Z", "schedule: every 30m");
    assert_eq!(bench.turns(1).len(), 2);
    bench.now = BEFORE_FALL.parse().unwrap();
    assert_eq!(bench.turns(1).len(), 2);
}

#[test]
fn days_and_silences_are_reported_once_by_the_local_calendar() {
    let notify = "notify: {webhook: 'http://localhost', on: daily_report, silent_for: 30h}";
    let mut bench = Bench::new(BEFORE_FALL, notify);
    for _ in 0..72 {
        queue_timed_notices(&bench.site(), bench.now, &mut bench.store).unwrap();
        bench.skip(60);
    }
    let told = bench.store.notices::<Notice>().unwrap().into_iter().map(|(_, notice)| {
        let time = notice.time.in_tz("America/New_York").unwrap();
        let what =
            if let News::DayEnded(day) = notice.news { day.to_string() } else { "silence".into() };
        format!("{what} at {}", time.strftime("%d %H:%M"))
    });
    assert_eq!(
        Vec::from_iter(told),
        [
            "2026-10-30 at 31 00:00",
            "silence at 31 18:00",
            "2026-10-31 at 01 00:00",
            "2026-11-01 at 02 00:00"
        ]
    );
}
