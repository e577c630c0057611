//! Tells the bridge that an origin belongs to a project, for as long as this process runs.

use std::{convert::Infallible, time::Duration};

use anyhow::Context;
use reqwest::{Method, Response};

use super::BridgeLocator;
use crate::{project::Project, protocol::ClaimRequest};

const RETRY: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct ProjectClaim {
    pub locator: BridgeLocator,
    pub origin: String,
    pub root: String,
    pub server_port: Option<u16>,
}

impl ProjectClaim {
    /// The claim lasts while the response is open, so it ends with this process however that ends.
    pub async fn make(&self) -> anyhow::Result<Response> {
        let bridge = self.locator.find().await?.context("The bridge is not running")?;
        let body = ClaimRequest {
            origin: self.origin.clone(),
            root: Project::new(&self.root),
            hold: true,
            server_port: self.server_port,
        };
        super::accepted(bridge.owner(Method::POST, "/bridge/sites/project").json(&body)).await
    }

    /// Holds the claim, and makes it again with each bridge that follows.
    pub async fn keep(self, mut made: Option<Response>) -> Infallible {
        loop {
            if let Some(mut response) = made {
                while let Ok(Some(_)) = response.chunk().await {}
            }
            tokio::time::sleep(RETRY).await;
            made = self.make().await.ok();
        }
    }
}
