//! Talking to servers: addresses, TLS, HTTP, retries, and keeping secrets out of messages.

mod address;
mod http;
mod retry;
mod secrets;
mod tls;

pub use address::{Host, base_url, encode, with_query};
pub use http::{Call, HttpClient, HttpOptions, Reply};
pub use retry::{Fault, Patience, Unwatched, Watch};
pub use secrets::Secrets;
pub use tls::{connection_fault, tls_config};
