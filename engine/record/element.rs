//! The tree that XML, JSON and HTML records are read into.

/// A JSON key is an element of that name, repeated for each item of an array.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Element {
    /// Without its namespace prefix.
    pub name: String,
    /// The namespace's URI, or empty.
    pub namespace: String,
    /// Names as written, such as `xml:lang`, with their values.
    pub attributes: Vec<(String, String)>,
    pub content: Vec<Content>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text(String),
    Element(Element),
}

impl Element {
    /// Most elements hold one text, and a plain `push` would reserve room for four.
    pub fn push(&mut self, content: Content) {
        if self.content.is_empty() {
            self.content.reserve_exact(1);
        }
        self.content.push(content);
    }

    pub fn children(&self) -> impl Iterator<Item = &Element> {
        self.content.iter().filter_map(|content| match content {
            Content::Element(element) => Some(element),
            Content::Text(_) => None,
        })
    }

    /// An attribute's value, by its name with or without the prefix.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let is_named = |written: &str| written == name || written.rsplit(':').next() == Some(name);
        let found = self.attributes.iter().find(|(written, _)| is_named(written));
        found.map(|(_, value)| value.as_str())
    }

    /// Renames the element and those inside it, wherever `new_name` gives a name.
    pub fn rename<'a>(&mut self, new_name: &impl Fn(&str) -> Option<&'a str>) {
        if let Some(name) = new_name(&self.name) {
            self.name = name.into();
        }
        for content in &mut self.content {
            if let Content::Element(child) = content {
                child.rename(new_name);
            }
        }
    }

    /// Appends all the text inside the element, in order.
    pub fn write_text(&self, text: &mut String) {
        for content in &self.content {
            match content {
                Content::Text(part) => text.push_str(part),
                // The line break of EAD and TEI.
                Content::Element(element) if element.name == "lb" => text.push(' '),
                Content::Element(element) => element.write_text(text),
            }
        }
    }
}
