//! Servers for the tests to harvest from. All listen on loopback.

pub mod ftp;
pub mod installed;
pub mod repository;
pub mod sources;
pub mod web;

use std::{
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

/// What a server has been asked, a line for each request.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    /// Says how often this very line has come now.
    fn add(&self, line: &str) -> usize {
        let mut lines = self.0.lock().unwrap();
        lines.push(line.into());
        lines.iter().filter(|other| *other == line).count()
    }

    pub fn with(&self, text: &str) -> Vec<String> {
        self.0.lock().unwrap().iter().filter(|line| line.contains(text)).cloned().collect()
    }

    pub fn count(&self, text: &str) -> usize {
        self.with(text).len()
    }
}

fn bind() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// Serves each connection on a thread of its own, and gives the port.
pub fn listen(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> u16 {
    let (listener, port) = bind();
    let serve = Arc::new(serve);
    thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let serve = serve.clone();
            connection.set_nodelay(true).ok();
            thread::spawn(move || serve(connection));
        }
    });
    port
}
