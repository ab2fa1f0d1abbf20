//! Harvests from vsftpd, pyftpdlib, OpenSSH and SeaweedFS.

use std::{fs, process::Command, sync::atomic::Ordering, time::Duration};

use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use super::{
    Pipe, SECRET, many, marc,
    servers::installed::{Running, cutting_relay, free_port, run, seaweedfs, self_signed},
    wait_until,
};

/// Fifty files, one of them in a subfolder.
fn fill(pipe: &Pipe, folder: &str) {
    for number in 0..49 {
        pipe.deliver(&format!("{folder}/part {number}.mrc"), 3, many(&format!("{number}-"), 2));
    }
    pipe.deliver(&format!("{folder}/[März]/a.mrc"), 3, many("a", 2));
}

/// Harvests what [`fill`] wrote, then moves it away, and then deletes a fresh file.
fn takes_and_tidies(pipe: &Pipe, harvest: &str, folder: &str, move_to: &str) {
    let harvest = format!("{harvest}\nrecursive: true\nretries: 0");
    pipe.set(&harvest, "");
    pipe.reads(100);
    pipe.reads(0);
    pipe.set(&format!("{harvest}\nmove_to: {move_to}"), "");
    pipe.reads(0);
    assert!(pipe.path(&format!("{folder}/done/[März]/a.mrc")).exists());
    assert!(!pipe.path(&format!("{folder}/part 7.mrc")).exists());
    pipe.set(&format!("{harvest}\nfiles: fresh.mrc\ndelete_after_copy: true\nsettle: 0"), "");
    pipe.write(&format!("{folder}/fresh.mrc"), marc("f", "Fresh"));
    pipe.reads(1);
    assert!(!pipe.path(&format!("{folder}/fresh.mrc")).exists());
    pipe.stores_no_secret();
}

#[test]
#[ignore = "needs vsftpd"]
fn vsftpd_with_tls_and_its_session_reuse() {
    for (tls, version) in [("true", "TLSv1.3"), ("explicit", "TLSv1.2"), ("implicit", "TLSv1.3")] {
        let (pipe, port) = (Pipe::new(""), free_port());
        let site = pipe.path("");
        let (user, at) = (run(&site, "id -un"), site.display());
        self_signed(&site);
        fill(&pipe, "out");
        let (implicit, start) =
            if tls == "implicit" { ("YES", "") } else { ("NO", " -starttls ftp") };
        let config = format!(
            "listen=YES\nlisten_address=127.0.0.1\nlisten_port={port}\nrun_as_launching_user=YES\n\
             ftp_username={user}\nanonymous_enable=YES\nanon_root={at}\nanon_world_readable_only=NO\n\
             write_enable=YES\nanon_other_write_enable=YES\nanon_mkdir_write_enable=YES\n\
             ssl_enable=YES\nallow_anon_ssl=YES\nforce_anon_data_ssl=YES\nforce_anon_logins_ssl=YES\n\
             rsa_cert_file={at}cert.pem\nrsa_private_key_file={at}key.pem\nssl_ciphers=HIGH\n\
             seccomp_sandbox=NO\nimplicit_ssl={implicit}\n"
        );
        pipe.write("vsftpd.conf", config);
        let sections = "openssl_conf=a\n[a]\nssl_conf=b\n[b]\nsystem_default=c\n[c]";
        pipe.write("openssl.cnf", format!("{sections}\nMaxProtocol={version}\n"));
        let mut command = Command::new("/usr/sbin/vsftpd");
        command.env("OPENSSL_CONF", pipe.path("openssl.cnf"));
        let _server =
            Running::start(command.arg(pipe.path("vsftpd.conf")), port, &pipe.path("log"));
        let hello = run(&site, &format!("openssl s_client -connect 127.0.0.1:{port}{start}"));
        assert!(hello.contains(&format!("New, {version}")), "{hello}");
        let harvest = format!("method: ftp\nserver: 127.0.0.1:{port}\ndirectory: out\ntls: {tls}");
        pipe.set(&harvest, "");
        pipe.fails("certificate is not trusted");
        takes_and_tidies(&pipe, &format!("{harvest}\nca_file: cert.pem"), "out", "out/done");
    }
}

