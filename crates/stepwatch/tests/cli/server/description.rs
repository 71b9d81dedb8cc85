//! The OpenAPI description.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Served;

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(references).collect(),
        Value::Object(fields) => fields.values().flat_map(references).chain(value["$ref"].as_str()).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn its_references_resolve_its_operations_are_unique_and_their_paths_are_declared() {
    let description = Served::new().read("/api/v1/openapi.json");
    let all: BTreeSet<_> = references(&description).into_iter().collect();
    assert!(all.contains("#/components/schemas/Upload"));
    let dangling: Vec<_> = all.iter().filter(|it| description.pointer(&it[1..]).is_none()).collect();
    assert!(dangling.is_empty(), "{dangling:?}");

    let mut ids = BTreeSet::new();
    for (path, operations) in description["paths"].as_object().unwrap() {
        let named: BTreeSet<_> =
            path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}')).collect();
        for operation in operations.as_object().unwrap().values() {
            assert!(ids.insert(operation["operationId"].as_str().unwrap()), "{path}");
            let in_path =
                operation["parameters"].as_array().into_iter().flatten().filter(|it| it["in"] == "path");
            assert_eq!(
                in_path.map(|it| it["name"].as_str().unwrap()).collect::<BTreeSet<_>>(),
                named,
                "{path}"
            );
        }
    }
    assert!(ids.contains("upload"));
}
