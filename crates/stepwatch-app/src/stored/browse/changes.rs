//! Every change of a project, as `analyze` lists them.

use std::sync::Arc;

use stepwatch_model::{Findings, History};
use stepwatch_store::Part;

use super::Browser;
use crate::stored::Result;
use crate::stored::analysis::{Followed, stored_lanes};
use crate::stored::view::View;

impl Browser<'_> {
    /// As of the last analysis. The history's series have no samples.
    pub(crate) fn changes(&self) -> Result<Arc<(History, Findings)>> {
        self.memory.shelves.changes.get([self.edition(Part::Findings)?, self.edition(Part::Ledger)?], || {
            let view = View::as_analysed(&self.store)?;
            let (lanes, ledger) = (stored_lanes(&self.store, &view)?, view.ledger(&self.store)?);
            let Followed { history, findings, .. } = Followed::new(&view, &lanes, ledger, self.settings);
            Ok((history, findings))
        })
    }
}
