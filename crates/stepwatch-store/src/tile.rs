//! A tile: the samples of one run for one bucket of slots. This encoding is stored for ever.
//!
//! Uploading a run writes only its own tiles, however long the history, and reading a series reads
//! only its own bucket.
//!
//! ```text
//! tile  = group*
//! group = head [shape] value{count} [standard error]      numbers are little-endian f64
//! head  = one byte: the slot's place in the bucket, plus 128 if a shape follows
//! shape = flags, facts, process, count                    each a LEB128 number
//! ```
//!
//! A group without a shape has that of the group before it; before the first, that is one value, with
//! facts 0 and no process. The process is stored plus one, and 0 is none. Flag 1 marks an estimate, and
//! flag 2 a standard error.

use std::ops::Range;

use stepwatch_model::Labels;

use crate::Slot;
use crate::error::{Result, StoreError};

const SLOTS_PER_BUCKET: u32 = 128;
const HAS_SHAPE: u8 = 128;
const IS_ESTIMATE: u32 = 1;
const HAS_STANDARD_ERROR: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bucket(pub u32);

impl Bucket {
    pub fn slots(self) -> Range<u32> {
        self.0 * SLOTS_PER_BUCKET..(self.0 + 1) * SLOTS_PER_BUCKET
    }
}

impl Slot {
    pub fn bucket(self) -> Bucket {
        Bucket(self.0 / SLOTS_PER_BUCKET)
    }
}

/// Where some samples came from.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Origin {
    /// A place in [`Content::facts`].
    pub facts: u32,
    /// Tells the run's processes apart. Without it, each sample is a process of its own.
    pub process: Option<u32>,
    /// The value is the harness's own summary of samples that it did not keep.
    pub is_estimate: bool,
    pub standard_error: Option<f64>,
}

/// The samples of one series that have one origin.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub slot: Slot,
    pub origin: Origin,
    /// Places in [`Content::values`]. Never empty.
    pub values: Range<usize>,
}

/// All that a run measured.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Content {
    pub facts: Vec<Labels>,
    pub groups: Vec<Group>,
    pub values: Vec<f64>,
}

impl Content {
    pub fn push(&mut self, slot: Slot, origin: Origin, values: impl IntoIterator<Item = f64>) {
        let start = self.values.len();
        self.values.extend(values);
        if self.values.len() > start {
            self.groups.push(Group { slot, origin, values: start..self.values.len() });
        }
    }

    pub fn values_of(&self, group: &Group) -> &[f64] {
        &self.values[group.values.clone()]
    }
}

type Shape = [u32; 4];
const FIRST_SHAPE: Shape = [0, 0, 0, 1];

/// Encodes groups of `content` that are all of one bucket.
pub(crate) fn encode(content: &Content, groups: &[Group], data: &mut Vec<u8>) {
    let mut previous = FIRST_SHAPE;
    for group in groups {
        let Origin { facts, process, is_estimate, standard_error } = group.origin;
        let flags =
            u32::from(is_estimate) * IS_ESTIMATE + u32::from(standard_error.is_some()) * HAS_STANDARD_ERROR;
        let shape = [flags, facts, process.map_or(0, |process| process + 1), group.values.len() as u32];
        let place = (group.slot.0 % SLOTS_PER_BUCKET) as u8;
        if std::mem::replace(&mut previous, shape) == shape {
            data.push(place);
        } else {
            data.push(place | HAS_SHAPE);
            shape.into_iter().for_each(|number| write_number(number, data));
        }
        for value in content.values_of(group).iter().chain(&standard_error) {
            data.extend_from_slice(&value.to_le_bytes());
        }
    }
}

fn write_number(mut number: u32, data: &mut Vec<u8>) {
    while number >= 128 {
        data.push(number as u8 | 128);
        number >>= 7;
    }
    data.push(number as u8);
}

fn read_number(data: &mut &[u8]) -> Option<u32> {
    let length = data.iter().take(5).position(|&byte| byte < 128)? + 1;
    let digits = data.split_off(..length)?;
    digits.iter().rev().fold(0_u64, |number, &digit| number << 7 | u64::from(digit & 127)).try_into().ok()
}

#[derive(Debug, Clone, Copy)]
pub struct Tile<'a> {
    pub(crate) bucket: Bucket,
    pub(crate) data: &'a [u8],
}

/// A tile that outlives its query.
#[derive(Debug, Clone)]
pub struct TileCopy(Bucket, Box<[u8]>);

impl TileCopy {
    pub fn bucket(&self) -> Bucket {
        self.0
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.1.len()
    }

    pub fn tile(&self) -> Tile<'_> {
        Tile { bucket: self.0, data: &self.1 }
    }
}

impl<'a> Tile<'a> {
    pub fn new(bucket: Bucket, data: &'a [u8]) -> Self {
        Self { bucket, data }
    }

