//! `bibpipe serve`, driven over HTTP and by signals.

mod access;
mod api;
mod database;
mod description;
mod headings;
mod inspect;
mod machines;
mod notifications;
mod queue;
mod review;
mod search;
mod server;
mod settings;
mod slow_clients;
mod stand_ins;
mod submissions;
mod undo;
mod workers;

use std::time::{Duration, Instant};

/// A book in MarcEdit's notation. Those with the same `work` are duplicates.
fn book(id: &str, work: usize) -> String {
    format!(
        "=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n\
         =008  200101s2020\\\\\\\\nyu\\\\\\\\\\\\\\\\\\\\\\000\\0\\eng\\d\n\
         =035  \\\\$a(OCoLC){}\n=100  1\\$aReed, Ada{work}.\n=245  10$aAtlas of river {work} /$cAda Reed.\n\
         =260  \\\\$aNew York :$bDelta,$c2020.\n=300  \\\\$a{} p.\n\n",
        5_000_000 + work,
        100 + work % 400
    )
}

fn books(works: std::ops::Range<usize>) -> String {
    works.map(|work| book(&format!("b{work}"), work)).collect()
}

fn book_without_id() -> String {
    book("x", 0).replace("=001  x\n", "")
}

#[track_caller]
fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
