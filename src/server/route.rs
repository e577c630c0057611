//! A route, with who may use it. `routes` has the table.

use axum::{
    handler::Handler,
    http::Method,
    routing::{self, MethodRouter},
};
use serde::Serialize;

use super::App;
use crate::hub::auth::Role::{self, Agent, Human, Owner};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Access {
    /// Anyone, from any origin.
    Public,
    /// No credential, but a browser must be on the bridge's own origin.
    SignedOut,
    /// A web page. Its socket decides whether the origin is admitted.
    Page,
    #[serde(untagged)]
    Roles(&'static [Role]),
}

pub const HUMAN: Access = Access::Roles(&[Human]);
pub const AGENT: Access = Access::Roles(&[Agent]);
pub const OWNER: Access = Access::Roles(&[Owner]);
pub const HUMAN_OR_OWNER: Access = Access::Roles(&[Human, Owner]);
pub const AGENT_OR_HUMAN: Access = Access::Roles(&[Agent, Human]);
pub const ANY_ROLE: Access = Access::Roles(&[Agent, Human, Owner]);

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    pub handler: MethodRouter<App>,
}

pub fn get<T: 'static>(path: &'static str, access: Access, handler: impl Handler<T, App>) -> Route {
    Route { method: Method::GET, path, access, handler: routing::get(handler) }
}

pub fn post<T: 'static>(path: &'static str, access: Access, handler: impl Handler<T, App>) -> Route {
    Route { method: Method::POST, path, access, handler: routing::post(handler) }
}
