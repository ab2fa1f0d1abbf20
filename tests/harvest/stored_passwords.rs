//! Passwords that are typed in the console: where they are kept, and who may use them.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use super::{
    Pipe, SECRET, files_below, many, reveals_secret,
    servers::ftp::{Act, Ftp},
};
use crate::console::{Page, Server, set_users};

/// Two servers that take the same password, and `north`'s settings for the first.
fn site() -> (Pipe, Ftp, Ftp) {
    let pipe = Pipe::new("method: copy\ndirectory: ftp");
    pipe.deliver("ftp/a.mrc", 4, many("a", 2));
    let [own, other] = [(); 2].map(|()| Ftp::start(pipe.path("ftp"), |_, _| Act::AsUsual));
    (pipe, own, other)
}

fn address(ftp: &Ftp) -> String {
    format!("127.0.0.1:{}", ftp.port)
}

fn yaml(ftp: &Ftp, owner: &str, password: &str) -> String {
    format!(
        "owner: {owner}\nharvest:\n  method: ftp\n  server: {}\n  username: ann\n  \
         password: {password}\nnormalization: marc21\n",
        address(ftp)
    )
}

fn with_secret(pipe: &Pipe) -> Vec<PathBuf> {
    let files = files_below(&pipe.path("")).into_iter();
    files.filter(|file| fs::read(file).is_ok_and(|bytes| reveals_secret(&bytes))).collect()
}

#[track_caller]
fn hidden(page: Page) -> Page {
    assert!(!reveals_secret(page.body.as_bytes()), "{}", page.body);
    page
}

#[test]
fn a_typed_password_is_kept_in_one_private_file_and_never_shown() {
    let (pipe, ftp, _) = site();
    let server = Server::start(&pipe);
    let (client, address) = (server.visitor(), address(&ftp));
    let form = |path: &str, more: &[(&str, &str)]| {
        let fields = [
            ("name", "north"),
            ("harvest.method", "ftp"),
            ("harvest.server", &address),
            ("harvest.username", "ann"),
            ("normalization", "marc21"),
        ];
        hidden(client.post(path, &[&fields, more].concat()))
    };
    let tested = form("/define", &[("harvest.password", SECRET)]).is(200);
    let stored = tested.hidden("harvest.password.stored");
    let untouched = [("harvest.password", ""), ("harvest.password.stored", &stored)];
    form("/define", &[&untouched[..], &[("action", "save")]].concat()).is(303);

    let [file] = &with_secret(&pipe)[..] else { panic!("{:?}", with_secret(&pipe)) };
    assert!(file.starts_with(pipe.path("var/secrets")));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_to_string(pipe.path("var/secrets/.gitignore")).unwrap(), "*\n");
    hidden(client.get("/pipes/north/yaml")).says(&stored);
    let edit = |more: &[(&str, &str)]| {
        let version = hidden(client.get("/pipes/north/edit")).hidden("version");
        form("/pipes/north/edit", &[&[("version", &*version), ("action", "save")], more].concat())
    };
    edit(&[("harvest.password", ""), ("description", "Changed")]).is(303);
    assert_eq!(pipe.run("north")["added"], 2);

    pipe.set("method: copy\ndirectory: var/secrets/../secrets", "");
    pipe.call(&["run", "p"]).exits(1).says("holds passwords");

    edit(&[("harvest.password", "a${b} $${c")]).is(303);
    assert!(with_secret(&pipe).is_empty());
    pipe.call(&["run", "north"]).exits(1);
    assert_eq!(ftp.log.count("PASS a${b} $${c"), 1);
    edit(&[("harvest.password", ""), ("harvest.password.remove", "on")]).is(303);
    assert_eq!(files_below(&pipe.path("var/secrets")), [pipe.path("var/secrets/.gitignore")]);
}

