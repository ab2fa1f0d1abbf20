//! Profiles and groups that were made under the first release's default profile.

use super::{atlas, duplicates, groups_by_id, load, works};
use crate::support::Site;

const WORDS: &str = "articles, publishing, unknown, edition, roles, volume, part, one, few, \
    unclassed, corrected, printing, one_map, sheets, versions, forms, film, map, \
    text, serial, carriers, generic";
const SPELLINGS: &str = "numbers, editions, publishers";
const VALUES: &str = "title, main_title, title_start, title_opening, title_ending, title_numbers, \
    generic_title, statement, title_area, part, part_number, volume_in_title, \
    author, contributors, names, surnames, credits, corporate_author, bodies, \
    year, imprint_years, years, edition, edition_number, correction, publisher, \
    place, imprint, country, language, extent, extent_numbers, largest_number, \
    pages, many_pages, volumes, open_set, height, scale, series, series_numbers, \
    host, host_numbers, report_number, document_number, oclc, lccn, isbn, issn, \
    standard_number, publisher_number, publisher_numbers, current_oclc, \
    identifier, assigned_number, type, level, carrier, medium, class, text, \
    serial, monograph, not_film, not_map, uniform_title, uniform_numbers, \
    title_entry, other_title, distinct_title, preferred_title, short_title, \
    titles, all_titles, person, creator, series_number, series_opening, \
    serial_edition, number_in_title, title_beginning, document, numbering";
const KEYS: &str = "identifier, publisher's number, title, main title, title and year, \
    name and year, opening and year, ending and year, year and pages";
const COMPARISONS: &str = "carrier, medium, type, volume, title, word for word, more than a title, \
    uniform title, later title, sheets of a set, kind of title, \
    numbers in the title, part, year, extent, height, publisher, place, country, \
    language, names, responsibility, edition, series, number in the series, host, \
    document number, report number, identifiers, publisher's number, level, scale";
const WORK_KEYS: &str = "person and title, author and short title, body and title, title entry, \
    generic title, serial, edition, place in a series, number, number and year, \
    serial's number";

const PROFILE: &str = "normalization-rules/matching/default.yaml";

#[test]
fn its_names_stay_valid_in_a_profile_that_extends_the_default() {
    let removed = |names: &str| format!("{{{}: ~}}", names.replace(", ", ": ~, "));
    let profile = format!(
        "extends: default
values:
  ours: {{from: [{VALUES}], without: [{WORDS}], respell: [{SPELLINGS}]}}
dedup:
  keys: {}
  comparisons: {}
works:
  keys: {}",
        removed(KEYS),
        removed(COMPARISONS),
        removed(WORK_KEYS)
    );
    let site = Site::new();
    site.write(PROFILE, &profile);
    load(&site, "north", &[atlas("a", &[]), atlas("b", &[])]);
    assert_eq!(duplicates(&site), [""; 0]);

    // Removing a name that the default lacks is a mistake, so the run above found them all.
    site.write(PROFILE, profile.replace("height: ~", "heigth: ~"));
    site.bibpipe(&["run", "north"]).exits(2).says(r#"did you mean "height"?"#);
}

#[test]
fn the_next_run_parts_look_alikes_and_other_groups_keep_their_ids() {
    let site = Site::new();
    site.write(PROFILE, "extends: default\ndedup: {comparisons: {look-alikes: ~}}");
    let guide = |id, place| {
        atlas(id, &["100 1_$aOkafor, Ben.", &format!("245 10$aA guide to the birds of {place}")])
    };
    let records = [guide("a", "Fenby"), guide("b", "Saltcote"), atlas("x", &[]), atlas("y", &[])];
    load(&site, "north", &records);
    assert_eq!(duplicates(&site), ["a b", "x y"]);
    let id_of_the_atlas = |key| groups_by_id(&site, key).into_iter().find(|(_, all)| all == "x y");
    let before = ["dedup_id", "work_id"].map(id_of_the_atlas);

    std::fs::remove_file(site.path(PROFILE)).unwrap();
    site.run("north");
    assert_eq!([duplicates(&site), works(&site)], [["x y"]; 2]);
    assert_eq!(["dedup_id", "work_id"].map(id_of_the_atlas), before);
}
