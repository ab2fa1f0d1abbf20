//! A search that finds nothing as typed is read more loosely, and says so.

use super::{catalog, finds_exactly, ids, works};
use crate::support::Site;

fn classics() -> Site {
    catalog(&[
        "=100  1\\$aAusten, Jane.\n=245  10$aPride and prejudice",
        "=100  1\\$aThoreau, Henry David.\n=245  10$aWalden\n=260  \\\\$aBoston :$bTicknor,$c1854.",
        "=100  1\\$aBayly, Lewis,$d-1631.\n=245  14$aThe practice of piety",
        "=100  1\\$aMoss, Ida.\n=245  10$aSign language :$ba guide",
        "=100  1\\$aHale, Tom.\n=245  10$aBlood type :$bbook of answers",
        "=100  1\\$aLund, Eva.\n=245  10$aMan shall not live on bread",
        "=020  \\\\$a0306406152\n=100  1\\$aReed, Alma.\n=245  10$aBody language :$bart and science",
    ])
}

#[test]
fn each_dead_end_finds_its_title_and_says_how() {
    let site = classics();
    for (words, id, fallback) in [
        ("pride and prejudice", "1", None),
        ("Sign language: a guide", "4", Some("plain_words")),
        ("Body language: art and science Reed", "7", Some("plain_words")),
        ("Bayly, Lewis, -1631", "3", Some("plain_words")),
        ("MAN SHALL NOT LIVE ON BREAD", "6", Some("plain_words")),
        ("the walden", "2", Some("plain_words")),
        ("Walden by Thoreau", "2", Some("plain_words")),
        ("\"prejudice pride\"", "1", Some("plain_words")),
        ("pride and predjudice", "1", Some("near_spellings")),
        ("prideand prejudice type:book", "1", Some("near_spellings")),
        ("author:thoraeu", "2", Some("near_spellings")),
        ("Austen, J. (1813). Pride and prejudice. Egerton.", "1", Some("most_words")),
        (
            "Bayly, Lewis. Piety in practice. London: Dent, 1900, pp. 12-45. ISBN 9780306406164",
            "3",
            Some("most_words"),
        ),
        ("Thoreau, H. Walden. New York: Penguin Classics, 2004.", "2", Some("most_words")),
    ] {
        let works = works(&site, words);
        assert_eq!(ids(&works), [id], "{words}");
        assert_eq!(works[0]["fallback"].as_str(), fallback, "{words}");
    }
    assert_eq!(ids(&works(&site, "Blood type: book of answers")), ["5"]);
    site.line("search pride and predjudice").exits(0).says("near spellings");
    finds_exactly(&site, &[("pride and predjudice", ""), ("Walden by Thoreau", "")]);
}

#[test]
fn identifiers_filters_and_exclusions_never_fall_back() {
    let site = classics();
    for words in [
        "9780306406164",
        "isbn:0306406153",
        "walden oclc:1854",
        "walden year:1700",
        "sign language:fre",
        "sign language: fre guide",
        "blood type:map",
        "walden source:south",
        "walden NOT thoreau",
        "walden -thoreau",
    ] {
        assert_eq!(ids(&works(&site, words)), [""; 0], "{words}");
    }
}

#[test]
fn no_search_is_an_error_and_what_is_found_exactly_is_still_found() {
    let (site, mut random) = (classics(), fastrand::Rng::with_seed(18));
    let pieces = Vec::from_iter(
        "walden|the|by|NOT|OR|-|\"|*|&|title:|type:|year:|isbn:|callnumber:|library:|16|é|文|,|piety| | | | "
            .split('|'),
    );
    for _ in 0..25 {
        let words = String::from_iter((0..6).map(|_| pieces[random.usize(..pieces.len())]));
        let loose = ids(&works(&site, &words));
        let exact = site.bibpipe(&["search", "--json", "--exact", "--", &words]).exits(0);
        assert!(ids(&exact.json_lines()).iter().all(|id| loose.contains(id)), "{words}");
    }
}