#[test]
#[ignore = "needs pyftpdlib"]
fn pyftpdlib_with_mlsd() {
    let (pipe, port) = (Pipe::new(""), free_port());
    fill(&pipe, "ftp/out");
    let mut command = Command::new("/usr/bin/python3");
    command.args(["-m", "pyftpdlib", "-D", "-w", "-i", "127.0.0.1", "-u", "ann", "-P", SECRET]);
    command.args(["-p", &port.to_string(), "-d"]).arg(pipe.path("ftp")).env("PYTHONUTF8", "1");
    let _server = Running::start(&mut command, port, &pipe.path("log"));
    let login = "username: ann\npassword: ${SECRET}";
    let harvest = format!("method: ftp\nserver: 127.0.0.1:{port}\ndirectory: /out\n{login}");
    pipe.set(&harvest.replace("/out", "/outgoing"), "");
    pipe.fails("could not open the directory /outgoing");
    takes_and_tidies(&pipe, &harvest, "ftp/out", "/out/done");
    let log = fs::read_to_string(pipe.path("log")).unwrap();
    assert!(log.contains("<- MLSD") && !log.contains("<- LIST"));
}

/// Gives the server, and settings for it that lack the login and the host key.
pub(super) fn openssh(pipe: &Pipe, port: u16, more: &str) -> (Running, String) {
    let site = pipe.path("");
    for (name, kind) in [("host_ed", "ed25519"), ("host_rsa", "rsa -b 2048")] {
        run(&site, &format!("ssh-keygen -q -t {kind} -f {name} -N "));
    }
    let at = site.display();
    let config = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {at}host_ed\nHostKey {at}host_rsa\nPidFile none\n\
         AuthorizedKeysFile {at}client.pub\nStrictModes no\nSubsystem sftp internal-sftp\n\
         LogLevel VERBOSE\n{more}\n"
    );
    pipe.write("sshd.conf", config);
    let mut command = Command::new("/usr/sbin/sshd");
    command.args(["-D", "-e", "-f"]).arg(pipe.path("sshd.conf"));
    let server = Running::start(&mut command, port, &pipe.path("log"));
    (server, format!("method: sftp\nserver: 127.0.0.1:{port}\ndirectory: {at}out"))
}

