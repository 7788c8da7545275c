//! How many units will be wanted. Real weeks vary more than Poisson's law allows, so this is a
//! negative binomial: its variance is mean + spread × mean².

/// Larger numbers are counted in packs, which bounds the work for an item.
const MOST_STEPS: f64 = 200.0;

#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub mean: f64,
    pub spread: f64,
}

impl Demand {
    /// The units that are expected to be wanted beyond this supply.
    pub fn shortfall(self, supply: f64) -> f64 {
        let pack = pack_for(supply);
        let mut left = supply / pack;
        let mut sold = 0.0;
        for chance in self.chances_of_selling(pack) {
            if left <= 0.0 || chance < 1e-7 {
                break;
            }
            sold += chance * left.min(1.0);
            left -= 1.0;
        }
        (self.mean - sold * pack).max(0.0)
    }

    /// The least supply that is enough with this chance, or else `most`.
    pub fn covered_by(self, chance: f64, most: i64) -> i64 {
        self.level(self, most, |wanted, _| wanted > 1.0 - chance)
    }

    /// Adds units, up to `most`, while `is_worth_it` says so. That is given the chance that a unit
    /// is wanted by this demand, and by the other.
    pub fn level(self, other: Self, most: i64, is_worth_it: impl Fn(f64, f64) -> bool) -> i64 {
        let pack = pack_for(self.mean.min(most as f64));
        let chances = self
            .chances_of_selling(pack)
            .zip(other.chances_of_selling(pack));
        let most_packs = (most as f64 / pack).ceil().min(50.0 * MOST_STEPS) as usize;
        let packs = chances
            .take(most_packs)
            .take_while(|&(own, other)| is_worth_it(own, other));
        most.min(packs.count() as i64 * pack as i64)
    }

    /// The chance that the first pack is wanted, then that the second is, and so on.
    fn chances_of_selling(self, pack: f64) -> impl Iterator<Item = f64> {
        let (mean, shape) = (self.mean / pack, 1.0 / self.spread);
        let step = mean / (mean + shape);
        let mut exactly = (1.0 - step).powf(shape);
        let mut more = 1.0;
        (0..).map(move |sold: u32| {
            more -= exactly;
            exactly *= step * (f64::from(sold) + shape) / f64::from(sold + 1);
            f64::max(more, 0.0)
        })
    }
}

fn pack_for(units: f64) -> f64 {
    (units / MOST_STEPS).ceil().max(1.0)
}
