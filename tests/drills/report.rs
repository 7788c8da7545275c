//! The tables that `scripts/drills` prints. A drill prints its row, and the script gathers them.

use std::time::Duration;

use crate::checker::violations;
use crate::traffic::History;

pub fn fault_row(fault: &str, history: &History, loads: usize, recovery: Option<Duration>) {
    let (requests, failed, stale) = (history.requests(), history.failed(), history.stale());
    let wrong = violations(&history.writes, &history.reads).len();
    let wrong = if history.reads.is_empty() {
        "-".into()
    } else {
        wrong.to_string()
    };
    let recovery = recovery.map_or("-".into(), |time| format!("{:.1} s", time.as_secs_f64()));
    println!(
        "\nfault| {fault} | {requests} | {failed} | {stale} | {wrong} | {loads} | {recovery} |"
    );
}

/// A time that is no promise. `scripts/drills` holds the `dist` build to its target, and a test run
/// does not.
pub fn timed(what: &str, took: Duration, target_secs: u64) {
    let verdict = if took < Duration::from_secs(target_secs) {
        "Met"
    } else {
        "Missed"
    };
    println!("\ntimed| {what} | {took:.2?} | {target_secs} s | {verdict} |");
}
