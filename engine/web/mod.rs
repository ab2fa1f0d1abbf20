//! The console, the HTTP API and the OAI-PMH provider.
