//! Numbers for configs, each of which all its measurements share.

use std::sync::Arc;

use foldhash::HashMap;
use stepwatch_model::Labels;

pub(super) struct Configs {
    /// The first is the empty one.
    configs: Vec<Arc<Labels>>,
    ids: HashMap<Arc<Labels>, u32>,
    /// Nearly always the next one too.
    latest: u32,
}

impl Default for Configs {
    fn default() -> Self {
        Self { configs: vec![Arc::default()], ids: HashMap::default(), latest: 0 }
    }
}

impl Configs {
    pub fn id(&mut self, config: &Labels) -> u32 {
        if config.is_empty() {
            return 0;
        }
        if **self.get(self.latest) != *config {
            self.latest = self.ids.get(config).copied().unwrap_or_else(|| {
                let (config, id) = (Arc::new(config.clone()), self.configs.len() as u32);
                self.configs.push(config.clone());
                self.ids.insert(config, id);
                id
            });
        }
        self.latest
    }

    pub fn get(&self, id: u32) -> &Arc<Labels> {
        &self.configs[id as usize]
    }
}
