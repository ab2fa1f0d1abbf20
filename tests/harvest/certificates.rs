//! Servers whose certificates come from a library's own authority.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    process::Stdio,
    sync::Arc,
};

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

use super::{
    Pipe, many,
    servers::{
        installed::{run, self_signed},
        listen,
        repository::{page, settings},
        web::{Answer, Web},
    },
    wait_until,
};

const LOCAL_FILES: &str = "method: copy\ndirectory: in\nsettle: 0s";

/// A server's side of TLS for 127.0.0.1. The authority's certificate is `cert.pem`.
fn signed_by_own_authority(pipe: &Pipe) -> rustls::ServerConfig {
    let site = pipe.path("");
    self_signed(&site);
    let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout web.key";
    let leaf = "-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
    run(
        &site,
        &format!(
            "openssl req -x509 {key} -CA cert.pem -CAkey key.pem -subj /CN=w {leaf} -out web.pem"
        ),
    );
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds")]
    let provider = rustls::crypto::ring::default_provider().into();
    let config = rustls::ServerConfig::builder_with_provider(provider);
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let certificate = CertificateDer::from_pem_file(pipe.path("web.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(pipe.path("web.key")).unwrap();
    config.with_single_cert(vec![certificate], key).unwrap()
}

#[test]
#[ignore = "needs openssl"]
fn https_trusts_only_the_named_authority_and_never_steps_down() {
    let pipe = Pipe::new("");
    let plain = Web::start(page);
    let down = plain.url.clone();
    let web = Web::start_tls(signed_by_own_authority(&pipe), move |asked| match asked.path() {
        "/down" => Answer::new(302, "").header("Location", &down),
        _ => page(asked),
    });
    pipe.set(&settings(&web, ""), "");
    pipe.fails("certificate is not trusted");
    let trusting = settings(&web, "ca_file: cert.pem");
    pipe.set(&trusting.replace("127.0.0.1", "localhost"), "");
    pipe.fails("certificate is not trusted");
    pipe.set(&trusting.replace("/oai", "/down"), "");
    pipe.fails("without TLS");
    pipe.set(&trusting, "");
    pipe.reads(12);
    assert_eq!(plain.log.count(""), 0);
}

#[test]
#[ignore = "needs openssl"]
fn ssl_cert_file_names_an_authority() {
    let pipe = Pipe::new("");
    let web = Web::start_tls(signed_by_own_authority(&pipe), page);
    pipe.set(&settings(&web, ""), "");
    pipe.fails("certificate is not trusted");
    let run = pipe.prepare(&["run", "p"]).env("SSL_CERT_FILE", pipe.path("cert.pem")).output();
    assert!(run.unwrap().status.success());
    assert!(!pipe.catalog().is_empty());
}

#[test]
#[ignore = "needs openssl"]
fn a_look_up_takes_a_ca_file() {
    let pipe = Pipe::new("");
    let web = Web::start_tls(signed_by_own_authority(&pipe), |_| Answer::ok(r#"{"text": "Maps"}"#));
    let set = |more: &str| {
        let service = format!("{{url: '{}/{{key}}', when_down: fail, {more}}}", web.url);
        let lookup =
            format!("{{key: 001, service: {service}, add: {{display.description: text}}}}");
        pipe.write("enrichment/own.yaml", format!("steps: [{{lookup: {lookup}}}]"));
    };
    pipe.set(LOCAL_FILES, "enrichment: own");
    pipe.deliver("in/a.mrc", 1, many("a", 1));
    set("");
    pipe.call(&["run", "p"]).exits(1);
    pipe.call(&["failed", "p"]).says("`ca_file`");
    set("ca_file: cert.pem");
    pipe.reads(1);
    assert_eq!(pipe.export()[0]["pnx"]["display"]["description"][0], "Maps");
}

/// Serves the site until it has tried to notify someone, and gives the log.
fn first_notification(pipe: &Pipe, ssl_cert_file: Option<&str>) -> String {
    let mut serve = pipe.prepare(&["serve", "--listen", "127.0.0.1:0"]);
    serve.envs(ssl_cert_file.map(|file| ("SSL_CERT_FILE", pipe.path(file))));
    let log = fs::File::create(pipe.path("log")).unwrap();
    let mut serve = serve.stdout(Stdio::null()).stderr(log).spawn().unwrap();
    let log = || fs::read_to_string(pipe.path("log")).unwrap();
    wait_until(|| log().contains("notification") || serve.try_wait().unwrap().is_some());
    serve.kill().unwrap();
    serve.wait().unwrap();
    log()
}

#[test]
#[ignore = "needs openssl"]
fn a_webhook_takes_a_ca_file() {
    let pipe = Pipe::new("");
    let web = Web::start_tls(signed_by_own_authority(&pipe), |_| Answer::ok(""));
    for (more, expected) in [("", "`ca_file`"), ("ca_file: cert.pem", "notification sent")] {
        pipe.set(
            LOCAL_FILES,
            &format!("notify: {{webhook: '{}', silent_for: 1s, {more}}}", web.url),
        );
        let log = first_notification(&pipe, None);
        assert!(log.contains(expected), "{log}");
    }
}

/// Offers STARTTLS, and then accepts a letter from anyone who logs in.
fn take_letter(plain: std::net::TcpStream, config: Arc<rustls::ServerConfig>) -> io::Result<()> {
    let mut lines = BufReader::new(&plain).lines();
    for reply in ["220 hello\r\n", "250-hello\r\n250 STARTTLS\r\n"] {
        (&plain).write_all(reply.as_bytes())?;
        lines.next().transpose()?;
    }
    (&plain).write_all(b"220 go on\r\n")?;
    let tls = rustls::ServerConnection::new(config).unwrap();
    let mut secure = BufReader::new(rustls::StreamOwned::new(tls, plain));
    let (mut line, mut is_known, mut in_letter) = (String::new(), false, false);
    while secure.read_line(&mut line)? > 0 {
        let reply = match line.split_whitespace().next().unwrap_or_default() {
            "." => "250 taken\r\n",
            _ if in_letter => "",
            "EHLO" => "250-hello\r\n250 AUTH PLAIN\r\n",
            "AUTH" => "235 welcome\r\n",
            _ if !is_known => "530 log in first\r\n",
            "DATA" => "354 go on\r\n",
            _ => "250 ok\r\n",
        };
        is_known |= reply.starts_with("235");
        in_letter = reply.is_empty() || reply.starts_with("354");
        secure.get_mut().write_all(reply.as_bytes())?;
        line.clear();
    }
    Ok(())
}

#[test]
#[ignore = "needs openssl"]
fn mail_trusts_ssl_cert_file_and_a_ca_file() {
    for (more, variable, expected) in [
        ("", None, "notification not sent"),
        ("", Some("cert.pem"), "notification sent"),
        ("ca_file: cert.pem", None, "notification sent"),
    ] {
        let pipe = Pipe::new("");
        let config = Arc::new(signed_by_own_authority(&pipe));
        let port = listen(move |connection| drop(take_letter(connection, config.clone())));
        let server = format!("server: '127.0.0.1:{port}', username: ann, password: pw");
        pipe.write("bibpipe.yaml", format!("mail: {{{server}, from: a@library.example, {more}}}"));
        pipe.set(LOCAL_FILES, "notify: {email: b@library.example, silent_for: 1s}");
        let log = first_notification(&pipe, variable);
        assert!(log.contains(expected), "{log}");
    }
}
