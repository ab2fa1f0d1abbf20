//! The rule sets `ead`, `lido` and `datacite`: what merges, and real files of each.

use std::fs;

use crate::support::{Site, shared};

fn merged_titles(site: &Site) -> usize {
    site.line("export --merged").exits(0).json_lines().len()
}

#[test]
fn museum_objects_merge_only_by_their_published_address() {
    let object = |id: &str, number: u32| {
        format!(
            "<lido><lidoRecID>{id}</lidoRecID>\
             <objectPublishedID>https://museum.example/{number}</objectPublishedID>\
             <descriptiveMetadata><objectIdentificationWrap><titleWrap><titleSet>\
             <appellationValue>View of the old boathouse at evening</appellationValue>\
             </titleSet></titleWrap></objectIdentificationWrap><eventWrap><eventSet><event>\
             <eventType><term>Production</term></eventType>\
             <eventActor><displayActorInRole>Reed, Alma</displayActorInRole></eventActor>\
             <eventDate><displayDate>1921</displayDate></eventDate></event></eventSet></eventWrap>\
             </descriptiveMetadata><administrativeMetadata><recordWrap><recordInfoSet>\
             <recordInfoLink>https://museum.example/</recordInfoLink>\
             </recordInfoSet></recordWrap></administrativeMetadata></lido>"
        )
    };
    let site = Site::new();
    site.pipe_with_set("museum", "lido", "");
    site.write(
        "in/museum/1.xml",
        format!("<lidoWrap>{}{}</lidoWrap>", object("a", 1), object("b", 2)),
    );
    site.run("museum");
    assert_eq!(merged_titles(&site), 2);
    site.write("in/museum/2.xml", object("c", 2));
    site.run("museum");
    assert_eq!((site.export().len(), merged_titles(&site)), (3, 2));
}

#[test]
fn datasets_merge_only_with_the_same_doi() {
    let dataset = |doi: &str| {
        format!(
            "<resource><identifier identifierType=\"DOI\">{doi}</identifier><creators><creator>\
             <creatorName>Reed, Alma</creatorName></creator></creators>\
             <titles><title>Core samples from four estuaries</title></titles>\
             <publisher>Heron</publisher><publicationYear>2019</publicationYear>\
             <resourceType resourceTypeGeneral=\"Dataset\"/></resource>"
        )
    };
    let site = Site::new();
    site.pipe_with_set("one", "datacite", "");
    site.pipe_with_set("two", "datacite", "");
    site.write("in/one/1.xml", dataset("10.5555/silt.1") + &dataset("10.5555/silt.2"));
    site.write("in/two/1.xml", dataset("10.5555/SILT.2"));
    site.line("run --all").exits(0);
    assert_eq!((site.export().len(), merged_titles(&site)), (3, 2));
}

#[test]
#[ignore = "needs the reference data"]
fn real_files_load_with_their_set_alone_and_stay_apart() {
    let site = Site::new();
    let sources = fs::read_to_string(shared("data/SOURCES.tsv")).unwrap();
    let mut total = 0;
    for set in ["ead", "lido", "datacite"] {
        site.pipe_with_set(set, set, "");
        let rows = sources.lines().filter(|row| row.starts_with(&format!("more-formats/{set}/")));
        for (number, row) in rows.enumerate() {
            let cells = Vec::from_iter(row.split('\t'));
            let components = cells[6].split_once(" component").map_or("0", |(count, _)| count);
            let records = cells[4].parse::<usize>().unwrap() + components.parse::<usize>().unwrap();
            let file = fs::read(shared(&format!("data/{}", cells[0]))).unwrap();
            site.write(&format!("in/{set}/{number}"), file);
            let counts = site.run(set);
            assert_eq!([&counts["read"], &counts["added"]], [records; 2], "{}", cells[0]);
            total += records;
        }
    }
    assert_eq!((total, merged_titles(&site)), (2_055, 2_055));
}
