//! Every route, with its parameters and schemas. `scripts/check_api.py` holds the server to this description.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::snapshot::{Lines, assert_kept};
use crate::server::Served;

#[test]
fn routes_and_their_schemas_stay() {
    let server = Served::new();
    let description = server.read("/api/v1/openapi.json");
    let mut walk = Walk { description: &description, lines: Lines::new(), seen: BTreeSet::new() };
    for (path, operations) in entries(&description["paths"]) {
        for (method, operation) in entries(operations) {
            walk.operation(&format!("{} {path}", method.to_uppercase()), operation);
        }
    }
    for path in ["/healthz", "/api/v1/openapi.json"] {
        walk.lines.insert(format!("GET {path} gives {}", server.get(path).status()));
    }
    assert_kept("routes", &walk.lines);
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A request may not need more than it did, and an answer may not have less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Request,
    Answer,
}

struct Walk<'a> {
    description: &'a Value,
    lines: Lines,
    seen: BTreeSet<(&'a str, Way)>,
}

impl<'a> Walk<'a> {
    fn operation(&mut self, route: &str, operation: &'a Value) {
        self.lines.insert(format!("{route} is named {}", operation["operationId"]));
        for alternative in items(&operation["security"]) {
            self.lines.insert(format!("{route} admits {alternative}"));
        }
        let required = items(&operation["parameters"]).filter(|it| it["required"] == true);
        self.needs(route, required.map(|it| &it["name"]));
        for parameter in items(&operation["parameters"]) {
            let [place, name] = ["in", "name"].map(|key| parameter[key].as_str().unwrap());
            self.schema(&format!("{route} {place} {name}"), &parameter["schema"], Way::Request);
        }
        for (kind, content) in entries(&operation["requestBody"]["content"]) {
            self.schema(&format!("{route} takes {kind}"), &content["schema"], Way::Request);
        }
        for (status, answer) in entries(&operation["responses"]) {
            for (kind, content) in entries(&answer["content"]) {
                self.schema(&format!("{route} gives {status} {kind}"), &content["schema"], Way::Answer);
            }
            if answer["content"].is_null() {
                self.lines.insert(format!("{route} gives {status}"));
            }
        }
    }

    fn needs(&mut self, place: &str, names: impl Iterator<Item = &'a Value>) {
        let names: BTreeSet<_> = names.filter_map(Value::as_str).collect();
        self.lines.insert(format!("{place} needs {names:?}"));
    }

    fn schema(&mut self, place: &str, schema: &'a Value, way: Way) {
        let kind = self.kind(place, schema, way);
        self.lines.insert(if kind.is_empty() { place.into() } else { format!("{place}: {kind}") });
    }

    /// Names the type in one line, and gives what is within it lines of its own.
    fn kind(&mut self, place: &str, schema: &'a Value, way: Way) -> String {
        if let Some(reference) = schema["$ref"].as_str() {
            let name = reference.rsplit('/').next().unwrap();
            if self.seen.insert((name, way)) {
                self.schema(name, self.description.pointer(&reference[1..]).unwrap(), way);
            }
            return name.into();
        }
        for (keyword, joint) in [("oneOf", " or "), ("anyOf", " or "), ("allOf", " and ")] {
            if let Some(parts) = schema[keyword].as_array() {
                let kinds: BTreeSet<_> = parts.iter().map(|part| self.kind(place, part, way)).collect();
                return Vec::from_iter(kinds).join(joint);
            }
        }
        self.lines.extend(items(&schema["enum"]).map(|value| format!("{place} may be {value}")));
        for (name, property) in entries(&schema["properties"]) {
            self.schema(&format!("{place}.{name}"), property, way);
        }
        if way == Way::Answer {
            self.lines.extend(items(&schema["required"]).map(|name| format!("{place} always has {name}")));
        } else if schema["properties"].is_object() {
            self.needs(place, items(&schema["required"]));
        }
        let own: Vec<_> = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str).collect();
        let inner = [&schema["items"], &schema["additionalProperties"]]
            .into_iter()
            .chain(items(&schema["prefixItems"]));
        let inner: Vec<_> =
            inner.filter(|it| it.is_object()).map(|it| self.kind(&format!("{place}[]"), it, way)).collect();
        if inner.is_empty() {
            own.join(" or ")
        } else {
            format!("{} of ({})", own.join(" or "), inner.join(", "))
        }
    }
}
