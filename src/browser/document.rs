//! One document's scripting context, and the ways to hand its launcher a message or a value.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::devtools::{Message, Session};
use crate::{
    fault::{Fallible, Kind},
    protocol::ToDriven,
};

/// `web/launcher/driven/channel.ts` has the same name.
const RECEIVER: &str = "__aitiFromBridge";
/// How the browser writes a closed shadow root as HTML.
const CLOSED_ROOT: &str = r#"<template shadowrootmode="closed""#;

#[derive(Clone)]
pub struct Document {
    pub session: Session,
    pub id: Value,
    /// Unlike `id`, it is not used again by another process.
    unique_id: Value,
    key: Arc<str>,
}

impl Document {
    /// `context` is from `Runtime.executionContextCreated`, and `key` is its launcher's.
    pub fn new(session: Session, context: &Value, key: Arc<str>) -> Self {
        Self { session, id: context["id"].clone(), unique_id: context["uniqueId"].clone(), key }
    }

    /// Takes a `Runtime.bindingCalled`.
    pub fn has_sent(&self, event: &Message) -> bool {
        self.session.id == event.session_id && self.id == event.params["executionContextId"]
    }

    /// Takes an event of a context's end, or of a session's.
    pub fn is_ended_by(&self, event: &Message) -> bool {
        match event.method.as_str() {
            "Runtime.executionContextDestroyed" => self.unique_id == event.params["executionContextUniqueId"],
            "Runtime.executionContextsCleared" => self.session.id == event.session_id,
            _ => self.session.id.as_deref() == Some(event.text("/sessionId")),
        }
    }

    pub fn post(&self, message: &ToDriven) {
        drop(self.evaluate(message, "0", ""));
    }

    /// Gives the launcher a function that is made from source. A syntax error is the fault's message.
    pub async fn compile(&self, id: u32, function: &str) -> Fallible<Value> {
        let evaluated = self.evaluate(&ToDriven::Value { id }, function, "").await?;
        match evaluated.pointer("/exceptionDetails/exception/description").and_then(Value::as_str) {
            Some(error) => Err(Kind::Invalid.because(error)),
            None => Ok(Value::Null),
        }
    }

    /// Hands the launcher a message, and the value of an expression that the page's policy has no say in.
    pub fn evaluate(
        &self,
        message: &ToDriven,
        expression: &str,
        source_name: &str,
    ) -> impl Future<Output = Fallible<Value>> + use<> {
        let (key, message) = (json!(*self.key), json!(json!(message).to_string()));
        self.session.send(
            "Runtime.evaluate",
            json!({
                "expression": format!("{RECEIVER}({key},{message},{expression}\n){source_name}"),
                "uniqueContextId": self.unique_id,
                // Else the app's own code could evaluate for as long as this runs.
                "allowUnsafeEvalBlockedByCSP": false,
            }),
        )
    }

    /// Gives the launcher an array of nodes, by their ids in the protocol. One that has gone is `undefined`.
    pub async fn hand_nodes(&self, id: u32, nodes: &[Value]) -> Fallible<()> {
        let group = format!("aiti-{}-{id}", self.id);
        let resolve = |node| json!({ "backendNodeId": node, "executionContextId": self.id, "objectGroup": group });
        let resolved = join_all(nodes.iter().map(|node| self.session.send("DOM.resolveNode", resolve(node)))).await;
        let objects = resolved.iter().map(|resolved| {
            let object = resolved.as_ref().ok().and_then(|resolved| resolved["object"].get("objectId"));
            object.map_or_else(|| json!({}), |object| json!({ "objectId": object }))
        });
        let first = [json!({ "value": *self.key }), json!({ "value": json!(ToDriven::Value { id }).to_string() })];
        let call = json!({
            "functionDeclaration": format!("(key,message,...nodes)=>{RECEIVER}(key,message,nodes)"),
            "arguments": first.into_iter().chain(objects).collect::<Vec<_>>(),
            "uniqueContextId": self.unique_id,
        });
        let handed = self.session.send("Runtime.callFunctionOn", call);
        self.session.tell("Runtime.releaseObjectGroup", json!({ "objectGroup": group }));
        handed.await.map(drop)
    }

    /// The launcher sees each root that a script attaches. Those that the parser made, only the protocol can find.
    pub async fn hand_closed_roots(&self, id: u32) -> Fallible<Value> {
        let read = json!({ "expression": "document", "uniqueContextId": self.unique_id });
        let object = &self.session.send("Runtime.evaluate", read).await?["result"]["objectId"];
        // The HTML costs a small part of what the whole tree does, and hardly any page has such a root.
        let html = self.session.send("DOM.getOuterHTML", json!({ "objectId": object, "includeShadowDOM": true }));
        let mut roots = Vec::new();
        if html.await?["outerHTML"].as_str().is_some_and(|html| html.contains(CLOSED_ROOT)) {
            let mut tops = vec![json!({ "objectId": object })];
            // The protocol's JSON has a limit to its depth.
            while let Some(mut top) = tops.pop() {
                (top["depth"], top["pierce"]) = (json!(DESCRIBED_DEPTH), json!(true));
                if let Ok(described) = self.session.send("DOM.describeNode", top).await {
                    gather_closed_roots(&described["node"], &mut roots, &mut tops);
                }
            }
        }
        self.hand_nodes(id, &roots).await?;
        Ok(Value::Null)
    }
}

const DESCRIBED_DEPTH: u32 = 24;

/// `undescribed` gets the nodes whose children were left out.
fn gather_closed_roots(node: &Value, roots: &mut Vec<Value>, undescribed: &mut Vec<Value>) {
    let id = &node["backendNodeId"];
    if node["shadowRootType"] == "closed" && !roots.contains(id) {
        roots.push(id.clone());
    }
    let children = node["children"].as_array();
    if children.is_none() && node["childNodeCount"].as_u64() > Some(0) {
        undescribed.push(json!({ "backendNodeId": id }));
    }
    let shadows = node["shadowRoots"].as_array().into_iter().flatten();
    for inner in children.into_iter().flatten().chain(shadows.filter(|root| root["shadowRootType"] != "user-agent")) {
        gather_closed_roots(inner, roots, undescribed);
    }
}
