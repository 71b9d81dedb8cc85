//! Distributions, and their exact quotas.

pub(crate) mod whole;

use std::fmt::Debug;
use std::ops::RangeBounds;

use crate::largest_remainder::apportion;
use crate::{Error, ErrorKind};

/// Stops a range such as `0..u64::MAX` before it fills the memory.
const MOST_VALUES: usize = 1 << 24;

/// A distribution: values, and how often each should occur.
///
/// Nothing is ever drawn from it. It is turned into [quotas](Self::quotas), for any count. A value with a
/// weight of zero never occurs, and one that is listed twice gets two quotas.
///
/// Values keep the order in which they are given, and that order settles ties. So take them from a slice
/// or a `BTreeMap`, and not from a `HashMap`, whose order differs in each process.
///
/// Every constructor fails with [`ErrorKind::Empty`] if there is no value with a weight above zero, and with
/// [`ErrorKind::TooLarge`] beyond 2^24 values.
#[derive(Debug, Clone)]
pub struct Weights<T> {
    values: Vec<T>,
    /// Each is above zero, and there is at least one.
    weights: Vec<u64>,
}

impl<T> Weights<T> {
    /// From relative weights, on any scale.
    ///
    /// ```
    /// # use stepwatch_inputs::Weights;
    /// let sizes = Weights::new([(16, 1.5), (4096, 0.5)])?;
    /// assert_eq!(sizes.quotas(100), [(&16, 75), (&4096, 25)]);
    /// # Ok::<(), stepwatch_inputs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Weight`] if a weight is negative, infinite or NaN.
    pub fn new(weights: impl IntoIterator<Item = (T, f64)>) -> Result<Self, Error> {
        let (values, weights) = unzip(weights)?;
        Self::histogram(values.into_iter().zip(whole::from_floats(&weights)?))
    }

    /// From how often each value was seen.
    ///
    /// ```
    /// # use stepwatch_inputs::Weights;
    /// let lengths = Weights::histogram([(1, 1200), (2, 0), (3, 2400)])?;
    /// assert_eq!(lengths.quotas(10), [(&1, 3), (&3, 7)]);
    /// # Ok::<(), stepwatch_inputs::Error>(())
    /// ```
    pub fn histogram(counts: impl IntoIterator<Item = (T, u64)>) -> Result<Self, Error> {
        let (values, counts) = unzip(counts)?;
        if values.is_empty() {
            let message = "the set or range is empty; give at least one value";
            return Err(Error::new(ErrorKind::Empty, message));
        }
        let (values, weights): (Vec<_>, Vec<_>) =
            values.into_iter().zip(counts).filter(|&(_, count)| count > 0).unzip();
        if values.is_empty() {
            return Err(Error::new(ErrorKind::Empty, "every weight is 0; at least one must be above 0"));
        }
        Ok(Self { values, weights })
    }

    /// Even coverage of a set or a range: the quotas differ by at most 1.
    ///
    /// ```
    /// # use stepwatch_inputs::Weights;
    /// let lengths = Weights::even(3..=5)?;
    /// assert_eq!(lengths.quotas(10), [(&3, 3), (&4, 4), (&5, 3)]);
    /// # Ok::<(), stepwatch_inputs::Error>(())
    /// ```
    pub fn even(values: impl IntoIterator<Item = T>) -> Result<Self, Error> {
        Self::histogram(values.into_iter().map(|value| (value, 1)))
    }

    /// From percentages, which must add up to 100.
    ///
    /// ```
    /// # use stepwatch_inputs::Weights;
    /// let requests = Weights::percentages([("get", 99.5), ("put", 0.5)])?;
    /// assert_eq!(requests.quotas(1000), [(&"get", 995), (&"put", 5)]);
    /// assert!(Weights::percentages([("get", 90.0), ("put", 5.0)]).is_err());
    /// # Ok::<(), stepwatch_inputs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Percentages`] if they do not, or if one is not between 0 and 100.
    pub fn percentages(percentages: impl IntoIterator<Item = (T, f64)>) -> Result<Self, Error> {
        let (values, percentages) = unzip(percentages)?;
        Self::histogram(values.into_iter().zip(whole::from_percentages(&percentages)?))
    }

    /// Drops the values outside a range. The others keep their proportions.
    ///
    /// ```
    /// # use stepwatch_inputs::Weights;
    /// let lengths = Weights::histogram([(1, 60), (2, 30), (3, 10)])?;
    /// assert_eq!(lengths.clip(2..)?.quotas(100), [(&2, 75), (&3, 25)]);
    /// # Ok::<(), stepwatch_inputs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Empty`] if no value is left.
    pub fn clip(&self, range: impl RangeBounds<T> + Debug) -> Result<Self, Error>
    where
        T: Clone + PartialOrd + Debug,
    {
        let within = self.values.iter().zip(&self.weights).filter(|(value, _)| range.contains(*value));
        Self::histogram(within.map(|(value, &weight)| (value.clone(), weight))).map_err(|_| {
            let least = self.values.iter().fold(&self.values[0], |a, b| if b < a { b } else { a });
            let most = self.values.iter().fold(least, |a, b| if b > a { b } else { a });
            let message = format!("no value lies in {range:?}; the values run from {least:?} to {most:?}");
            Error::new(ErrorKind::Empty, message)
        })
    }

    /// How often each value occurs among `count` items.
    ///
    /// The quotas add up to `count`, and each is less than 1 from its exact share: shares are rounded down,
    /// and the largest remainders get what is left. Where remainders tie, the winners are spaced evenly
    /// among the tied, so that a range is not tilted to one end. No seed has a say.
    #[must_use]
    pub fn quotas(&self, count: u64) -> Vec<(&T, u64)> {
        self.values.iter().zip(apportion(count, &self.weights)).collect()
    }

    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }

    pub(crate) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Weights<U> {
        Weights { values: self.values.iter().map(convert).collect(), weights: self.weights.clone() }
    }
}

fn unzip<T, W>(pairs: impl IntoIterator<Item = (T, W)>) -> Result<(Vec<T>, Vec<W>), Error> {
    let pairs = pairs.into_iter();
    if pairs.size_hint().0 <= MOST_VALUES {
        let (values, weights): (Vec<_>, Vec<_>) = pairs.take(MOST_VALUES + 1).unzip();
        if values.len() <= MOST_VALUES {
            return Ok((values, weights));
        }
    }
    let message = format!("the set or range is too large; it can have at most {MOST_VALUES} values");
    Err(Error::new(ErrorKind::TooLarge, message))
}
