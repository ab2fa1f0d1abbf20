//! Suspends, resumes and terminates harvests from real servers, through the console.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use super::{
    real_servers::openssh,
    servers::{
        installed::{Running, free_port, run, seaweedfs},
        listen,
    },
    *,
};
use crate::console::client::Server;

const FILES: usize = 60;

/// Passes connections on to a server, and delays each answer while `is_slow` holds.
fn slow_relay(server: u16, is_slow: impl Fn() -> bool + Send + Sync + 'static) -> u16 {
    listen(move |client| {
        let server = TcpStream::connect(("127.0.0.1", server)).unwrap();
        server.set_nodelay(true).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| {
                io::copy(&mut &client, &mut &server).ok();
                server.shutdown(Shutdown::Both).ok();
            });
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = (&server).read(&mut buffer) {
                if is_slow() {
                    thread::sleep(Duration::from_millis(300));
                }
                (&client).write_all(&buffer[..length]).ok();
            }
            client.shutdown(Shutdown::Both).ok();
        });
    })
}

fn files() -> impl Iterator<Item = (String, Vec<u8>)> {
    (0..FILES).map(|number| (format!("out/{number}.mrc"), many(&format!("{number}-"), 2)))
}

/// `harvest` names the server's port, and `remaining` counts the files that the server still has.
fn stops_and_goes_on(pipe: &Pipe, harvest: &str, port: u16, remaining: impl Fn() -> usize) {
    let (runs, is_held_back) = (pipe.path("var/runs"), Arc::new(AtomicBool::new(true)));
    let kept = move |run: u64| files_below(&runs.join(format!("{run}/files"))).len();
    let (seen, held_back) = (kept.clone(), is_held_back.clone());
    let relay = slow_relay(port, move || {
        held_back.load(SeqCst) && seen(if seen(2) > 0 { 2 } else { 1 }) >= 3
    });
    let harvest = harvest.replace(&format!(":{port}"), &format!(":{relay}"));
    pipe.set(&format!("{harvest}\nsettle: 0s\ndelete_after_copy: true"), "last_stage: persistence");
    let server = Server::start(pipe);
    let client = server.visitor();
    let stop = |run: u64, verb: &str, state: &str| {
        client.post("/pipes/p/run", &[]).is(303);
        wait_until(|| kept(run) >= 3);
        client
            .run(&format!("/runs/{run}/{verb}"), &[("confirm", "yes")], state)
            .says("Stopped after");
        assert!(kept(run) < FILES);
        assert_eq!((pipe.export().len(), remaining()), (0, FILES));
    };
    stop(1, "terminate", "Terminated");
    stop(2, "suspend", "Suspended");
    let first = files_below(&pipe.path("var/runs/2/files")).into_iter().min().unwrap();
    let fetched = first.metadata().unwrap().modified().unwrap();
    is_held_back.store(false, SeqCst);
    client.run("/runs/2/resume", &[], "Completed");
    assert_eq!((pipe.export().len(), remaining()), (2 * FILES, 0));
    assert_eq!(first.metadata().unwrap().modified().unwrap(), fetched, "it was fetched again");
}

#[test]
#[ignore = "needs vsftpd"]
fn over_ftp() {
    let (pipe, port) = (Pipe::new(""), free_port());
    files().for_each(|(name, content)| pipe.deliver(&name, 3, content));
    let site = pipe.path("");
    let (user, at) = (run(&site, "id -un"), site.display());
    let config = format!(
        "listen=YES\nlisten_address=127.0.0.1\nlisten_port={port}\nrun_as_launching_user=YES\n\
         ftp_username={user}\nanonymous_enable=YES\nanon_root={at}\nanon_world_readable_only=NO\n\
         write_enable=YES\nanon_other_write_enable=YES\nseccomp_sandbox=NO\n"
    );
    pipe.write("vsftpd.conf", config);
    let mut command = Command::new("/usr/sbin/vsftpd");
    let _server = Running::start(command.arg(pipe.path("vsftpd.conf")), port, &pipe.path("log"));
    let harvest = format!("method: ftp\nserver: 127.0.0.1:{port}\ndirectory: out");
    stops_and_goes_on(&pipe, &harvest, port, || files_below(&pipe.path("out")).len());
}

#[test]
#[ignore = "needs OpenSSH"]
fn over_sftp() {
    let (pipe, port) = (Pipe::new(""), free_port());
    files().for_each(|(name, content)| pipe.deliver(&name, 3, content));
    let site = pipe.path("");
    run(&site, "ssh-keygen -q -t ed25519 -f client -N ");
    let (_server, harvest) = openssh(&pipe, port, "");
    let (user, key) = (run(&site, "id -un"), fs::read_to_string(pipe.path("host_ed.pub")).unwrap());
    let harvest =
        format!("{harvest}\nusername: {user}\nprivate_key: client\nhost_key: {}", key.trim());
    stops_and_goes_on(&pipe, &harvest, port, || files_below(&pipe.path("out")).len());
}

#[test]
#[ignore = "needs SeaweedFS"]
fn over_s3() {
    let (pipe, port) = (Pipe::new(""), free_port());
    let _server = seaweedfs(&pipe, port);
    let url = format!("http://127.0.0.1:{port}");
    let bucket = Bucket::new(url.parse().unwrap(), UrlStyle::Path, "exports", "us-east-1").unwrap();
    let (key, hour) = (Credentials::new("AKIA1", SECRET), Duration::from_hours(1));
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    wait_until(|| agent.put(bucket.create_bucket(&key).sign(hour).as_str()).send_empty().is_ok());
    for (name, content) in files() {
        let url = bucket.put_object(Some(&key), &name).sign(hour);
        wait_until(|| agent.put(url.as_str()).send(&content).is_ok());
    }
    let exists = |name: &str| {
        agent.get(bucket.get_object(Some(&key), name).sign(hour).as_str()).call().is_ok()
    };
    let login = format!("username: AKIA1\npassword: '{SECRET}'");
    let harvest = format!("method: s3\nserver: {url}\nbucket: exports\ndirectory: out\n{login}");
    stops_and_goes_on(&pipe, &harvest, port, || files().filter(|(name, _)| exists(name)).count());
}
