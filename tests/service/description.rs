//! Holds the API to its OpenAPI description.

use serde_json::Value;

use super::server::{Reply, Server};
use crate::support::Site;

/// The reply's JSON, which must have the shape that is described for its route.
#[track_caller]
pub fn conforming(server: &Server, method: &str, route: &str, reply: Reply, status: u16) -> Value {
    let (answer, all) = (reply.is(status), server.get("/api/openapi.json").is(200));
    let described = &all["paths"][route][method]["responses"][status.to_string()];
    let schema = &described["content"]["application/json"]["schema"];
    assert!(schema.is_object(), "{method} {route} has no {status}");
    assert_eq!(misfit(&answer, schema, &all), None, "in {answer}");
    answer
}

/// Knows as much of JSON Schema as the description uses.
fn misfit(value: &Value, schema: &Value, all: &Value) -> Option<String> {
    if let Some(path) = schema["$ref"].as_str() {
        return misfit(value, all.pointer(&path[1..]).expect(path), all);
    }
    let list = |key: &str| match &schema[key] {
        Value::Null => &[],
        Value::Array(items) => items.as_slice(),
        one => std::slice::from_ref(one),
    };
    let kinds: &[&str] = match value {
        Value::Null => &["null"],
        Value::Bool(_) => &["boolean"],
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["number", "integer"],
        Value::String(_) => &["string"],
        Value::Array(_) => &["array"],
        Value::Object(_) => &["object"],
    };
    let some =
        |key, fits: &dyn Fn(&Value) -> bool| list(key).is_empty() || list(key).iter().any(fits);
    let fits = some("type", &|kind| kinds.contains(&kind.as_str().unwrap()))
        && some("enum", &|known| known == value)
        && some("anyOf", &|choice| misfit(value, choice, all).is_none())
        && list("required").iter().all(|key| value.get(key.as_str().unwrap()).is_some());
    if !fits {
        return Some(format!("{value} is not {schema}"));
    }
    let items = value.as_array().into_iter().flatten().map(|item| (item, &schema["items"]));
    let fields = value.as_object().into_iter().flatten().map(|(key, field)| {
        (field, schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]))
    });
    let parts = items.chain(fields).chain(list("allOf").iter().map(|part| (value, part)));
    parts.into_iter().find_map(|(value, schema)| misfit(value, schema, all))
}

#[test]
fn every_described_route_but_health_is_there_and_needs_a_token() {
    let site = Site::new();
    site.write("bibpipe.yaml", "tokens: {name: staff, secret: abcdefghijklmnop, pipes: '*'}");
    let server = Server::start(&site);
    let description = server.get("/api/openapi.json").is(200);
    let routes = description["paths"].as_object().unwrap();
    assert!(routes.len() > 10);
    for (route, methods) in routes {
        let method = methods.as_object().unwrap().keys().next().unwrap().to_uppercase();
        let reply = server.call(&method, &route.replace(['{', '}'], ""), &[], b"");
        assert_eq!(reply.status, if route == "/health" { 200 } else { 401 }, "{route}");
    }
}
