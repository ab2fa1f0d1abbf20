use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::Result;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use super::{Context, Exit};
use crate::{service::Service, site::Site, web};

#[derive(clap::Args)]
pub struct Args {
    /// HOST:PORT, or just a port. Any host but this machine's own needs users, tokens or oai
    #[arg(long, value_name = "ADDRESS", env = "BIBPIPE_LISTEN")]
    #[arg(default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = match text.trim_start_matches(':').parse() {
        Ok(port) => Some(SocketAddr::from(([127, 0, 0, 1], port))),
        Err(_) => text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6)),
    };
    found.ok_or_else(|| "write a host and a port, as in 127.0.0.1:8080".into())
}

pub fn serve(args: Args, context: &Context) -> Result<Exit> {
    let service = Service::new(Site::open(&context.site)?);
    // The first signal suspends the runs, and a second ends the process at once.
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, service.stop_flag().clone())?;
        flag::register(signal, service.stop_flag().clone())?;
    }
    web::serve(&service, args.listen).map(|()| Exit::Done)
}
