//! Starts the real servers that `.ci/setup.d/harvest.sh` installs.

use std::{
    fs::File,
    io::{self, Read},
    net::{Shutdown, TcpStream},
    path::Path,
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering},
    },
    thread,
};

use super::{bind, listen};
use crate::{
    harvest::{SECRET, wait_until},
    support::Site,
};

/// Ends with the test.
pub struct Running(Child);

impl Running {
    /// Waits until the server listens on the port.
    pub fn start(command: &mut Command, port: u16, log: &Path) -> Self {
        let file = File::create(log).unwrap();
        command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file);
        let mut running = Self(command.spawn().expect("the server is installed"));
        wait_until(|| {
            assert!(running.0.try_wait().unwrap().is_none(), "{:?}", std::fs::read_to_string(log));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Its one account has the key `AKIA1` and [`SECRET`].
pub fn seaweedfs(site: &Site, port: u16) -> Running {
    let credentials = serde_json::json!([{"accessKey": "AKIA1", "secretKey": SECRET}]);
    let identity =
        serde_json::json!({"name": "t", "credentials": credentials, "actions": ["Admin"]});
    site.write("weed/s3.json", serde_json::json!({"identities": [identity]}).to_string());
    let mut command = Command::new("/opt/seaweedfs/bin/weed");
    command.current_dir(site.path("weed")).args(["server", "-dir=.", "-s3", "-s3.config=s3.json"]);
    command.args(["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=16"]);
    command.args([format!("-s3.port={port}"), "-s3.port.iceberg=0".into()]);
    command.args([
        "-master.telemetry=false",
        "-s3.localSocket=s3.sock",
        "-filer.localSocket=f.sock",
    ]);
    // Or it waits some twenty seconds for other masters.
    command.arg("-master.peers=none");
    let ports = "master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc";
    command.args(ports.split(' ').map(|name| format!("-{name}={}", free_port())));
    Running::start(&mut command, port, &site.path("log"))
}

pub fn free_port() -> u16 {
    bind().1
}

/// Runs a program in a folder, and gives its output. Arguments are parted by spaces.
pub fn run(folder: &Path, line: &str) -> String {
    let mut words = line.split(' ');
    let output =
        Command::new(words.next().unwrap()).args(words).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Writes `cert.pem` and `key.pem`, self-signed as `openssl` does by default.
pub fn self_signed(folder: &Path) {
    let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem";
    run(folder, &format!("openssl req -x509 {key} -out cert.pem -subj /CN=exports"));
}

/// Passes connections on to a server, and cuts the first when so many bytes have come back.
/// Gives its port, and the count of all bytes that came back.
pub fn cutting_relay(server: u16, cut_after: u64) -> (u16, Arc<AtomicU64>) {
    let (connections, bytes) = (AtomicUsize::new(0), Arc::new(AtomicU64::new(0)));
    let count = bytes.clone();
    let port = listen(move |client| {
        let server = TcpStream::connect(("127.0.0.1", server)).unwrap();
        server.set_nodelay(true).unwrap();
        let is_first = connections.fetch_add(1, Ordering::SeqCst) == 0;
        thread::scope(|scope| {
            scope.spawn(|| {
                io::copy(&mut &client, &mut &server).ok();
                server.shutdown(Shutdown::Both).ok();
            });
            let mut back = (&server).take(if is_first { cut_after } else { u64::MAX });
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = back.read(&mut buffer) {
                count.fetch_add(length as u64, Ordering::SeqCst);
                io::Write::write_all(&mut &client, &buffer[..length]).ok();
            }
            client.shutdown(Shutdown::Both).ok();
        });
    });
    (port, bytes)
}
