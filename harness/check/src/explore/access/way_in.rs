//! All that a provider is given to get it going.

use std::sync::Arc;

use crate::api::LogIns;
use crate::model::script::{Route, Script};
use crate::play::{Author, Stage};
use crate::plugin::{Launch, Launcher};
use crate::scenario::{ProviderBlock, Settings, print_settings};

#[derive(Clone, Default)]
pub struct WayIn {
    /// Absent where the user wrote one.
    pub block: Option<ProviderBlock>,
    pub env: Vec<(String, String)>,
    /// Absent if they are refused.
    pub log_ins: Option<LogIns>,
}

/// What a stage had before the search for one of its providers.
pub(super) struct Original {
    provider: usize,
    launcher: Arc<dyn Launcher>,
    blocks: usize,
    log_ins: Arc<LogIns>,
    generated_log_in: bool,
    made_up_block_logs_in: bool,
}

impl Original {
    pub fn has_variable(&self, name: &str) -> bool {
        self.launcher.program().is_some_and(|launch| launch.env.iter().any(|(own, _)| own == name))
    }

    pub fn of(stage: &Stage, provider: usize) -> Self {
        Self {
            provider,
            launcher: stage.providers[provider].launcher.clone(),
            blocks: stage.blocks.len(),
            log_ins: stage.api.log_ins.clone(),
            generated_log_in: stage.api.generated_log_in,
            made_up_block_logs_in: stage.api.made_up_block_logs_in,
        }
    }
}

impl WayIn {
    /// Takes the place of whichever was there.
    pub(super) fn put_on(&self, stage: &mut Stage, original: &Original) {
        stage.blocks.truncate(original.blocks);
        stage.blocks.extend(self.block.clone().map(|block| (block, Author::Tool)));
        stage.providers[original.provider].launcher = match original.launcher.program() {
            Some(launch) => {
                let ours = self.env.iter().map(|(name, value)| (name.into(), value.into()));
                Arc::new(Launch { env: ours.chain(launch.env.clone()).collect(), ..launch.clone() })
            }
            None => original.launcher.clone(),
        };
        let (api, mut all) = (&mut stage.api, LogIns::clone(&original.log_ins));
        for own in self.log_ins.iter().cloned() {
            all.in_configure.extend(own.in_configure);
            all.in_any_call.extend(own.in_any_call);
        }
        api.log_ins = all.into();
        api.generated_log_in = original.generated_log_in || self.log_ins.is_some();
        api.made_up_block_logs_in =
            original.made_up_block_logs_in || (self.log_ins.is_some() && self.block.is_some());
    }

    fn routes(&self) -> impl Iterator<Item = &Route> {
        self.log_ins.iter().flat_map(|it| it.in_configure.iter().chain(&it.in_any_call))
    }

    fn print(&self, script: Script) -> String {
        let providers = Vec::from_iter(self.block.clone().filter(|block| !block.body.is_empty()));
        let api = Some(script).filter(|_| self.log_ins.is_some());
        print_settings(&Settings { providers, env: self.env.clone(), api, ..Settings::default() })
    }

    /// Tells it from any other.
    pub(super) fn to_full_text(&self) -> String {
        self.print(Script { routes: self.routes().cloned().collect(), ..Script::for_log_ins() })
    }

    /// As provider-check.hcl would have it. The replies are only named: there they would pass for the
    /// user's own, and `log_in` finds them again.
    pub fn to_settings(&self) -> String {
        let named = self.routes().map(|route| {
            format!("# `log_in` includes a made-up reply to {}.\n", route.request.text)
        });
        let has_block = self.block.as_ref().is_some_and(|block| !block.body.is_empty());
        match has_block || !self.env.is_empty() {
            true => self.print(Script::for_log_ins()) + &String::from_iter(named),
            false => String::new(),
        }
    }
}
