//! Reads the tree into typed settings through serde, keeping places in every mistake.

use std::{borrow::Cow, cell::Cell, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{
    self, Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor,
};

use super::{Entry, Node, Value, unindented};
use crate::model::{Located, Mistake, names};

/// serde has no way to pass a node through whole, so it goes round by this slot, under this name.
const HAND_OVER: &str = "$bibpipe::Node";

thread_local! {
    static HANDED_OVER: Cell<Option<Node>> = const { Cell::new(None) };
}

impl Node {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Mistake> {
        T::deserialize(self).map_err(|mistake| mistake.at(&self.place))
    }

    fn seed<'de, S: DeserializeSeed<'de>>(&self, seed: S) -> Result<S::Value, Mistake> {
        seed.deserialize(self).map_err(|mistake| mistake.at(&self.place))
    }

    fn number<T: std::str::FromStr>(&self, what: &str) -> Result<T, Mistake> {
        let text = self.text().map_err(|_| self.expected(what))?;
        let wrong = |_| self.place.mistake(format!("expected {what}, but found {text:?}"));
        text.trim().parse().map_err(wrong)
    }
}

impl de::Error for Mistake {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::new(cause)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(format!("`{key}` is missing")).fix(format!("add a line `{key}: …`"))
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::new(format!("`{key}` is set twice")).fix("keep one of the two")
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident $what:literal,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
            visitor.$visit(self.number($what)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &Node {
    type Error = Mistake;

    numbers! {
        deserialize_u8 visit_u8 "a whole number from 0 to 255",
        deserialize_u16 visit_u16 "a whole number from 0 to 65535",
        deserialize_u32 visit_u32 "a whole number, 0 or more",
        deserialize_u64 visit_u64 "a whole number, 0 or more",
        deserialize_i16 visit_i16 "a whole number",
        deserialize_i32 visit_i32 "a whole number",
        deserialize_i64 visit_i64 "a whole number",
        deserialize_f32 visit_f32 "a number",
        deserialize_f64 visit_f64 "a number",
    }

    serde::forward_to_deserialize_any! { i8 char bytes byte_buf unit unit_struct ignored_any }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match &self.value {
            Value::Empty => visitor.visit_unit(),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let text = self.text().map_err(|_| self.expected("true or false"))?;
        match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "y" | "on" | "1" => visitor.visit_bool(true),
            "false" | "no" | "n" | "off" | "0" => visitor.visit_bool(false),
            _ => Err(Mistake::new(format!("expected true or false, but found {text:?}"))),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.value {
            Value::Empty => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        if name == HAND_OVER {
            HANDED_OVER.set(Some(self.clone()));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let mut items = Items(self.items().iter());
        let list = visitor.visit_seq(&mut items)?;
        match items.0.next() {
            Some(extra) => Err(extra.place.mistake("this list has too many values")),
            None => Ok(list),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_map(Entries { rest: self.entries()?, above: None, known: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        visitor.visit_map(Entries { rest: self.entries()?, above: None, known: Some(keys) })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let empty = Node { place: self.place.clone(), value: Value::Empty };
        let (given, content) = match &self.value {
            Value::Text(text) => (text, &empty),
            Value::Map(entries) if entries.len() == 1 => (&entries[0].0.value, &entries[0].1),
            _ => return Err(self.expected(&format!("one of {}", choices.join(", ")))),
        };
        let name = names::find(given, choices)
            .ok_or_else(|| Mistake::unknown("value", given, choices.iter().copied()))?;
        visitor.visit_enum(Choice { name, content })
    }
}

struct Items<'a>(std::slice::Iter<'a, Node>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mistake> {
        self.0.next().map(|node| node.seed(seed)).transpose()
    }
}

struct Entries<'a> {
    rest: &'a [Entry],
    above: Option<&'a Entry>,
    known: Option<&'static [&'static str]>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mistake> {
        let Some((key, _)) = self.rest.first() else {
            return Ok(None);
        };
        let name = match self.known {
            None => key.value.as_ref(),
            Some(known) => names::find(key, known).ok_or_else(|| {
                let mistake = Mistake::unknown("key", key, known.iter().copied()).at(&key.place);
                unindented(mistake, self.above.filter(|_| names::closest(key, known).is_none()))
            })?,
        };
        Node::from_text(name, key.place.clone()).seed(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mistake> {
        self.above = self.rest.split_off_first();
        self.above.ok_or_else(|| Mistake::new("a value is missing"))?.1.seed(seed)
    }
}

struct Choice<'a> {
    name: &'static str,
    content: &'a Node,
}

impl<'de> de::EnumAccess<'de> for Choice<'_> {
    type Error = Mistake;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Mistake> {
        let name: de::value::StrDeserializer<Mistake> = self.name.into_deserializer();
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Choice<'_> {
    type Error = Mistake;

    fn unit_variant(self) -> Result<(), Mistake> {
        match self.content.value {
            Value::Empty => Ok(()),
            _ => Err(self.content.place.mistake(format!("`{}` takes no value", self.name))),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Mistake> {
        self.content.seed(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Mistake> {
        self.content.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        self.content.deserialize_struct("", keys, visitor)
    }
}

/// Receives the node that is handed over, and what `T` reads from it.
struct Receiver<T>(std::marker::PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Receiver<T> {
    type Value = (Node, T);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value from a YAML file")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<(Node, T), D::Error> {
        let node = HANDED_OVER.take().ok_or_else(|| de::Error::custom("not read from YAML"))?;
        Ok((node, T::deserialize(content)?))
    }
}

fn receive<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<(Node, T), D::Error> {
    from.deserialize_newtype_struct(HAND_OVER, Receiver(std::marker::PhantomData))
}

struct Unread;

impl<'de> Deserialize<'de> for Unread {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Ok(Self)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        receive(from).map(|(node, Unread)| node)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        receive(from).map(|(node, value)| Self { value, place: node.place })
    }
}

impl<T: JsonSchema> JsonSchema for Located<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

impl JsonSchema for Node {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Any".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        true.into()
    }
}
