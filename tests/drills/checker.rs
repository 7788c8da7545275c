//! Holds every read against every acknowledged write.

use std::collections::HashMap;
use std::time::{Duration, Instant};

const FRESH_WITHIN: Duration = Duration::from_secs(1);

/// An acknowledged sale.
#[derive(Debug)]
pub struct Write {
    pub id: String,
    pub cabinet: usize,
    pub instance: usize,
    pub acknowledged: Instant,
    pub version: i64,
    pub balance: i64,
}

/// A poll that was answered with 200 or 304.
#[derive(Debug)]
pub struct Read {
    pub cabinet: usize,
    pub instance: usize,
    pub sent: Instant,
    /// The version whose ETag went with it.
    pub seen: Option<i64>,
    pub version: i64,
    /// None for a 304.
    pub quantity: Option<i64>,
    /// `Age`, if it was marked stale.
    pub age: Option<Duration>,
}

/// A line for each read that breaks a promise.
pub fn violations(writes: &[Write], reads: &[Read]) -> Vec<String> {
    let mut by_cabinet: HashMap<usize, Vec<&Write>> = HashMap::new();
    writes
        .iter()
        .for_each(|write| by_cabinet.entry(write.cabinet).or_default().push(write));
    let check = |read: &Read| {
        if read.seen > Some(read.version) {
            return Some(format!("went backwards: {read:?}"));
        }
        let mut writes = by_cabinet.get(&read.cabinet).into_iter().flatten();
        writes.find_map(|write| {
            Some(format!(
                "{}: {read:?} against {write:?}",
                conflict(read, write)?
            ))
        })
    };
    reads.iter().filter_map(check).collect()
}

fn conflict(read: &Read, write: &Write) -> Option<&'static str> {
    if read.version == write.version
        && read
            .quantity
            .is_some_and(|quantity| quantity != write.balance)
    {
        return Some("the wrong body for its version");
    }
    let own_write = if read.instance == write.instance {
        Duration::ZERO
    } else {
        FRESH_WITHIN
    };
    let is_missed = read.version < write.version
        && write.acknowledged + read.age.unwrap_or(own_write) < read.sent;
    is_missed.then_some(if read.age.is_some() {
        "older than its Age says"
    } else {
        "behind, and not marked stale"
    })
}

#[test]
fn the_checker_catches_each_kind_of_wrong_answer() {
    let at = Instant::now();
    let writes = [Write {
        id: "a".into(),
        cabinet: 0,
        instance: 0,
        acknowledged: at,
        version: 5,
        balance: 9,
    }];
    let verdict = |instance, after_millis, seen, version, quantity, age: Option<u64>| {
        let (sent, age) = (
            at + Duration::from_millis(after_millis),
            age.map(Duration::from_secs),
        );
        let read = Read {
            cabinet: 0,
            instance,
            sent,
            seen,
            version,
            quantity: Some(quantity),
            age,
        };
        violations(&writes, &[read])
            .pop()
            .map(|line| line.split(':').next().unwrap().to_owned())
            .unwrap_or_default()
    };
    assert_eq!(verdict(1, 900, None, 4, 10, None), "");
    assert_eq!(
        verdict(1, 1_100, None, 4, 10, None),
        "behind, and not marked stale"
    );
    assert_eq!(
        verdict(0, 1, None, 4, 10, None),
        "behind, and not marked stale"
    );
    assert_eq!(verdict(1, 2_500, None, 4, 10, Some(3)), "");
    assert_eq!(
        verdict(1, 2_500, None, 4, 10, Some(2)),
        "older than its Age says"
    );
    assert_eq!(verdict(1, 1, Some(5), 4, 10, Some(9)), "went backwards");
    assert_eq!(
        verdict(1, 1, None, 5, 10, None),
        "the wrong body for its version"
    );
}
