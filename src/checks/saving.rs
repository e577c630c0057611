//! Makes a check from an agent's call, and writes it to the project.

use std::fs;

use serde::Serialize;
use serde_json::{Value, json};

use super::{CheckStep, FORMAT, Folder, Outcome, Plan, file, folder::file_name, rules};
use crate::{
    fault::{Fallible, Kind},
    files,
    protocol::{Action, Target},
    redact::mentions_secret,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    file: String,
    /// Of the different check that had this name. What that one proved does not hold for this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    replaced_digest: Option<String>,
}

/// For a step that has not run, so that no page has said what its field is.
fn seems_to_hold_secret(CheckStep { step, secret }: &CheckStep) -> bool {
    let Target { selector, text, name, .. } = &step.target;
    let enters_text =
        matches!(step.r#do, Action::Fill | Action::Type) && step.value.as_ref().is_some_and(|value| value != "");
    enters_text && secret.is_none() && [selector, text, name].into_iter().flatten().any(|words| mentions_secret(words))
}

impl Folder {
    /// The check of that name, if there is one. A file that aiti cannot read, such as a newer one, is an error.
    fn present(&self, name: &str) -> Fallible<Option<Plan>> {
        self.root.join(file_name(name)).symlink_metadata().is_ok().then(|| self.plan(name)).transpose()
    }

    /// `fields` has the keys of a file, and is held to the same rules. A check that it replaces passes on its sign-in.
    pub fn draft(&self, name: &str, mut fields: Value) -> Fallible<Plan> {
        rules::check_name(name).map_err(|complaint| Kind::Invalid.because(complaint))?;
        fields["format"] = json!(FORMAT);
        if let Some(sign_in) = self.present(name)?.and_then(|present| present.check.sign_in) {
            fields["signIn"] = json!(sign_in);
        }
        self.plan_of(name, file::parse_value(&fields).map_err(|complaint| Kind::Invalid.because(complaint))?)
    }

    /// `outcome` is that of the draft's replay, which has shown which fields are secret.
    pub fn save(&self, plan: &Plan, outcome: &Outcome) -> Fallible<Saved> {
        let have_run =
            outcome.step.map_or(if outcome.reason.is_some() { 0 } else { usize::MAX }, |step| step.saturating_sub(1));
        if outcome.has_written_secret || plan.check.steps.iter().skip(have_run).any(seems_to_hold_secret) {
            return Err(Kind::Invalid.because(
                "The check was not saved, since a step's `value` goes into a secret field. Leave the sign-in out: the \
                 check runs in a copy of the tab. Or give that step a `secret`, such as PASSWORD, in place of its value.",
            ));
        }
        let (file, present) = (file_name(&plan.name), self.present(&plan.name)?);
        let replaced_digest = present.as_ref().map(Plan::digest).filter(|digest| *digest != plan.digest());
        // A file that says the same keeps its comments.
        if present.is_none_or(|present| replaced_digest.is_some() || present.check.title != plan.check.title) {
            let path = files::real_path(&self.root.join(&file));
            if !path.starts_with(files::real_path(&self.root)) {
                return Err(
                    Kind::Forbidden.because(format!("{file} leads out of the project by a link, so it was not saved."))
                );
            }
            let written = fs::create_dir_all(self.path()).and_then(|()| fs::write(path, plan.check.to_text()));
            written.map_err(|cause| {
                Kind::Unavailable.because(format!("Cannot write {file}: {cause}. Check its folder's permissions."))
            })?;
        }
        Ok(Saved { file, replaced_digest })
    }
}
