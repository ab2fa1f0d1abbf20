//! What Save and Test connection say of mistakes, of warnings, and of two saves at once.

use super::*;

const NEW: [(&str, &str); 4] = [
    ("name", "maps"),
    ("harvest.method", "copy"),
    ("harvest.directory", "in/north"),
    ("normalization", "marc21"),
];

fn north(site: Site) -> Site {
    site.pipe("north", "");
    site.write("in/north/1.mrk", book("1", "River atlas", ""));
    site
}

/// Sends the forms at the same moment, each through its own client.
fn at_once(clients: &[Client], path: &str, forms: &[Vec<(&str, &str)>]) -> Vec<u16> {
    let start = std::sync::Barrier::new(forms.len());
    thread::scope(|scope| {
        let sent = forms.iter().zip(clients.iter().cycle()).map(|(form, client)| {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                client.post(path, form).status
            })
        });
        Vec::from_iter(sent).into_iter().map(|sent| sent.join().unwrap()).collect()
    })
}

fn one_of_several_saves_wins(site: &Site) {
    let servers = [Server::start(site), Server::start(site)];
    let clients = servers.each_ref().map(Server::visitor);
    let texts = ["One", "Two", "Three", "Four", "Five", "Six"];
    let version = clients[0].get("/pipes/north/edit").hidden("version");
    for (path, fields) in [("/pipes/north/edit", &[("version", &*version)][..]), ("/define", &NEW)]
    {
        let form = |text| [fields, &[("description", text), ("action", "save")]].concat();
        let statuses = at_once(&clients, path, &texts.map(form));
        let winner = statuses.iter().position(|status| *status == 303).unwrap();
        assert_eq!(statuses.iter().filter(|status| **status == 409).count(), 5, "{statuses:?}");
        let file = if path == "/define" { "pipes/maps.yaml" } else { "pipes/north.yaml" };
        assert!(read(site, file).contains(texts[winner]));
    }
}

