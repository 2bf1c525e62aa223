//! Which runs to make.

use futures_util::{Stream, StreamExt, stream};

use super::conversation::Conversation;
use super::{Delivery, Mode, Run, Scenario, Trial};
use crate::finding::Finding;
use crate::model::Client;
use crate::secrets;
use crate::wire::Call;

pub struct Plan {
    pub scenario: Scenario,
    /// The calls of the transcripts.
    pub recorded: Vec<Call>,
    pub models: Vec<String>,
    pub modes: Vec<Mode>,
    /// For each model and mode.
    pub repeats: usize,
    pub max_rounds: usize,
    pub max_output_tokens: Option<u32>,
    pub delivery: Delivery,
    /// How many runs may be under way at once.
    pub jobs: usize,
}

impl Plan {
    pub fn run_count(&self) -> usize {
        self.models.len() * self.modes.len() * self.repeats
    }

    /// Each run as it ends, with the provider's failure if that ended it. Every cell of the table gets its first run
    /// before any gets a second, so a trial that is stopped still compares them.
    pub fn runs<'a>(&'a self, client: &'a Client) -> impl Stream<Item = (Run, Option<Finding>)> + 'a {
        let cells = move || self.models.iter().flat_map(|model| self.modes.iter().map(move |mode| (model, *mode)));
        let order = (1..=self.repeats).flat_map(move |number| cells().map(move |(model, mode)| (model, mode, number)));
        let hold =
            move |(model, mode, number): (&String, _, _)| Conversation::new(self, model, mode, number).hold(client);
        stream::iter(order).map(hold).buffer_unordered(self.jobs)
    }

    pub fn trial(&self, mut runs: Vec<Run>) -> Trial {
        runs.sort_by_key(|run| {
            let model = self.models.iter().position(|model| *model == run.model);
            (model, self.modes.iter().position(|mode| *mode == run.mode), run.number)
        });
        Trial {
            task: secrets::mask(&self.scenario.task).into_owned(),
            system: self.scenario.system.as_deref().map(|text| secrets::mask(text).into_owned()),
            tool_names: self.scenario.tools.iter().map(|tool| tool.name.clone()).collect(),
            models: self.models.clone(),
            modes: self.modes.clone(),
            max_rounds: self.max_rounds,
            delivery: self.delivery,
            judge: None,
            planned_runs: self.run_count(),
            runs,
        }
    }
}
