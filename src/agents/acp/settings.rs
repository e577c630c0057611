//! An agent's modes, models and options as one list. ACP has three ways to offer and change them.

use serde_json::{Value, json};

use crate::{
    agents::events::text,
    protocol::{AgentSetting, SettingCategory, SettingChoice},
};

#[derive(Default)]
pub struct Settings {
    options: Vec<AgentSetting>,
    /// From before config options, which supersede these two.
    mode: Option<AgentSetting>,
    model: Option<AgentSetting>,
}

/// The choices in a list whose entries have their value under `key`, or are groups of such entries.
fn choices(list: &Value, key: &str) -> Vec<SettingChoice> {
    let entries = list.as_array().into_iter().flatten();
    let entries =
        entries.flat_map(|entry| entry["options"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice));
    let choice = |entry: &Value| {
        let value = entry[key].as_str()?;
        let (name, description) = (entry["name"].as_str().unwrap_or(value), entry["description"].as_str());
        Some(SettingChoice { value: value.into(), name: name.into(), description: description.map(str::to_owned) })
    };
    entries.filter_map(choice).collect()
}

/// Only a select has a text as its value. aiti does not advertise the other types.
fn read_option(option: &Value) -> Option<AgentSetting> {
    let id = option["id"].as_str()?;
    let category = match option["category"].as_str().unwrap_or(id) {
        "mode" => SettingCategory::Mode,
        "model" => SettingCategory::Model,
        _ => SettingCategory::Other,
    };
    Some(AgentSetting {
        id: id.into(),
        name: option["name"].as_str().unwrap_or(id).into(),
        category,
        value: option["currentValue"].as_str()?.into(),
        choices: choices(&option["options"], "value"),
    })
}

impl Settings {
    /// From the answer that opens a session.
    pub fn of_session(opened: &Value) -> Self {
        let setting = |name: &str, category, current: &Value, choices| {
            let value = current.as_str()?.into();
            Some(AgentSetting { id: name.to_lowercase(), name: name.into(), category, value, choices })
        };
        let (modes, models) = (&opened["modes"], &opened["models"]);
        let mode_choices = choices(&modes["availableModes"], "id");
        let model_choices = choices(&models["availableModels"], "modelId");
        let mut settings = Self {
            options: Vec::new(),
            mode: setting("Mode", SettingCategory::Mode, &modes["currentModeId"], mode_choices),
            model: setting("Model", SettingCategory::Model, &models["currentModelId"], model_choices),
        };
        settings.replace_options(opened);
        settings
    }

    pub fn list(&self) -> Vec<AgentSetting> {
        let is_superseded = |old: &AgentSetting| {
            self.options.iter().any(|option| option.category == old.category || option.id == old.id)
        };
        let older = self.mode.iter().chain(&self.model).filter(|old| !is_superseded(old));
        older.chain(&self.options).cloned().collect()
    }

    pub fn of_category(&self, category: SettingCategory) -> Option<AgentSetting> {
        self.list().into_iter().find(|setting| setting.category == category)
    }

    /// Does nothing if the message has no `configOptions`.
    pub fn replace_options(&mut self, message: &Value) {
        if let Some(options) = message["configOptions"].as_array() {
            self.options = options.iter().filter_map(read_option).collect();
        }
    }

    pub fn note_value(&mut self, id: &str, value: &str) {
        let all = self.options.iter_mut().chain(&mut self.mode).chain(&mut self.model);
        all.filter(|setting| setting.id == id).for_each(|setting| setting.value = value.into());
    }

    pub fn note_mode(&mut self, update: &Value) {
        if let Some(mode) = self.of_category(SettingCategory::Mode) {
            self.note_value(&mode.id, text(&update["currentModeId"]));
        }
    }

    /// The method and the parameters that change a setting, but for the session's id.
    pub fn request_to_change(&self, id: &str, value: &str) -> (&'static str, Value) {
        let is_option = self.options.iter().any(|option| option.id == id);
        match id {
            "mode" if !is_option => ("session/set_mode", json!({ "modeId": value })),
            "model" if !is_option => ("session/set_model", json!({ "modelId": value })),
            _ => ("session/set_config_option", json!({ "configId": id, "value": value })),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_config_option_supersedes_the_older_form_of_its_category() {
        let grouped = json!([{ "group": "g", "options": [{ "value": "a" }, { "value": "b" }] }]);
        let settings = Settings::of_session(&json!({
            "modes": { "currentModeId": "ask", "availableModes": [{ "id": "ask" }] },
            "models": { "currentModelId": "old", "availableModels": [] },
            "configOptions": [
                { "id": "llm", "category": "model", "currentValue": "a", "options": grouped },
                { "id": "fast", "type": "boolean", "currentValue": true },
            ],
        }));
        let listed: Vec<_> = settings.list().into_iter().map(|setting| (setting.id, setting.choices.len())).collect();
        assert_eq!(listed, [("mode".into(), 1), ("llm".into(), 2)]);
        assert_eq!(settings.request_to_change("mode", "ask").0, "session/set_mode");
        assert_eq!(settings.request_to_change("llm", "b").0, "session/set_config_option");
    }
}
