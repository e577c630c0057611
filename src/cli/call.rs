//! `aiti call`

use std::{
    io::{IsTerminal, Read, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::{
    client::BridgeLocator,
    hub::agents::slot_key,
    limits,
    protocol::{Image, ToolAnswer, ToolRequest},
    text::{advice, mended_json},
    tools::reference,
};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// Such as page_snapshot; an unknown name lists them all
    #[arg(required_unless_present = "help")]
    tool: Option<String>,
    /// The arguments as a JSON object; - reads them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// Print help; after a tool's name, its arguments and an example
    #[arg(long, short)]
    help: bool,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let Some(tool) = args.tool.as_ref().filter(|_| !args.help) else {
        super::say(args.tool.map_or_else(|| Ok(usage()), |tool| reference::help(&tool))?.trim_end());
        return Ok(ExitCode::SUCCESS);
    };
    let text = if args.arguments == "-" { read_input()? } else { args.arguments.into_bytes() };
    let arguments: Value = serde_json::from_slice(&mended_json(&text)).context(advice(
        "The arguments are not JSON of at most 128 levels",
        r#"Quote them for your shell, like '{"query":"total"}'"#,
    ))?;
    let (bridge, project) = (locator.join_or_start().await?, super::project(None)?);
    let key = slot_key("shell", Some(&project), 1);
    // A program reads a picture as `dataUrl` inside the result. In a terminal, that would fill many screens.
    let image_part = std::io::stdout().is_terminal();
    let call =
        ToolRequest { tool: tool.clone(), args: arguments, cwd: Some(project), image_part, ..Default::default() };
    let ToolAnswer { result, is_error, image, images, .. } = bridge.call_tool(key, call).await?;
    super::say(result);
    if let Some(image) = image {
        let file = save(&image, "aiti-screenshot-")
            .context(advice("Cannot save the picture", "Set TMPDIR, or redirect the output to a file"))?;
        super::say(format!("Saved the picture as {}", file.display()));
    }
    for (part, image) in (1..).zip(&images) {
        let file = save(image, "aiti-image-")
            .context(advice("Cannot save a message's image", "Set TMPDIR, and call again"))?;
        // Not on stdout, which a program may read as JSON.
        eprintln!("Saved image part {part} as {}", file.display());
    }
    Ok(if is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn usage() -> String {
    let mut aiti = super::command();
    aiti.build();
    aiti.find_subcommand_mut("call").map(|call| call.render_help().to_string()).unwrap_or_default()
}

/// Writes a new file that only the user can read. It is outside the project, so that no commit or task takes it in.
fn save(image: &Image, prefix: &str) -> anyhow::Result<PathBuf> {
    let extension = if image.mime_type == "image/jpeg" { ".jpg" } else { ".png" };
    let mut file = tempfile::Builder::new().prefix(prefix).suffix(extension).tempfile()?;
    file.write_all(&BASE64_STANDARD.decode(&image.data)?)?;
    Ok(file.keep()?.1)
}

fn read_input() -> anyhow::Result<Vec<u8>> {
    let mut input = Vec::new();
    std::io::stdin().take(limits::BODY_BYTES as u64 + 1).read_to_end(&mut input).context("Cannot read the input")?;
    ensure!(input.len() <= limits::BODY_BYTES, "A request may have at most 16 MiB. Send less at a time.");
    Ok(input)
}