#[test]
fn of_several_saves_at_once_one_wins_and_the_others_are_told() {
    one_of_several_saves_wins(&north(Site::new()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn of_several_saves_at_once_one_wins_on_postgres() {
    one_of_several_saves_wins(&north(Site::on_postgres()));
}

#[test]
fn a_double_click_on_save_succeeds_twice() {
    let site = north(Site::new());
    let server = Server::start(&site);
    let clients = [server.visitor()];
    let twice = |path: &str, fields: &[(&str, &str)]| {
        let form = [fields, &[("action", "save")]].concat();
        assert_eq!(at_once(&clients, path, &[form.clone(), form]), [303, 303]);
    };
    let login =
        [("harvest.method", "ftp"), ("harvest.server", "127.0.0.1"), ("harvest.password", "one")];
    twice("/define", &[&login[..], &[("name", "maps"), ("normalization", "marc21")]].concat());
    let version = || clients[0].get("/pipes/maps/edit").hidden("version");
    twice("/pipes/maps/edit", &[("version", &version()), ("harvest.password", "two")]);
    let yaml = read(&site, "pipes/maps.yaml") + "priority: high\n";
    twice("/pipes/maps/yaml", &[("version", &version()), ("yaml", &yaml)]);
    assert_eq!(read(&site, "pipes/maps.yaml"), yaml);
}

#[test]
fn every_mistake_is_marked_at_its_field_at_once() {
    let site = north(Site::new());
    let server = Server::start(&site);
    let client = server.visitor();
    for (action, status) in [("test", 422), ("save", 409)] {
        let fields = [
            ("name", "North"),
            ("source", "a b"),
            ("harvest.method", "copy"),
            ("harvest.directory", "in/nowhere"),
            ("normalization", "marc21"),
            ("enrichment", "lavish"),
            ("schedule", "now and then"),
            ("hold_when.deleted", "most"),
            ("action", action),
        ];
        let marked =
            ["name", "source", "harvest.directory", "enrichment", "schedule", "hold_when.deleted"];
        assert_eq!(client.post("/define", &fields).is(status).marked(), marked);
        let fields = [
            ("name", "maps"),
            ("harvest.method", "ftp"),
            ("harvest.username", "${UNSET_USER}"),
            ("harvest.password", "${UNSET_PASSWORD}"),
            ("harvest.files", "*.mrc\n[a"),
            ("harvest.retries", "many"),
            ("normalization", "marc21"),
            ("action", action),
        ];
        let marked = ["server", "username", "password", "files", "retries"];
        let page = client.post("/define", &fields).is(422).says("UNSET_USER is not set");
        assert_eq!(page.marked(), marked.map(|key| format!("harvest.{key}")));
    }
}

#[test]
fn a_setting_that_the_form_hides_is_no_obstacle() {
    let site = north(Site::new());
    let right = read(&site, "pipes/north.yaml");
    site.write("pipes/north.yaml", right.replace("settle", "set: books, settle"));
    let server = Server::start(&site);
    let client = server.visitor();
    let version = client.get("/pipes/north/edit").hidden("version");
    let save = |more: &[(&str, &str)]| {
        client.post(
            "/pipes/north/edit",
            &[&[("version", &*version), ("action", "save")], more].concat(),
        )
    };
    let page = save(&[]).is(422);
    assert_eq!(page.marked(), ["harvest.set"]);
    page.says(r#"<div class="field"><label for="harvest.set""#);
    save(&[("harvest.method", "copy"), ("harvest.set", "books")]).is(303);
    assert_eq!(read(&site, "pipes/north.yaml"), right);
}

#[test]
fn save_warns_first_and_then_goes_ahead() {
    let site = north(Site::new());
    site.run("north");
    site.write("pipes/maps.yaml", "extends: north\nsource: maps\nharvest: {move_to: done}");
    site.write("pipes/again.yaml", "extends: north\nsource: north");
    let server = Server::start(&site);
    let client = server.visitor();
    let save = |more: &[(&str, &str)]| {
        let version = client.get("/pipes/north/edit").hidden("version");
        client.post(
            "/pipes/north/edit",
            &[&[("version", &*version), ("action", "save")], more].concat(),
        )
    };
    // The pipe that shares the source inherits this change, so they still agree.
    save(&[("enrichment", "standard")]).is(303);
    for (change, warning, marked) in [
        (("source", "east"), "records of source north will stay", Some("source")),
        (("harvest.delete_after_copy", "true"), "pipe maps extends this one", None),
        (("harvest.directory", "in/later"), "does not exist", Some("harvest.directory")),
        (("harvest.directory", "${UNSET}"), "UNSET is not set", Some("harvest.directory")),
    ] {
        let before = read(&site, "pipes/north.yaml");
        let page = save(&[change, ("warned", "0")]).is(409).says(warning).says("Save anyway");
        assert_eq!(page.marked(), Vec::from_iter(marked));
        assert_eq!(read(&site, "pipes/north.yaml"), before);
        save(&[change, ("warned", &page.hidden("warned"))]).is(303);
        assert!(read(&site, "pipes/north.yaml").contains(change.1));
    }
    save(&[("description", "No warning is repeated")]).is(303);
}

#[test]
fn editing_keeps_braces_comments_on_items_and_markers() {
    let site = north(Site::new());
    let yaml = "---\nharvest: {method: copy, directory: in/north} # daily\nnormalization: marc21\n\
                authorities:\n  - lc # names\n  - mesh # subjects\n---\n";
    site.write("pipes/north.yaml", yaml);
    for source in ["lc", "mesh", "local"] {
        let pipe = "harvest: {method: copy, directory: in}\nnormalization: marc21_authority";
        site.write(&format!("pipes/{source}.yaml"), pipe);
    }
    let server = Server::start(&site);
    let client = server.visitor();
    let fields = [
        ("version", &*client.get("/pipes/north/edit").hidden("version")),
        ("harvest.directory", "in"),
        ("harvest.files", "*.mrk"),
        ("authorities", "local\r\nlc\r\nmesh"),
        ("priority", "high"),
        ("action", "save"),
    ];
    client.post("/pipes/north/edit", &fields).is(303);
    let expected = yaml
        .replace("in/north}", "in, files: \"*.mrk\"}")
        .replace("  - lc", "  - local\n  - lc")
        .replace("subjects\n", "subjects\npriority: high\n");
    assert_eq!(read(&site, "pipes/north.yaml"), expected);
}

#[test]
fn a_misnamed_file_has_a_page_that_says_what_to_do() {
    let site = Site::new();
    site.pipe("my-pipe", "");
    let server = Server::start(&site);
    let client = server.visitor();
    let link = client::captured("href=\"(/pipes/my[^\"]*)", &client.get("/").body).unwrap();
    client.get(&link).is(200).says("rename the file to my_pipe.yaml");
    client.get("/pipes/no-pipe").is(404);
}
