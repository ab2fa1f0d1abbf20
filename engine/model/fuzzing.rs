//! Feeds a parser damaged input: briefly and from a fixed seed, unless `BIBPIPE_FUZZ_SECONDS` says
//! how long to go on from a new one.

use std::time::{Duration, Instant};

use fastrand::Rng;

pub fn fuzz(quick_rounds: u64, mut round: impl FnMut(&mut Rng)) {
    let seconds = std::env::var("BIBPIPE_FUZZ_SECONDS").ok().map(|text| text.parse().unwrap());
    let end = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut random = end.map_or(Rng::with_seed(3), |_| Rng::new());
    let mut rounds = 0;
    while end.map_or(rounds < quick_rounds, |end| Instant::now() < end) {
        round(&mut random);
        rounds += 1;
    }
    println!("{rounds} inputs");
}

/// Cuts, repeats or overwrites a few stretches. `fragments` are those that mean much to the parser.
pub fn damage(input: &mut Vec<u8>, fragments: &[&[u8]], random: &mut Rng) {
    for _ in 0..random.u8(1..5) {
        let start = random.usize(..=input.len());
        let end = (start + random.usize(..20)).min(input.len());
        let fragment = random.choice(fragments).unwrap().to_vec();
        let (range, bytes) = match random.u8(..6) {
            0 => (start..end, Vec::new()),
            1 => (start..start, input[random.usize(..=start)..end].to_vec()),
            2 => (start..start, fragment),
            // These keep the length, and so get past a MARC directory.
            3 => (start..(start + 1).min(input.len()), vec![random.u8(..)]),
            _ => (start..(start + fragment.len()).min(input.len()), fragment),
        };
        input.splice(range, bytes);
    }
}