#[test]
fn a_password_goes_to_no_other_server_until_it_is_typed_again() {
    let (pipe, own, other) = site();
    pipe.write("pipes/north.yaml", yaml(&own, "north", SECRET));
    let server = Server::start(&pipe);
    let client = server.visitor();
    // First while the file has it in clear, and then once it is stored.
    for _ in 0..2 {
        let version = hidden(client.get("/pipes/north/edit")).hidden("version");
        let page = hidden(client.get("/pipes/north/yaml"));
        let shown = page.body.split("password: ").nth(1).unwrap().lines().next().unwrap();
        for action in ["test", "save"] {
            let send = |path: &str, more: &[(&str, &str)]| {
                let fields = [&[("version", &*version), ("action", action)], more].concat();
                hidden(client.post(path, &fields)).is(422).says("has changed since the password")
            };
            for change in [("harvest.server", &*address(&other)), ("harvest.tls", "none")] {
                let page = send("/pipes/north/edit", &[change, ("harvest.password", "")]);
                assert_eq!(page.marked(), ["harvest.password"]);
            }
            send("/pipes/north/yaml", &[("yaml", &yaml(&other, "north", shown))]);
        }
        let unchanged = yaml(&own, "north", shown);
        let fields = [("version", &*version), ("yaml", &unchanged), ("action", "save")];
        client.post("/pipes/north/yaml", &fields).is(303);
        assert!(!with_secret(&pipe).contains(&pipe.path("pipes/north.yaml")));
    }
    let child =
        format!("extends: north\nsource: child\nharvest: {{server: '{}'}}", address(&other));
    pipe.write("pipes/child.yaml", child);
    pipe.call(&["validate", "child"]).exits(0).says("`server` has changed");
    assert_ne!(pipe.call(&["run", "child"]).says("type it again").code, Some(0));
    assert_eq!(other.log.count("PASS"), 0);

    pipe.write("pipes/child.yaml", "extends: north\nsource: child");
    assert_eq!(pipe.run("child")["added"], 2);
    let version = client.get("/pipes/north/yaml").hidden("version");
    let retyped = yaml(&other, "north", SECRET);
    let page = client.post("/pipes/north/yaml", &[("version", &version), ("yaml", &retyped)]);
    hidden(page).is(200).says("The connection works");
}

#[test]
fn another_owner_can_t_use_a_stored_password() {
    let (pipe, ftp, _) = site();
    let administrator = |owner| format!("role: administrator, owner: {owner}");
    set_users(&pipe, &[("nora", &administrator("north")), ("sam", &administrator("south"))]);
    for owner in ["north", "south"] {
        pipe.write(&format!("pipes/{owner}.yaml"), yaml(&ftp, owner, "old"));
    }
    let server = Server::start(&pipe);
    let send = |user, owner, yaml: &str, action| {
        let (client, path) = (server.signed_in(user), format!("/pipes/{owner}/yaml"));
        let version = client.get(&path).hidden("version");
        hidden(client.post(&path, &[("version", &version), ("yaml", yaml), ("action", action)]))
    };
    send("nora", "north", &yaml(&ftp, "north", SECRET), "save").is(303);
    let north = fs::read_to_string(pipe.path("pipes/north.yaml")).unwrap();
    let borrowed = north.replace("north", "south");
    for action in ["test", "save"] {
        send("sam", "south", &borrowed, action).is(422).says("<code>owner</code> has changed");
        send("sam", "south", &north, action).is(403);
    }
    pipe.write("pipes/south.yaml", borrowed);
    assert_ne!(pipe.call(&["run", "south"]).says("another server or owner").code, Some(0));
    // Nor is it filled in where a message would show it.
    pipe.write("pipes/north.yaml", north.replace("password:", "directory:"));
    assert_ne!(pipe.call(&["run", "north"]).code, Some(0));
    assert_eq!(ftp.log.count("PASS"), 0);
}

#[test]
fn a_typo_beside_a_password_does_not_show_it() {
    let pipe = Pipe::new("");
    for harvest in [
        "{method: ftp, server: a.example, password:Hunter2}",
        "{password:Hunter2, method: ftp}",
        "{method: ftp, server: a.example password:Hunter2}",
        "{method: ftp, pasword:Hunter2}",
        "{password=Hunter2}",
        "\n  method: ftp\n  password:Hunter2",
        "\n  method: ftp\n  password:Hunter2\n  server: a.example",
        "\n  method: ftp\n    Password:Hunter2",
        "\n  method: copy\n  directory: in\n   password:Hunter2",
        "\n  password:Hunter2\n  method: ftp",
    ] {
        pipe.write("pipes/p.yaml", format!("normalization: marc21\nharvest: {harvest}\n"));
        let output = pipe.call(&["validate"]).exits(2).says("pipes/p.yaml:");
        let said = output.stderr + &pipe.call(&["status", "--json"]).stdout;
        assert!(!said.contains("Hunter2"), "{said}");
    }
}

#[test]
fn a_word_like_a_password_is_text_in_other_places() {
    let pipe = Pipe::new("");
    let harvest = "{method: oai, server: 'https://a.example/oai', metadata_format: marcxml, set: secret:files}";
    let text = format!("description: Has token:abc\nnormalization: marc21\nharvest: {harvest}\n");
    pipe.write("pipes/p.yaml", text);
    pipe.call(&["validate"]).exits(0);
}
