//! Takes a dev server's lines from the command that collects them.

use std::io;

use axum::{body::Body, extract::State};
use futures_util::{StreamExt, TryStreamExt};
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
};

use super::{
    App,
    json::{JsonResult, Params, done},
};
use crate::{fault::Kind, limits::SERVER_LINE_CHARS, protocol::OutputSource};

/// JSON spells a character in at most six bytes.
const LONGEST_JSON: usize = SERVER_LINE_CHARS * 7;

pub async fn receive(State(app): State<App>, Params(source): Params<OutputSource>, body: Body) -> JsonResult {
    let bytes = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LONGEST_JSON));
    app.hub.receive_server_line(&source, None);
    while let Some(json) = lines.next().await {
        let line = json.ok().and_then(|json| serde_json::from_str(&json).ok());
        let line =
            line.ok_or_else(|| Kind::Invalid.because("A line of the body is wrong. Send one JSON object a line."))?;
        app.hub.receive_server_line(&source, Some(line));
    }
    done()
}
