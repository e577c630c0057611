//! `aiti stop`

use std::process::ExitCode;

use crate::client::Place;

pub async fn run(place: Place) -> anyhow::Result<ExitCode> {
    match place.find().await? {
        Some(bridge) => {
            place.stop(&bridge).await?;
            super::say("The bridge has stopped.");
        }
        None => super::say("No bridge is running."),
    }
    Ok(ExitCode::SUCCESS)
}
