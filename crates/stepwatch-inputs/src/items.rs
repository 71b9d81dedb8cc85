//! Values of any type, in exact numbers.

use crate::pool::check_count;
use crate::{Error, Random, Weights};

/// A fixed collection of values, dealt in a fresh order on each call.
///
/// ```
/// use stepwatch_inputs::{Items, Random, Weights};
///
/// let hits = Items::new(1000, &Weights::percentages([(true, 90.0), (false, 10.0)])?)?;
/// let run = hits.generate(&mut Random::fresh());
/// assert_eq!(run.iter().filter(|&&hit| hit).count(), 900);
/// # Ok::<(), stepwatch_inputs::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Items<T> {
    quotas: Vec<(T, u64)>,
    count: u64,
}

impl<T: Clone> Items<T> {
    /// `count` values, each as often as its [quota](Weights::quotas) says.
    ///
    /// # Errors
    ///
    /// [`TooLarge`](crate::ErrorKind::TooLarge) beyond the [limits](crate#limits).
    pub fn new(count: u64, weights: &Weights<T>) -> Result<Self, Error> {
        Self::mix(count, [(weights, 100.0)])
    }

    /// `count` values from several distributions, each with its percentage.
    ///
    /// The count is split among the parts first, so their percentages hold however many values they have.
    ///
    /// ```
    /// # use stepwatch_inputs::{Items, Weights};
    /// let (hot, cold) = (Weights::even(0..8)?, Weights::even(8..100_000)?);
    /// let keys = Items::mix(1000, [(&hot, 80.0), (&cold, 20.0)])?;
    /// let hot_keys: u64 = keys.quotas().iter().filter(|(key, _)| **key < 8).map(|(_, n)| n).sum();
    /// assert_eq!(hot_keys, 800);
    /// # Ok::<(), stepwatch_inputs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new) and [`Weights::percentages`].
    pub fn mix<'a>(count: u64, parts: impl IntoIterator<Item = (&'a Weights<T>, f64)>) -> Result<Self, Error>
    where
        T: 'a,
    {
        check_count(count)?;
        let parts = Weights::percentages(parts)?;
        let quotas = parts.quotas(count).into_iter().flat_map(|(part, share)| part.quotas(share));
        let quotas = quotas.filter(|&(_, quota)| quota > 0).map(|(value, quota)| (value.clone(), quota));
        Ok(Self { quotas: quotas.collect(), count })
    }

    /// How many values each call of [`generate`](Self::generate) gives.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The values that occur, and how often. Any total of your own, such as bytes, is a sum over these.
    #[must_use]
    pub fn quotas(&self) -> Vec<(&T, u64)> {
        self.quotas.iter().map(|(value, quota)| (value, *quota)).collect()
    }

    /// Clones of the values, in a new order and a new allocation.
    #[must_use]
    pub fn generate(&self, random: &mut Random) -> Vec<T> {
        let mut order = Vec::with_capacity(self.count as usize);
        for (value, quota) in &self.quotas {
            order.extend(std::iter::repeat_n(value, *quota as usize));
        }
        // Cloning comes last, so that what the values own is allocated in the new order too.
        random.shuffle(&mut order);
        order.iter().copied().cloned().collect()
    }
}