#[test]
#[ignore = "needs OpenSSH"]
fn sftp_is_tested_in_the_console() {
    let (pipe, port) = (Pipe::new(""), free_port());
    let site = pipe.path("");
    run(&site, "ssh-keygen -q -a 1 -t ed25519 -f client -N open-sesame");
    pipe.deliver("out/a.mrc", 3, many("a", 2));
    let (_server, harvest) = openssh(&pipe, port, "");
    let (user, key) = (run(&site, "id -un"), run(&site, "ssh-keygen -l -f host_ed.pub"));
    let harvest = format!(
        "{harvest}\nusername: {user}\nprivate_key: client\npassphrase: open-sesame\nhost_key: {}",
        key.split(' ').nth(1).unwrap()
    );
    super::connection::is_tested(&pipe, &harvest, "Atlas a0", ("passphrase", "guess"));
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_with_keys() {
    let (pipe, port) = (Pipe::new(""), free_port());
    let site = pipe.path("");
    run(&site, "ssh-keygen -q -a 1 -t ed25519 -f client -N open-sesame");
    let (_server, harvest) = openssh(&pipe, port, "");
    let user = run(&site, "id -un");
    let harvest =
        format!("{harvest}\nusername: {user}\nprivate_key: client\npassphrase: open-sesame");
    let fingerprint = |key: &str| {
        run(&site, &format!("ssh-keygen -l -f {key}.pub")).split(' ').nth(1).unwrap().to_owned()
    };
    let public = |key: &str| fs::read_to_string(pipe.path(&format!("{key}.pub"))).unwrap();
    let known = |lines: String| pipe.write("home/.ssh/known_hosts", lines);
    let host = format!("[127.0.0.1]:{port}");

    pipe.set(&harvest, "");
    pipe.fails("is not known").says(&format!("host_key: {}", fingerprint("host_ed")));
    known(format!("{host} {}", public("client")));
    pipe.fails("is not the one in");
    known(format!("{host} {0}@revoked * {0}", public("host_ed")));
    pipe.fails("is revoked");
    pipe.set(&format!("{harvest}\nhost_key: {}", fingerprint("client")), "");
    pipe.fails("is not the one in `host_key`");
    let log = fs::read_to_string(pipe.path("log")).unwrap();
    assert!(!log.contains("publickey") && !log.contains("authenticating user"), "{log}");

    // Hashed, and not the type of key that the server shows first.
    known(format!("{host} {}", public("host_rsa")));
    run(&site, "ssh-keygen -q -H -f home/.ssh/known_hosts");
    pipe.set(&harvest.replace("open-sesame", "other"), "");
    pipe.fails("check `passphrase`");
    pipe.set(&harvest, "");
    pipe.fails("could not open the directory").says("/out");

    fill(&pipe, "out");
    let harvest = format!("{harvest}\nhost_key: {}", fingerprint("host_ed"));
    takes_and_tidies(&pipe, &harvest, "out", &pipe.path("out/done").to_string_lossy());

    let large: Vec<u8> =
        (0..600).flat_map(|id| marc(&format!("l{id}"), &"x ".repeat(2500))).collect();
    let (relay, bytes) = cutting_relay(port, large.len() as u64 * 2 / 3);
    pipe.deliver("out/large.mrc", 3, &large);
    pipe.set(
        &harvest.replace(&format!(":{port}"), &format!(":{relay}")),
        "last_stage: persistence",
    );
    pipe.reads(600);
    let sent = bytes.load(Ordering::SeqCst) as usize;
    assert!(sent < large.len() * 3 / 2, "{sent} bytes were sent for {}", large.len());
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_takes_reports_and_is_known_by_a_pattern() {
    let (pipe, port) = (Pipe::new(""), free_port());
    let site = pipe.path("");
    run(&site, "ssh-keygen -q -t ed25519 -f client -N ");
    let (_server, server) = openssh(&pipe, port, "");
    let reports =
        format!("\n{server}/reports\nusername: {}\nprivate_key: client", run(&site, "id -un"));
    let reports = format!("partner_reports:{}", reports.replace('\n', "\n  "));
    let harvest = "method: copy\ndirectory: in\nsettle: 0s";
    pipe.set(harvest, &reports);
    pipe.deliver("in/a.mrc", 3, many("a", 2));
    pipe.call(&["run", "p"]).exits(1).says("reports can't be written to sftp 127.0.0.1");
    assert_eq!(pipe.catalog().len(), 2);

    let key = fs::read_to_string(pipe.path("host_ed.pub")).unwrap();
    pipe.write("home/.ssh/known_hosts", format!("[127.0.0.*]:{port} {key}"));
    pipe.write("out/reports/a.mrc.run1.csv", "from an attempt that was cut off");
    pipe.call(&["resume", "1"]).exits(0);
    let report = fs::read_to_string(pipe.path("out/reports/a.mrc.run1.csv")).unwrap();
    assert_eq!(report, pipe.call(&["report", "1", "--records"]).stdout);

    // A file that every scheduled run refuses leaves one report.
    fs::remove_dir_all(pipe.path("out")).unwrap();
    pipe.deliver("in/b.mrc", 2, "Please find the records attached.");
    pipe.set(harvest, &format!("{reports}\nschedule: every 1s"));
    let (mut serve, listen) = (pipe.prepare(&["serve", "--listen"]), free_port());
    let _service =
        Running::start(serve.arg(format!("127.0.0.1:{listen}")), listen, &pipe.path("served"));
    let names = || super::files_below(&pipe.path("out/reports"));
    wait_until(|| !names().is_empty());
    wait_until(|| matches!(&names()[..], [only] if !only.to_string_lossy().contains("run2.")));
}

#[test]
#[ignore = "needs OpenSSH, root, and the account that .ci/setup.d/harvest.sh makes"]
fn openssh_with_a_password_asked_for_either_way() {
    for way in ["PasswordAuthentication no", "KbdInteractiveAuthentication no"] {
        let pipe = Pipe::new("");
        let (_server, harvest) = openssh(&pipe, free_port(), &format!("UsePAM yes\n{way}"));
        pipe.deliver("out/a.mrc", 3, many("a", 2));
        run(&pipe.path(""), "chmod a+rx . out");
        // The account has a password for as long as this test runs, and no longer.
        let password = format!("{:x}{SECRET}", fastrand::u64(..));
        let _account = Password::set("bibpipe-sftp", &password);
        let key = fs::read_to_string(pipe.path("host_rsa.pub")).unwrap();
        let harvest = format!("{harvest}\nusername: bibpipe-sftp\nhost_key: {key}");
        pipe.set(&format!("{harvest}password: ${{SECRET}}"), "");
        pipe.fails("check `username` and `password`");
        pipe.set(&format!("{harvest}password: {password}"), "");
        pipe.reads(2);
        pipe.stores_no_secret();
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_with_no_algorithm_in_common() {
    let pipe = Pipe::new("");
    let (_server, harvest) =
        openssh(&pipe, free_port(), "MACs umac-64@openssh.com\nCiphers aes128-ctr");
    pipe.set(&format!("{harvest}\nusername: ann\npassword: ${{SECRET}}\nretries: 0"), "");
    pipe.fails("no algorithm in common");
}

struct Password(&'static str);

impl Password {
    fn set(account: &'static str, password: &str) -> Self {
        let hash =
            Command::new("openssl").args(["passwd", "-6", password]).output().unwrap().stdout;
        let hash = String::from_utf8(hash).unwrap();
        run("/".as_ref(), &format!("/usr/sbin/usermod -p {} {account}", hash.trim()));
        Self(account)
    }
}

impl Drop for Password {
    fn drop(&mut self) {
        Command::new("/usr/sbin/usermod").args(["-p", "*", self.0]).status().ok();
    }
}

#[test]
#[ignore = "needs SeaweedFS"]
fn seaweedfs_as_s3() {
    let (pipe, port) = (Pipe::new(""), free_port());
    let _server = seaweedfs(&pipe, port);
    let url = format!("http://127.0.0.1:{port}");
    let bucket = Bucket::new(url.parse().unwrap(), UrlStyle::Path, "exports", "us-east-1").unwrap();
    let (key, hour) = (Credentials::new("AKIA1", SECRET), Duration::from_hours(1));
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    wait_until(|| agent.put(bucket.create_bucket(&key).sign(hour).as_str()).send_empty().is_ok());
    let put = |name: &str, content: Vec<u8>| {
        let url = bucket.put_object(Some(&key), name).sign(hour);
        wait_until(|| agent.put(url.as_str()).send(&content).is_ok());
    };
    let exists =
        |name| agent.get(bucket.get_object(Some(&key), name).sign(hour).as_str()).call().is_ok();
    put("out/a+b März.mrc", many("a", 2));
    put("out/sub/b.mrc", many("b", 2));
    put("outside.mrc", many("c", 2));

    let login = "username: AKIA1\npassword: ${SECRET}\nrecursive: true";
    let harvest = format!("method: s3\nserver: {url}\nbucket: exports\ndirectory: out\n{login}");
    for (right, wrong, cause) in [
        ("${", "x${", "check `password`"),
        ("AKIA1", "AKIA2", "check `username`"),
        ("exports", "imports", "imports/out: NoSuchBucket"),
    ] {
        pipe.set(&harvest.replace(right, wrong), "");
        pipe.fails(cause);
    }
    pipe.set(&harvest, "");
    pipe.reads(4);
    pipe.set(&format!("{harvest}\nmove_to: done"), "");
    pipe.reads(0);
    assert!(exists("done/a+b März.mrc") && !exists("out/a+b März.mrc"));
    put("out/d.mrc", many("d", 1));
    pipe.set(&format!("{harvest}\ndelete_after_copy: true"), "");
    pipe.reads(1);
    assert!(!exists("out/d.mrc") && exists("outside.mrc"));

    let reports = format!("{{method: s3, server: '{url}', bucket: exports, directory: out/}}");
    pipe.set(&harvest, &format!("partner_reports: {reports}"));
    pipe.call(&["validate"]).exits(2).says("would be harvested as records");
    pipe.set(&harvest, "partner_reports: s3://exports/reports");
    put("out/é 1.mrc", many("e", 1));
    let mut command = pipe.prepare(&["run", "p", "--json"]);
    command.envs([("AWS_ACCESS_KEY_ID", "AKIA1"), ("AWS_SECRET_ACCESS_KEY", SECRET)]);
    let output = command.env("AWS_ENDPOINT_URL", &url).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["status"], "completed", "{report}");
    let name = format!("reports/é_1.mrc.run{}.csv", report["run"]);
    let uploaded = agent.get(bucket.get_object(Some(&key), &name).sign(hour).as_str()).call();
    assert!(uploaded.unwrap().body_mut().read_to_string().unwrap().contains(",e0,,success,added,"));
    assert!(!pipe.path("s3:").exists());
}
