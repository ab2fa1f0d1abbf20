//! Sessions outlast the service, and stay ended.

use std::{net::TcpListener, process::Command};

use super::{
    browser::{Browser, ENTER},
    client::Process,
    *,
};

const ANN: &[(&str, &str)] = &[("ann", "role: administrator")];
const NEW_PIPE: [(&str, &str); 5] = [
    ("name", "north"),
    ("harvest.method", "copy"),
    ("harvest.directory", "."),
    ("normalization", "marc21"),
    ("action", "save"),
];

#[test]
fn sessions_and_open_forms_outlast_a_restart_and_serve_every_machine() {
    outlast_and_serve(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn sessions_and_open_forms_outlast_a_restart_on_postgres() {
    outlast_and_serve(Site::on_postgres());
}

fn outlast_and_serve(site: Site) {
    set_users(&site, ANN);
    let (signed_in, at_sign_in) = {
        let killed = Server::start(&site);
        (killed.signed_in("ann").state(), killed.visitor().state())
    };
    let (one, other) = (Server::start(&site), Server::start(&site));
    one.client(&signed_in).post("/define", &NEW_PIPE).is(303);
    other.client(&signed_in).get("/pipes/north").is(200);
    // Its user may have signed in at another page since.
    for headers in [Vec::new(), signed_in.0.clone()] {
        let client = other.client(&(headers, at_sign_in.1.clone()));
        client.post("/sign-in", &[("name", "ann"), ("password", PASSWORD)]).is(303);
    }
    one.client(&signed_in).post("/sign-out", &[]).is(303);
    other.client(&signed_in).get("/").is(303);
}

#[test]
fn without_users_an_open_form_outlasts_a_restart() {
    let site = Site::new();
    site.write("bibpipe.yaml", "");
    let before = Server::start(&site).visitor().state();
    Server::start(&site).client(&before).post("/define", &NEW_PIPE).is(303);
}

#[test]
fn an_ended_session_stays_ended_when_its_user_or_password_is_put_back() {
    let site = Site::new();
    set_users(&site, &[ANN[0], ("bob", "")]);
    let settings = read(&site, "bibpipe.yaml");
    let changes = [settings.replace("ann:", "eve:"), settings.replacen("t=1", "t=2", 1)];
    for changed in &changes {
        let server = Server::start(&site);
        let (ann, bob) = (server.signed_in("ann"), server.signed_in("bob"));
        replace_settings(&site, changed);
        // Ann sends nothing meanwhile.
        bob.get("/").is(200);
        replace_settings(&site, &settings);
        ann.get("/").is(303);
        bob.get("/").is(200);
        let ann = ann.state();
        Server::start(&site).client(&ann).get("/").is(303);
    }
}

#[test]
fn a_backup_holds_no_session_and_the_catalog_no_cookie() {
    let site = Site::new();
    set_users(&site, ANN);
    let ann = Server::start(&site).signed_in("ann").state();
    let cookie = ann.0[0].1.split_once('=').unwrap().1;
    for file in ["var/catalog.sqlite", "var/catalog.sqlite-wal"] {
        let bytes = fs::read(site.path(file)).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(cookie));
    }
    site.line("backup copy.sqlite").exits(0);
    Server::start(&site).client(&ann).get("/").is(200);
    replace_settings(&site, &(read(&site, "bibpipe.yaml") + "database: copy.sqlite"));
    Server::start(&site).client(&ann).get("/").is(303);
}

#[test]
#[ignore = "needs nginx, OpenSSL, Chromium and its driver"]
fn signing_in_and_forms_work_behind_a_tls_proxy_and_across_a_restart() {
    let site = Site::new();
    site.pipe("north", "");
    set_users(&site, ANN);
    let server = Server::start(&site);
    let address = server.url.replace("http://", "");
    let (url, _nginx) = start_nginx(&site, &address);
    let browser = Browser::start(&site);

    browser.open(&format!("{url}/define"));
    browser.type_into("Name", "ann");
    drop(server);
    let server = Server::start_at(&site, &address);
    browser.type_into("Password", &format!("{PASSWORD}{ENTER}"));
    browser.sees("Define a pipe");
    let cookie = browser.cookie("bibpipe_session");
    assert_eq!([&cookie["secure"], &cookie["httpOnly"]], [true, true]);

    browser.type_into("Name", "south");
    browser.type_into("Directory", "in/north");
    drop(server);
    let _server = Server::start_at(&site, &address);
    browser.click("Save");
    browser.sees("The pipe is saved");
    assert!(read(&site, "pipes/south.yaml").contains("directory: in/north"));
    browser.click("Audit log");
    browser.sees("Defined the pipe south");
    browser.click("Sign out");
    browser.sees("Password");

    // With no users, the proxy's callers must not count as this machine.
    replace_settings(&site, "");
    browser.open(&url);
    browser.sees("This answers only at localhost");
}

/// With the `location` block of the manual. Gives its URL.
fn start_nginx(site: &Site, service: &str) -> (String, Process) {
    let key = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem \
               -out cert.pem -subj /CN=console";
    let made = Command::new("openssl").args(key.split(' ')).current_dir(site.path("")).output();
    assert!(made.unwrap().status.success());
    let manual = include_str!("../../docs/service.md").split("```nginx").nth(1).unwrap();
    let location = manual.split("```").next().unwrap().replace("127.0.0.1:8080", service);
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    let settings = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ access_log off; {folders} server {{
             listen {address} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; {location}
         }} }}"
    );
    site.write("nginx.conf", settings);
    let mut nginx = Command::new("/usr/sbin/nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(site.path(""));
    let process = Process(nginx.spawn().expect("nginx"));
    wait_for("nginx", || std::net::TcpStream::connect(address).ok());
    (format!("https://{address}"), process)
}
