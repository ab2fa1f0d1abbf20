//! Words and numbers are found however they are written.

use super::{case, catalog, finds_exactly};

#[test]
fn an_ampersand_is_and() {
    finds_exactly(
        &case("ampersand"),
        &[
            ("otter and heron", "1"),
            ("pike & perch", "2"),
            ("\"pike & perch\"", "2"),
            ("\"otter heron\"", "1"),
        ],
    );
}

#[test]
fn an_umlaut_is_its_two_letters() {
    finds_exactly(&case("umlaut"), &[("muehlen", "1"), ("muhlen", "1"), ("österreichs", "2")]);
}

#[test]
fn traditional_and_simplified_characters_are_one() {
    finds_exactly(
        &case("han-variants"),
        &[("水运历史", "1 2"), ("水運歷史", "1 2"), ("歴史", "1 2")],
    );
}

#[test]
fn a_plural_finds_its_singular() {
    finds_exactly(&case("plural"), &[("windmills", "1"), ("\"windmills\"", "")]);
}

#[test]
fn a_call_number_is_found_in_any_spacing_and_by_its_class() {
    finds_exactly(
        &catalog(&["=050  00$aTC555$b.R44 2001\n=245  00$aWeirs"]),
        &[
            ("TC555 .R44 2001", "1"),
            ("tc 555 r44 2001", "1"),
            ("TC555.R442001", "1"),
            ("callnumber:TC555", "1"),
            ("callnumber:TC 555 .R44", "1"),
            ("callnumber:TC55", ""),
            ("callnumber:TC5.55", ""),
        ],
    );
}

#[test]
fn hyphens_keyboards_and_endings_make_no_difference() {
    let site = catalog(&[
        "=245  00$aE-mail for poets\n=520  \\\\$aOn the post-war Brücke.",
        "=245  00$aEmail in a pot",
        "=245  00$aتاريخ كتاب",
        "=245  00$aتاریخ کتاب فارسی",
        "=245  00$a圖書館學",
        "=100  1\\$aBrooks, Ann.\n=245  10$aSalt\n=650  \\0$aLibraries.\n=655  \\7$aBookplates$2rbprov",
        "=010  \\\\$a   76012345 \n=022  \\\\$a0317-8471\n=024  2\\$a979-0-2600-0043-8\n=088  \\\\$aNASA-TM-4123\n=245  00$aNumbers",
    ]);
    finds_exactly(
        &site,
        &[
            ("email", "1 2"),
            ("e-mail", "1 2"),
            ("postwar bruecke", "1"),
            ("poet", "1"),
            ("تاريخ كتاب", "3 4"),
            ("تاریخ کتاب", "3 4"),
            ("図書館学", "5"),
            ("图书馆", "5"),
            ("subject:library", "6"),
            ("genre:bookplate", "6"),
            ("subject:bookplates", ""),
            ("brook", ""),
            ("76-12345", "7"),
            ("ISSN 03178471", "7"),
            ("9790260000438", "7"),
            ("979-0-260000-43-8", "7"),
            ("nasatm4123", "7"),
        ],
    );
}
