//! Talking to servers: addresses, TLS, HTTP, retries, and keeping secrets out of messages.

mod address;
mod error;
mod http;
mod proxy;
mod retry;
mod secrets;
mod tls;

pub use address::{Host, base_url, encode, web_address, with_query};
pub use error::{AttemptError, NetError};
pub use http::{HttpClient, HttpOptions, HttpRequest, HttpResponse, is_same_server};
pub use retry::{Monitor, RetryPolicy, Unmonitored};
pub use secrets::Secrets;
pub use tls::{added_authorities, connection_error, tls_config};
