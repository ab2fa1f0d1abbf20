//! The service's HTTP side: the console, the API and the OAI-PMH provider.

mod access_control;
mod api;
mod app;
mod connections;
mod console;
mod oai;
mod server;
mod upload;

pub use app::App;
use axum::{Router, middleware::from_fn_with_state};
pub use server::serve;

fn router(app: App) -> Router {
    Router::new()
        .merge(console::routes())
        .merge(api::routes())
        .merge(oai::routes())
        .layer(from_fn_with_state(app.clone(), access_control::check_request))
        .with_state(app)
}