    pub fn copy(self) -> TileCopy {
        TileCopy(self.bucket, self.data.into())
    }

    /// Calls `visit` with each group's slot, origin and values, as [`f64::from_le_bytes`] takes them.
    #[inline]
    pub fn for_each(self, visit: impl FnMut(Slot, Origin, &[[u8; 8]])) -> Result<()> {
        self.for_each_of(|_| true, visit)
    }

    /// The same, passing quickly over the slots that are not wanted.
    #[inline]
    pub fn for_each_of(
        self,
        is_wanted: impl Fn(Slot) -> bool,
        visit: impl FnMut(Slot, Origin, &[[u8; 8]]),
    ) -> Result<()> {
        self.decode(is_wanted, visit)
            .ok_or_else(|| StoreError::Damaged("some samples cannot be decoded".into()))
    }

    #[inline]
    fn decode(
        self,
        is_wanted: impl Fn(Slot) -> bool,
        mut visit: impl FnMut(Slot, Origin, &[[u8; 8]]),
    ) -> Option<()> {
        let (mut data, mut shape) = (self.data, FIRST_SHAPE);
        let first_slot = self.bucket.0.checked_mul(SLOTS_PER_BUCKET)?;
        while let Some(&head) = data.split_off_first() {
            if head & HAS_SHAPE != 0 {
                for number in &mut shape {
                    *number = read_number(&mut data)?;
                }
            }
            let [flags, facts, process, count] = shape;
            let values = data.split_off(..(count as usize).checked_mul(8)?)?.as_chunks().0;
            let standard_error = match flags & HAS_STANDARD_ERROR {
                0 => None,
                _ => Some(f64::from_le_bytes(data.split_off(..8)?.try_into().ok()?)),
            };
            let slot = Slot(first_slot + u32::from(head & !HAS_SHAPE));
            if !is_wanted(slot) {
                continue;
            }
            let are_finite = values.iter().all(|&value| f64::from_le_bytes(value).is_finite());
            if values.is_empty() || !are_finite || !standard_error.is_none_or(f64::is_finite) {
                return None;
            }
            let is_estimate = flags & IS_ESTIMATE != 0;
            let origin = Origin { facts, process: process.checked_sub(1), is_estimate, standard_error };
            visit(slot, origin, values);
        }
        Some(())
    }

    pub fn add_to(self, content: &mut Content) -> Result<()> {
        self.for_each(|slot, origin, values| {
            content.push(slot, origin, values.iter().copied().map(f64::from_le_bytes));
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn encoded(content: &Content) -> Vec<u8> {
        let mut data = Vec::new();
        encode(content, &content.groups, &mut data);
        data
    }

    fn decoded(data: &[u8]) -> Result<Content> {
        let mut content = Content::default();
        Tile { bucket: Bucket(2), data }.add_to(&mut content).map(|()| content)
    }

    #[test]
    fn the_encoding_is_the_released_one() {
        let mut content = Content::default();
        content.push(Slot(256), Origin::default(), [1.0]);
        let origin = Origin { facts: 300, process: Some(0), is_estimate: true, standard_error: Some(0.5) };
        content.push(Slot(383), origin, [2.0]);
        let [one, two, half] = [1.0, 2.0, 0.5].map(f64::to_le_bytes);
        assert_eq!(encoded(&content), [&[0][..], &one, &[255, 3, 172, 2, 1, 1], &two, &half].concat());
    }

    #[test]
    fn a_group_without_values_or_with_no_number_for_its_error_is_damage() {
        let [one, no_number] = [1.0, f64::NAN].map(f64::to_le_bytes);
        assert!(decoded(&[128, 0, 0, 0, 0]).is_err());
        assert!(decoded(&[&[128, 3, 0, 0, 1][..], &one, &no_number].concat()).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn any_groups_come_back_as_they_were(
            groups in prop::collection::vec(
                (256..384_u32, 0..u32::MAX, prop::option::of(0..3_u32), any::<bool>(),
                 prop::option::of(0.0..9.0), prop::collection::vec(-1e300..1e300, 1..3)),
                0..9,
            ),
        ) {
            let mut content = Content::default();
            for (slot, facts, process, is_estimate, standard_error, values) in groups {
                let facts = if facts % 4 == 0 { facts } else { 0 };
                content.push(Slot(slot), Origin { facts, process, is_estimate, standard_error }, values);
            }
            prop_assert_eq!(decoded(&encoded(&content)).unwrap(), content);
        }

        #[test]
        fn damage_gives_an_error_or_finite_values(data in prop::collection::vec(any::<u8>(), 0..40)) {
            prop_assert!(decoded(&data).iter().flat_map(|it| &it.values).all(|value| value.is_finite()));
        }
    }
}
