//! Long lists, a page at a time.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

const USUAL_LIMIT: usize = 100;
const HIGHEST_LIMIT: usize = 1000;

#[derive(Debug, Clone, Copy, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// How many items to give: 100 unless told, and 1 to 1,000.
    pub limit: Option<usize>,
    /// How many to pass over.
    pub offset: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// On all pages.
    pub total: usize,
    /// The `offset` of the next page, or null on the last.
    pub next_offset: Option<usize>,
}

impl<T> Page<T> {
    pub fn map<U>(self, map: impl FnMut(T) -> U) -> Page<U> {
        Page {
            items: self.items.into_iter().map(map).collect(),
            total: self.total,
            next_offset: self.next_offset,
        }
    }
}

impl Paging {
    /// Cuts this page from the whole list.
    pub fn page<T>(&self, all: impl IntoIterator<Item = T>) -> Page<T> {
        let mut all = all.into_iter().fuse();
        let before = all.by_ref().take(self.offset.unwrap_or(0)).count();
        let items: Vec<T> =
            all.by_ref().take(self.limit.unwrap_or(USUAL_LIMIT).clamp(1, HIGHEST_LIMIT)).collect();
        let (next, total) = (before + items.len(), before + items.len() + all.count());
        Page { items, total, next_offset: (next < total).then_some(next) }
    }
}
