//! Every route, with who may use it. The router and the guard are both made from this table.

use serde_json::{Value, json};

use super::{
    agent, browser_tabs, cockpit_socket, conversations, editor, history, human, images, mcp, owner, page_socket,
    relay_socket,
    route::{AGENT, AGENT_OR_HUMAN, ANY_ROLE, Access, HUMAN, HUMAN_OR_OWNER, OWNER, Route, get, post},
    server_output, sign_in, statics, streams, tasks, turn_changes,
};

pub fn table() -> Vec<Route> {
    let mut routes = vec![
        get("/healthz", Access::Public, statics::health),
        post("/bridge/login", Access::SignedOut, sign_in::login),
        post("/bridge/pair/start", Access::SignedOut, sign_in::start_pairing),
        post("/bridge/pair/wait", Access::SignedOut, sign_in::await_pairing),
        get("/bridge/page", Access::Page, page_socket::open),
        post("/mcp", AGENT, mcp::http::handle),
        post("/bridge/agent/register", AGENT, agent::register),
        post("/bridge/agent/leave", AGENT, agent::leave),
        get("/bridge/agent/sse", AGENT, streams::messages),
        get("/bridge/agent/attach", AGENT, relay_socket::open),
        get("/bridge/picked/sse", AGENT, streams::picks),
        post("/bridge/agent/tools/call", AGENT, agent::call_tool),
        post("/bridge/agent/answer", AGENT, agent::answer),
        post("/bridge/cancel", AGENT, agent::cancel),
        post("/bridge/ai/event", AGENT, agent::event),
        get("/bridge/picked", AGENT_OR_HUMAN, agent::picked),
        get("/bridge/inbox-status", AGENT_OR_HUMAN, history::inbox_status),
        get("/bridge/messages", AGENT_OR_HUMAN, history::messages),
        get("/bridge/agents", ANY_ROLE, agent::agents),
        get("/bridge/sessions", ANY_ROLE, agent::pages),
        get("/bridge/tools", ANY_ROLE, agent::tools),
        get("/bridge/cockpit", HUMAN, cockpit_socket::open),
        post("/bridge/push", HUMAN, human::push),
        post("/bridge/push/redirect", HUMAN, human::redirect),
        post("/bridge/push/cancel", HUMAN, human::cancel),
        post("/bridge/images", HUMAN, images::add),
        get("/bridge/images/show", HUMAN, images::show),
        post("/bridge/images/discard", HUMAN, images::discard),
        post("/bridge/context", HUMAN, human::context),
        post("/bridge/expand", HUMAN, human::expand),
        post("/bridge/picked", HUMAN, human::offer_picks),
        post("/bridge/questions/reply", HUMAN, human::reply),
        post("/bridge/questions/pause", HUMAN, human::pause),
        post("/bridge/questions/perform", HUMAN, human::perform),
        post("/bridge/page/assist", HUMAN, human::assist),
        post("/bridge/sites/revoke", HUMAN, human::revoke),
        post("/bridge/sites/ai-url", HUMAN, human::save_ai_url),
        post("/bridge/editor", HUMAN, editor::open),
        get("/bridge/connect", HUMAN, human::connect),
        get("/bridge/sign-ins", HUMAN, sign_in::list),
        get("/bridge/history", HUMAN_OR_OWNER, history::history),
        post("/bridge/login/code", HUMAN_OR_OWNER, sign_in::new_code),
        post("/bridge/pair/confirm", HUMAN_OR_OWNER, sign_in::confirm_pairing),
        post("/bridge/sign-ins/revoke", HUMAN_OR_OWNER, sign_in::revoke),
        get("/bridge/status", OWNER, owner::status),
        post("/bridge/sites/project", OWNER, owner::set_project),
        post("/bridge/sites/admit", OWNER, owner::admit),
        post("/bridge/pages/dead-end", OWNER, owner::note_dead_end),
        post("/bridge/server-output", OWNER, server_output::receive),
        post("/bridge/history/delete", OWNER, history::delete),
        post("/bridge/rotate", OWNER, owner::rotate),
        post("/bridge/stop", OWNER, owner::stop),
    ];
    routes.extend(tasks::routes());
    routes.extend(browser_tabs::routes());
    routes.extend(conversations::routes());
    routes.extend(turn_changes::routes());
    routes
}

/// For the test that tries each route with each role.
pub fn listing() -> Value {
    table()
        .iter()
        .map(|route| json!({ "method": route.method.as_str(), "path": route.path, "access": route.access }))
        .collect()
}
