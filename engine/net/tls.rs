//! Decides which server certificates to trust, for HTTPS, FTPS and mail.

use std::{
    io::{self, ErrorKind, Read, Write},
    path::Path,
    sync::{Arc, LazyLock},
};

use rustls::{
    ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, SignatureScheme,
    StreamOwned,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport,
    TransportAdapter,
};

use super::AttemptError;
use crate::model::Mistake;

/// The system's store, or what `SSL_CERT_FILE` and `SSL_CERT_DIR` name in its place.
static SYSTEM: LazyLock<Vec<CertificateDer<'static>>> = LazyLock::new(|| {
    let mut found = rustls_native_certs::load_native_certs();
    for error in &found.errors {
        tracing::debug!(cause = %error, "some of the system's certificates can't be read");
    }
    found.certs.retain(|certificate| RootCertStore::empty().add(certificate.clone()).is_ok());
    found.certs
});

/// The authorities to trust beside the built-in ones, for a client that can't take [`tls_config`].
pub fn added_authorities(ca_file: Option<&Path>) -> Result<Vec<CertificateDer<'static>>, Mistake> {
    let own = ca_file.map(read_certificates).transpose()?.unwrap_or_default();
    Ok([own, SYSTEM.clone()].concat())
}

/// Trusts the built-in public authorities, the system's, and the certificates in `ca_file`.
pub fn tls_config(ca_file: Option<&Path>) -> Result<Arc<ClientConfig>, Mistake> {
    let own = ca_file.map(read_certificates).transpose()?.unwrap_or_default();
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    roots.add_parsable_certificates(own.iter().chain(&*SYSTEM).cloned());
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let standard = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone());
    let verifier = Verifier { standard: standard.build().map_err(Mistake::new)?, own };
    let builder = ClientConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().map_err(Mistake::new)?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    Ok(Arc::new(builder.with_no_client_auth()))
}

fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, Mistake> {
    let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    match read {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        Ok(_) => Err(Mistake::new(format!("{} contains no certificate", file.display()))
            .fix("`ca_file` needs a PEM file, which has a line -----BEGIN CERTIFICATE-----")),
        Err(error) => Err(Mistake::new(format!("`ca_file` {}: {error}", file.display()))),
    }
}

/// Classifies a failed connection. Only an untrusted certificate is permanent.
pub fn connection_error(error: &io::Error) -> AttemptError {
    match (error.get_ref().and_then(|inner| inner.downcast_ref()), error.kind()) {
        (Some(rustls::Error::InvalidCertificate(why)), _) => AttemptError::permanent(format!(
            "the server's certificate is not trusted ({why}); \
             if it is the right server, name a file with its certificate as `ca_file`"
        )),
        (Some(error), _) => {
            AttemptError::Transient(format!("no TLS connection could be made: {error}"))
        }
        (_, ErrorKind::TimedOut | ErrorKind::WouldBlock) => {
            AttemptError::Transient("the server did not answer in time (see `timeout`)".into())
        }
        _ => AttemptError::Transient(error.to_string()),
    }
}

/// Also accepts a server that shows one of the site's own certificates, byte for byte. The usual
/// rules refuse most self-signed ones, which is what a library's FTPS server tends to have.
#[derive(Debug)]
struct Verifier {
    standard: Arc<WebPkiServerVerifier>,
    own: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.own.iter().any(|own| own.as_ref() == presented.as_ref()) {
            return Ok(ServerCertVerified::assertion());
        }
        if SYSTEM.iter().any(|known| known.as_ref() == presented.as_ref()) {
            // Unlike `ca_file`, the store is not for one server, so the name must match.
            verify_server_name(&ParsedCertificate::try_from(presented)?, name)?;
            return Ok(ServerCertVerified::assertion());
        }
        self.standard.verify_server_cert(presented, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.standard.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.standard.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}

/// Gives ureq our configuration, since its own connector takes no verifier.
#[derive(Debug)]
pub struct TlsConnector(pub Arc<ClientConfig>);

impl<In: Transport> Connector<In> for TlsConnector {
    type Out = Either<In, TlsTransport>;

    fn connect(
        &self,
        details: &ConnectionDetails,
        plain: Option<In>,
    ) -> Result<Option<Self::Out>, ureq::Error> {
        let plain = match plain {
            Some(plain) if details.needs_tls() && !plain.is_tls() => plain,
            other => return Ok(other.map(Either::A)),
        };
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        let connection = ClientConnection::new(self.0.clone(), name).map_err(io::Error::other)?;
        let socket = TransportAdapter::new(plain.boxed(), details.current_time.clone());
        let config = details.config;
        Ok(Some(Either::B(TlsTransport {
            buffers: LazyBuffers::new(config.input_buffer_size(), config.output_buffer_size()),
            stream: StreamOwned::new(connection, socket),
        })))
    }
}

pub struct TlsTransport {
    buffers: LazyBuffers,
    stream: StreamOwned<ClientConnection, TransportAdapter>,
}

impl std::fmt::Debug for TlsTransport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.stream.conn.fmt(f)
    }
}

impl Transport for TlsTransport {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, length: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        Ok(self.stream.write_all(&self.buffers.output()[..length])?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        let length = match self.stream.read(self.buffers.input_append_buf()) {
            // Many servers close without sending TLS's close_notify. HTTP detects a truncated body.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => 0,
            read => read?,
        };
        self.buffers.input_appended(length);
        Ok(length > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}
