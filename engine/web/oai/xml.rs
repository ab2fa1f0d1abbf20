//! Escapes text for XML responses.

use quick_xml::escape::escape;

use crate::publish::is_xml_char;

pub fn escaped(text: &str) -> String {
    escape(text.replace(|c| !is_xml_char(c), " ")).into_owned()
}

pub fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}
