//! The inputs and outputs of the GitHub Action.

use serde_json::Value;

use super::snapshot::{Lines, assert_kept};

#[test]
fn the_actions_inputs_and_outputs_stay() {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../action.yml")).unwrap();
    let action: Value = serde_saphyr::from_str(&text).unwrap();
    let (inputs, outputs) = (action["inputs"].as_object().unwrap(), action["outputs"].as_object().unwrap());
    let required: Vec<_> = inputs.keys().filter(|&name| inputs[name]["required"] == true).collect();
    let mut lines = Lines::from([format!("required inputs: {required:?}")]);
    lines.extend(inputs.iter().map(|(name, input)| format!("input {name}: by default {}", input["default"])));
    lines.extend(outputs.keys().map(|name| format!("output {name}")));
    assert_kept("action", &lines);
}
