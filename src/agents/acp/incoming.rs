//! Turns an agent's updates and requests into events.
//!
//! They are read as JSON, field by field, since agents add kinds and values that the protocol's crate does not know.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use agent_client_protocol::v1::Responder;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Event, PermissionRequest, ToolCall, event::EventSender, permission::OpenAnswer, quirks, settings::Settings,
};
use crate::{
    agents::events::text,
    process::keep_tail,
    protocol::{ContextUsage, PlanStatus, PlanStep, SlashCommand},
};

const LAST_WORDS_BYTES: usize = 2000;

pub struct Incoming {
    events: EventSender,
    pub settings: Settings,
    /// `session/load` repeats the whole conversation, which aiti has already.
    pub is_replaying: bool,
    banner: Option<String>,
    turn: TurnSoFar,
}

#[derive(Default)]
pub struct TurnSoFar {
    calls: HashMap<String, ToolCall>,
    open_answers: Vec<Weak<OpenAnswer>>,
    /// A request that crosses `session/cancel` on the wire is withdrawn too.
    is_cancelled: bool,
    pub has_model_error: bool,
    /// Some agents give an error's cause only as their message.
    pub last_words: String,
}

impl Incoming {
    pub fn new(events: EventSender) -> Self {
        Self { events, settings: Settings::default(), is_replaying: false, banner: None, turn: TurnSoFar::default() }
    }

    pub fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }

    pub fn send_settings(&self) {
        self.send(Event::Settings(self.settings.list()));
    }

    pub fn take_opened_session(&mut self, opened: &Value) {
        self.settings = Settings::of_session(opened);
        self.banner = quirks::banner(opened).map(str::to_owned);
    }

    pub fn take_update(&mut self, update: &Value) {
        let listed = |key: &str| update[key].as_array().into_iter().flatten();
        self.turn.has_model_error |= quirks::is_model_error(update);
        match text(&update["sessionUpdate"]) {
            "available_commands_update" => {
                self.send(Event::Commands(listed("availableCommands").filter_map(read_command).collect()));
            }
            _ if self.is_replaying => {}
            "agent_message_chunk" if self.banner.take_if(|banner| update["content"]["text"] == *banner).is_some() => {}
            "agent_message_chunk" => {
                let words = words_of(&update["content"]);
                keep_tail(&mut self.turn.last_words, &words, LAST_WORDS_BYTES);
                self.send(Event::Text(words));
            }
            "agent_thought_chunk" => self.send(Event::Thought(words_of(&update["content"]))),
            kind @ ("tool_call" | "tool_call_update") => {
                let call = self.merge_call(update, kind == "tool_call");
                if let Some(entries) = quirks::plan_entries(&call) {
                    self.send(Event::Plan(entries.map(read_plan_step).collect()));
                }
            }
            "plan" => self.send(Event::Plan(listed("entries").map(read_plan_step).collect())),
            "usage_update" => {
                ContextUsage::deserialize(update).into_iter().for_each(|usage| self.send(Event::Usage(usage)))
            }
            "current_mode_update" => {
                self.settings.note_mode(update);
                self.send_settings();
            }
            "config_option_update" => {
                self.settings.replace_options(update);
                self.send_settings();
            }
            _ => {}
        }
    }

    pub fn take_permission_request(&mut self, params: &Value, responder: Responder) {
        let translated = quirks::call_behind_question(&params["toolCall"]);
        let call = self.merge_call(translated.as_ref().unwrap_or(&params["toolCall"]), true);
        let (request, answer) = PermissionRequest::new(call, &params["options"], responder);
        self.turn.open_answers.push(Arc::downgrade(&answer));
        if !self.turn.is_cancelled {
            self.send(Event::Permission(request));
        }
    }

    /// `may_be_new` lets an agent use the id of a finished call again.
    fn merge_call(&mut self, update: &Value, may_be_new: bool) -> ToolCall {
        let call = self.turn.calls.entry(ToolCall::id_in(update)).or_default();
        if may_be_new && call.is_over() {
            *call = ToolCall::default();
        }
        call.apply(update);
        let call = call.clone();
        self.turn.last_words.clear();
        self.send(Event::Call(call.clone()));
        call
    }

    pub fn begin_turn(&mut self) {
        self.end_turn();
        self.is_replaying = false;
    }

    pub fn cancel_turn(&mut self) {
        self.turn.is_cancelled = true;
        self.turn.open_answers.drain(..).filter_map(|answer| answer.upgrade()).for_each(|answer| answer.withdraw());
    }

    pub fn end_turn(&mut self) -> TurnSoFar {
        self.cancel_turn();
        std::mem::take(&mut self.turn)
    }
}

/// A block that is no text is named, so that it does not vanish in silence.
fn words_of(block: &Value) -> String {
    match text(&block["type"]) {
        "resource_link" => text(&block["uri"]).into(),
        kind @ ("image" | "audio" | "resource") => format!("[{kind}]"),
        _ => text(&block["text"]).into(),
    }
}

fn read_plan_step(entry: &Value) -> PlanStep {
    PlanStep {
        content: text(&entry["content"]).into(),
        status: PlanStatus::deserialize(&entry["status"]).unwrap_or_default(),
    }
}

fn read_command(command: &Value) -> Option<SlashCommand> {
    Some(SlashCommand {
        name: command["name"].as_str()?.trim_start_matches('/').into(),
        description: text(&command["description"]).into(),
        hint: command["input"]["hint"].as_str().map(str::to_owned),
    })
}
