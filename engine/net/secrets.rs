//! Quotes what a server said without the secrets that it may echo.

use super::encode;

const MAX_QUOTE_CHARS: usize = 200;
/// Hiding a shorter value would only garble the message.
const MIN_SECRET_BYTES: usize = 3;

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        let in_json = serde_json::Value::from(secret).to_string();
        let in_xml = quick_xml::escape::escape(secret);
        for form in [secret, &encode(secret), in_json.trim_matches('"'), &in_xml] {
            if form.len() >= MIN_SECRET_BYTES && !self.0.iter().any(|known| known == form) {
                self.0.push(form.into());
            }
        }
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, secret| text.replace(secret, "(hidden)"))
    }

    /// The start of the text, on one line.
    pub fn quote(&self, bytes: impl AsRef<[u8]>) -> String {
        let bytes = bytes.as_ref();
        let text = self.hide(&String::from_utf8_lossy(&bytes[..bytes.len().min(64 << 10)]));
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_QUOTE_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}
