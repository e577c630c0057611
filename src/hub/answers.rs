//! Whether a value answers its card, and what the agent is told besides.

use serde_json::{Value, json};

use crate::{
    fault::{Fallible, Kind},
    limits,
    protocol::{Card, CardAnswer},
};

/// The answer, and the value as the agent gets it.
pub(super) fn checked(card: &Card, mut value: Value) -> Fallible<(CardAnswer, Value)> {
    let answer = CardAnswer::read(card, &value).filter(|answer| match (answer, card) {
        (CardAnswer::Confirm { approved, custom, .. }, _) => approved.is_some() || custom.is_some(),
        (CardAnswer::Grant { approved, .. } | CardAnswer::Permission { approved }, _) => *approved,
        (CardAnswer::Choose { index, indexes, custom, .. }, Card::Choose { choices, multiple }) => {
            let (field, chosen) = if *multiple {
                let labels =
                    |indexes: &Vec<usize>| indexes.iter().map(|at| choices.get(*at)).collect::<Option<Vec<_>>>();
                ("labels", indexes.as_ref().and_then(labels).map(|labels| json!(labels)))
            } else {
                ("label", index.and_then(|at| choices.get(at)).map(|label| json!(label)))
            };
            // An answer of the human's own stands alone, or beside the options that they ticked.
            let valid = chosen.is_some() || (custom.is_some() && indexes.is_none());
            if let Some(chosen) = chosen {
                value[field] = chosen;
            }
            if let Some(text) = custom {
                (value["index"], value["label"], value["custom"]) = (json!(-1), json!(text), json!(true));
            }
            valid
        }
        _ => true,
    });
    if !matches!(card, Card::Screenshot { .. } | Card::Gesture { .. }) {
        limits::check_message(&value.to_string())?;
    }
    answer.map(|answer| (answer, value)).ok_or_else(|| {
        Kind::Invalid.because("That value does not answer this card. docs/http-api.md gives each shape.")
    })
}

#[cfg(test)]
mod tests;
