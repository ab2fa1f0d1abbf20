//! The update rules of ReCAP's shared collection, through the example pipes.
//!
//! Each rule is tried through both folders, in MARCXML and SCSBXML: on records written here, and on
//! ReCAP's own samples.

use std::io::Write;

use regex::{Captures, Regex};

use super::*;
use crate::support::shared;

/// Two bibs that are bound together, and so share one item.
struct Sample {
    xml: String,
    bibs: [&'static str; 2],
    holdings: &'static str,
    item: &'static str,
    barcode: &'static str,
}

fn field(tag: &str, subfields: &[(char, &str)]) -> String {
    let subfields = subfields
        .iter()
        .map(|(code, value)| format!(r#"<subfield code="{code}">{value}</subfield>"#));
    format!(
        r#"<datafield tag="{tag}" ind1="0" ind2="0">{}</datafield>"#,
        String::from_iter(subfields)
    )
}

fn written_here() -> [Sample; 2] {
    let (bibs, holdings, item, barcode) = (["b100", "b101"], "h200", "i300", "30000000000017");
    let bib = |id: &str| {
        let start = format!(
            r#"<leader>00000cam a2200000 a 4500</leader><controlfield tag="001">{id}</controlfield>"#
        );
        start + &field("245", &[('a', "Tide tables")])
    };
    let marcxml = bibs.map(|id| {
        let location = field("852", &[('0', holdings), ('h', "VK600")]);
        let copy = field("876", &[('0', holdings), ('a', item), ('p', barcode), ('x', "Shared")]);
        format!("<record>{}{location}{copy}</record>", bib(id))
    });
    let content = |fields: String| {
        format!("<content><collection><record>{fields}</record></collection></content>")
    };
    let scsbxml = bibs.map(|id| {
        let copy = field("876", &[('a', item), ('p', barcode)]) + &field("900", &[('a', "Shared")]);
        format!(
            "<bibRecord><bib><owningInstitutionBibId>{id}</owningInstitutionBibId>{}</bib>\
             <holdings><holding><owningInstitutionHoldingsId>{holdings}</owningInstitutionHoldingsId>\
             {}<items>{}</items></holding></holdings></bibRecord>",
            content(bib(id)),
            content(field("852", &[('h', "VK600")])),
            content(copy)
        )
    });
    [
        format!("<collection>{}</collection>", marcxml.concat()),
        format!("<bibRecords>{}</bibRecords>", scsbxml.concat()),
    ]
    .map(|xml| Sample { xml, bibs, holdings, item, barcode })
}

fn recap(name: &str) -> String {
    fs::read_to_string(shared(&format!("reference/peer-systems/samples/scsb/{name}.xml"))).unwrap()
}

fn from_recap() -> [Sample; 2] {
    [
        Sample {
            xml: recap("marcxml-bound-with"),
            bibs: ["6208904", "3239725"],
            holdings: "6224132",
            item: "5847716",
            barcode: "32101075852200",
        },
        Sample {
            xml: recap("scsbxml-bound-with"),
            bibs: ["12040230", "12040231"],
            holdings: "15064227",
            item: "8967952",
            barcode: "CU24049476",
        },
    ]
}

impl Sample {
    /// The first bib alone.
    fn single(&self) -> String {
        let name = if self.xml.contains("<bibRecord>") { "bibRecord" } else { "record" };
        let records = Regex::new(&format!("(?s)<{name}[ >].*?</{name}>")).unwrap();
        self.xml.replace(records.find_iter(&self.xml).nth(1).unwrap().as_str(), "")
    }
}

fn swap(xml: &str, old: &str, new: &str) -> String {
    has(xml, &format!(">{old}<"));
    xml.replace(&format!(">{old}<"), &format!(">{new}<"))
}

/// Gives each field with this tag a subfield, in place of any that it has with that code.
fn with(xml: &str, tag: &str, code: char, value: &str) -> String {
    let fields = Regex::new(&format!(r#"(?s)(tag="{tag}".*?)</datafield>"#)).unwrap();
    let old = Regex::new(&format!(r#"<subfield code="{code}"\s*(/>|>[^<]*</subfield>)"#)).unwrap();
    let new = |found: &Captures| {
        let rest = old.replace_all(&found[1], "");
        format!(r#"{rest}<subfield code="{code}">{value}</subfield></datafield>"#)
    };
    fields.replace_all(xml, new).into_owned()
}

/// A new title, call number, use restriction, copy number and sharing status.
fn revised(xml: &str) -> String {
    let changes = [
        ("245", 'a', "Revised"),
        ("852", 'h', "ZZ9"),
        ("876", 'h', "Supervised Use"),
        ("876", 't', "7"),
    ];
    changes
        .iter()
        .fold(swap(xml, "Shared", "Open"), |xml, (tag, code, value)| with(&xml, tag, *code, value))
}

struct Case<'a> {
    sample: &'a Sample,
    folder: &'static str,
    site: Site,
}

impl Case<'_> {
    fn store(&self, xml: &str) {
        self.site.write("drop/accession/new.xml", xml);
        assert_eq!(self.site.run("partner_accession")["failed"], 0);
    }

    /// Gives the partner's report without its header. One folder gets the file packed.
    fn send(&self, xml: &str) -> String {
        let folder = self.site.path(&format!("drop/{}", self.folder));
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        let name = if self.folder == "protection" { "scsb.xml" } else { "scsb.xml.gz" };
        let file = fs::File::create(folder.join(name)).unwrap();
        let mut file: Box<dyn Write> = match name.ends_with("gz") {
            true => Box::new(flate2::write::GzEncoder::new(file, Default::default())),
            false => Box::new(file),
        };
        file.write_all(xml.as_bytes()).unwrap();
        drop(file);
        let run = self.site.line(&format!("run partner_{} --json", self.folder)).exits(0).json();
        told(&run["counts"]);
        assert!(folder.join("done").join(name).exists() && !folder.join(name).exists());
        let report = folder.join(format!("reports/{name}.run{}.csv", run["run"]));
        fs::read_to_string(report).unwrap().split_once('\n').unwrap().1.to_owned()
    }

    #[track_caller]
    fn changes_nothing(&self, xml: &str, outcome: &str, reason: &str) {
        let before = marc(&self.site);
        let report = self.send(xml);
        has(&report, &format!(",{outcome},"));
        has(&report, reason);
        assert_eq!(report.lines().count(), 1, "{report}");
        assert_eq!(marc(&self.site), before);
    }

    #[track_caller]
    fn holds(&self, values: &[&str]) {
        let marc = marc(&self.site);
        values.iter().for_each(|value| has(&marc, value));
    }

    fn status_after_update(&self) -> &'static str {
        if self.folder == "protection" { "$xShared" } else { "$xOpen" }
    }
}

/// Makes two tests of each rule.
macro_rules! rules {
    ($($name:ident: $rule:expr,)*) => {$(
        mod $name {
            use super::*;

            fn check(samples: [Sample; 2]) {
                for sample in &samples {
                    for folder in ["protection", "no_protection"] {
                        let case = Case { sample, folder, site: Site::new() };
                        use_examples(&case.site);
                        let rule: fn(&Case, String) = $rule;
                        rule(&case, sample.single());
                    }
                }
            }

            #[test]
            fn on_our_records() {
                check(written_here());
            }

            #[test]
            #[ignore = "needs the shared SCSB samples"]
            fn on_recaps_samples() {
                check(from_recap());
            }
        }
    )*};
}

rules! {
    an_item_on_the_shelf_is_updated: |case, single| {
        case.store(&single);
        let report = case.send(&revised(&single));
        has(&report, &format!("{},success,updated,", case.sample.barcode));
        has(&report, if case.folder == "protection" { "$x stays" } else { "$x changes from" });
        case.holds(&["$aRevised", "$hZZ9", "$hSupervised Use", "$t7", case.status_after_update()]);
    },
    a_status_that_is_not_known_yet_is_filled_but_not_with_nonsense: |case, single| {
        case.store(&swap(&single, "Shared", "NA"));
        case.send(&swap(&single, "Shared", "Perhaps"));
        case.holds(&["$xNA"]);
        case.send(&revised(&single));
        case.holds(&["$xOpen"]);
    },
    an_item_that_is_out_keeps_its_terms: |case, single| {
        let out = with(&single, "876", 'j', "Charged");
        case.store(&out);
        has(&case.send(&revised(&out)), ",rejection,updated,");
        case.holds(&["$aRevised", "$hZZ9", "$t7", "$xShared"]);
        assert!(!marc(&case.site).contains("Supervised"));
    },
    an_unknown_barcode_creates_nothing: |case, single| {
        let unknown = swap(&revised(&single), case.sample.barcode, "39999");
        case.changes_nothing(&unknown, "39999,exception", "the item is not in the catalog");
        case.store(&single);
        case.changes_nothing(&swap(&single, case.sample.barcode, "38888"), "exception", "not in the catalog");
    },
    a_deaccessioned_item_is_not_updated: |case, single| {
        case.store(&with(&single, "876", 'j', "Deaccessioned"));
        case.changes_nothing(&revised(&single), "exception", "the item is withdrawn");
    },
    ids_that_differ_fail: |case, single| {
        case.store(&single);
        for id in [case.sample.bibs[0], case.sample.holdings, case.sample.item] {
            let reason = format!("differs: sent 77, stored {id}");
            case.changes_nothing(&swap(&revised(&single), id, "77"), "failure", &reason);
        }
    },
    a_missing_value_fails: |case, single| {
        case.store(&single);
        for (xml, value) in [
            (swap(&single, case.sample.barcode, ""), "876 $p"),
            (swap(&single, case.sample.item, ""), "876 $a"),
            (single.replace(r#"tag="245""#, r#"tag="246""#), "245"),
        ] {
            case.changes_nothing(&xml, "failure", &format!("missing a required value: {value}"));
        }
    },
    a_bound_with_is_updated_only_together: |case, single| {
        case.store(&case.sample.xml);
        let reason = format!("sent as a single volume: it is also under {}", case.sample.bibs[1]);
        case.changes_nothing(&revised(&single), "failure", &reason);
        assert_eq!(case.send(&revised(&case.sample.xml)).matches(",success,updated,").count(), 2);
        assert_eq!(marc(&case.site).matches(case.status_after_update()).count(), 2);
    },
    a_bib_can_be_bound_with_a_stored_one: |case, single| {
        case.store(&single);
        has(&case.send(&revised(&case.sample.xml)), "under 2 bibs, 1 before");
        assert_eq!(marc(&case.site).matches(case.status_after_update()).count(), 2);
    },
    a_placeholder_is_replaced: |case, single| {
        let Sample { bibs, item, .. } = case.sample;
        case.store(&swap(&swap(&single, bibs[0], "d5"), item, "d6"));
        has(&case.send(&revised(&single)), ",success,added,\"replaces placeholder d5");
        assert_eq!(ids(&case.site), [format!("partner.{}", bibs[0])]);
        case.holds(&["$aRevised", case.status_after_update()]);
        case.site.line("check").exits(0);
    },
}

#[test]
fn the_folders_are_taken_in_scsbs_order() {
    let site = Site::new();
    use_examples(&site);
    let folders = ["accession", "protection", "no_protection"];
    for file in fs::read_dir(site.path("pipes")).unwrap().map(Result::unwrap) {
        if !file.file_name().to_string_lossy().starts_with("partner_") {
            fs::remove_file(file.path()).unwrap();
        }
    }
    let [sample, _] = written_here();
    for folder in folders {
        site.write(&format!("drop/{folder}/a.xml"), with(&sample.single(), "245", 'a', folder));
    }
    let runs = site.line("run --all --json").exits(0).json_lines();
    let pipes = Vec::from_iter(runs.iter().map(|run| run["pipe"].as_str().unwrap()));
    assert_eq!(pipes, folders.map(|folder| format!("partner_{folder}")));
    has(&marc(&site), "$ano_protection");
}

#[test]
fn only_the_no_protection_folder_is_capped_at_4000_records() {
    let site = Site::new();
    use_examples(&site);
    let bib = format!(
        "<record><leader>00000cam a2200000 a 4500</leader>{}</record>",
        field("245", &[('a', "A")])
    );
    for folder in ["protection", "no_protection"] {
        site.write(
            &format!("drop/{folder}/big.xml"),
            format!("<collection>{}</collection>", bib.repeat(4001)),
        );
        let refusal = site.line(&format!("run partner_{folder}")).stderr;
        assert_eq!(
            refusal.contains("more than 4000 records"),
            folder == "no_protection",
            "{refusal}"
        );
    }
}

#[test]
#[ignore = "needs the shared SCSB samples"]
fn recaps_other_samples_are_accessioned_and_then_updated() {
    let [sample, _] = written_here();
    for (name, items) in [
        ("marcxml-single", 1),
        ("scsbxml-5-records", 5),
        ("scsbxml-empty-holdings-id", 1),
        ("scsbxml-multi-holdings", 4),
        ("scsbxml-no-namespace", 6),
    ] {
        let case = Case { sample: &sample, folder: "no_protection", site: Site::new() };
        use_examples(&case.site);
        case.store(&recap(name));
        let report = case.send(&swap(&recap(name), "Shared", "Open"));
        assert_eq!(report.matches(",success,updated,").count(), items, "{name}: {report}");
        case.changes_nothing(&recap("scsbxml-no-barcode"), "failure", "876 $p");
    }
}
