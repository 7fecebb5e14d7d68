//! The probability of counts of an open population (Dail and Madsen 2011, Biometrics 67, 577-587).
//!
//! At each stage the members survive independently, Poisson recruits join them, and each visit
//! sees a binomial share. The forward recursion runs over sizes up to a ceiling, and bounds the
//! probability of all paths that pass it. The ceiling rises until that is lost in rounding.

use gibbous_math::{Stream, Univariate};
use gibbous_simd::{Isa, Lanes, Task, WIDTH, Wide, dispatch};

/// The share of the probability that the paths left out may hold.
const NEGLIGIBLE: f64 = 1e-13;
/// More than underflow can take from a stage's probability.
const UNDERFLOW: f64 = 1e-290;
/// Where more sizes than this are needed the result is NaN, which samplers count and report.
const MOST_SIZES: usize = 1024;

/// The arguments of [`Function::Population`](crate::Function::Population).
#[derive(Clone, Copy)]
pub struct Population<'a> {
    /// For each stage: the probability of survival; the mean number of recruits, and that for each
    /// earlier member; the log probability that all visits miss a member; and the log probability
    /// of the counts if the largest was of everyone. The population is empty before the first.
    pub rates: &'a [f64],
    /// For each stage, the number of visits and then their counts.
    pub counts: &'a [f64],
}

struct Stage<'a> {
    survival: f64,
    /// Constant, and for each member.
    recruitment: [f64; 2],
    ln_missed: f64,
    ln_all_seen: f64,
    counts: &'a [f64],
    /// The largest count.
    least: usize,
}

impl<'a> Population<'a> {
    /// How many rates each stage has.
    pub const RATES: usize = 5;

    fn stages(self) -> Vec<Stage<'a>> {
        let mut rest = self.counts;
        let stage = |rates: &[f64]| {
            let counts = &rest[1..][..rest[0] as usize];
            rest = &rest[1 + counts.len()..];
            Stage {
                survival: rates[0],
                recruitment: [rates[1], rates[2]],
                ln_missed: rates[3],
                ln_all_seen: rates[4],
                counts,
                least: counts.iter().copied().fold(0.0, f64::max) as usize,
            }
        };
        self.rates.chunks_exact(Self::RATES).map(stage).collect()
    }

    /// Gives the log probability of the counts, and then its derivative by each rate.
    pub(crate) fn evaluate(self, out: &mut [f64]) {
        out.fill(0.0);
        let stages = self.stages();
        out[0] = match dispatch(Forward(&stages)) {
            Ok(filter) => {
                dispatch(Backward(&stages, &filter, &mut out[1..]));
                filter.ln_probability
            }
            Err(ln_probability) => ln_probability,
        };
    }

    /// Each stage's survivors and recruits, drawn jointly given the counts.
    pub fn draw(self, rng: &mut Stream) -> Vec<[f64; 2]> {
        let stages = self.stages();
        let mut path = vec![[f64::NAN; 2]; stages.len()];
        let Ok(filter) = dispatch(Forward(&stages)) else {
            return path;
        };
        let mut size = pick(filter.before(stages.len()).to_vec(), rng);
        for (t, stage) in stages.iter().enumerate().rev() {
            let (kernel, before) = (&filter.kernels[filter.kernel_of[t]], filter.before(t));
            let weight = |m: usize| match before[m] {
                0.0 => 0.0,
                share => share * kernel.probability(m, size),
            };
            let earlier = pick((0..filter.sizes).map(weight).collect(), rng);
            let survivors = stage.draw_survivors(earlier, size, rng);
            path[t] = [survivors as f64, (size - survivors) as f64];
            size = earlier;
        }
        path
    }
}

fn pick(mut weights: Vec<f64>, rng: &mut Stream) -> usize {
    let mut total = 0.0;
    for weight in &mut weights {
        total += *weight;
        *weight = total;
    }
    let part = rng.uniform() * total;
    weights.partition_point(|&sum| sum < part)
}

impl Stage<'_> {
    fn is_possible(&self) -> bool {
        (0.0..=1.0).contains(&self.survival)
            && self.recruitment.iter().all(|&mean| mean >= 0.0)
            && self.ln_all_seen > f64::NEG_INFINITY
    }

    fn draw_survivors(&self, earlier: usize, size: usize, rng: &mut Stream) -> usize {
        let mean = self.recruitment[0] + self.recruitment[1] * earlier as f64;
        let ln_weight = |survivors: usize| {
            Univariate::Binomial.ln_density(survivors as f64, &[self.survival, earlier as f64])
                + Univariate::Poisson.ln_density((size - survivors) as f64, &[mean])
        };
        let logs: Vec<_> = (0..=earlier.min(size)).map(ln_weight).collect();
        let largest = logs.iter().copied().fold(f64::MIN, f64::max);
        pick(logs.iter().map(|ln| (ln - largest).exp()).collect(), rng)
    }

    /// Fills in the probability of the counts at each size, over the largest of them.
    /// Returns the log of that largest, and whether the probability has stopped rising.
    #[inline(always)]
    fn likelihood<I: Isa>(&self, isa: I, out: &mut [f64]) -> (f64, bool) {
        // First each size's ratio to the one before, which falls as the size grows.
        let missed = isa.wide(self.ln_missed.exp());
        let mut n = isa.load(&std::array::from_fn(|k| k as f64));
        for block in out.as_chunks_mut().0 {
            let mut ratio = missed;
            for &count in self.counts.iter().filter(|&&count| count > 0.0) {
                ratio = ratio * (n / (n - isa.wide(count)));
            }
            *block = ratio.to_array();
            n = n + isa.wide(WIDTH as f64);
        }
        let (below, out) = out.split_at_mut(self.least);
        below.fill(0.0);
        let mode = out[1..].iter().take_while(|&&ratio| ratio > 1.0).count();
        let (mut ln_peak, mut rise, mut value) = (self.ln_all_seen, 1.0, 1.0);
        for cell in out[1..=mode].iter_mut().rev() {
            let ratio = std::mem::replace(cell, value);
            (value, rise) = (value / ratio, rise * ratio);
            if rise > 1e100 {
                (ln_peak, rise) = (ln_peak + f64::ln(rise), 1.0);
            }
        }
        out[0] = value;
        for k in mode + 1..out.len() {
            out[k] *= out[k - 1];
        }
        (ln_peak + rise.ln(), mode + 1 < out.len())
    }
}

#[inline(always)]
fn add_multiple<I: Isa>(isa: I, total: &mut [f64], factor: f64, x: &[f64]) {
    for (total, x) in total.as_chunks_mut().0.iter_mut().zip(x.as_chunks().0) {
        *total = isa
            .load(x)
            .mul_add(isa.wide(factor), isa.load(total))
            .to_array();
    }
}

#[inline(always)]
fn dot<I: Isa>(isa: I, a: &[f64], b: &[f64]) -> f64 {
    let mut total = isa.wide(0.0);
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        total = isa.load(a).mul_add(isa.load(b), total);
    }
    total.sum()
}

/// Fills in Poisson probabilities, and bounds that of the larger values.
fn poisson(mean: f64, out: &mut [f64]) -> f64 {
    let mode = (mean as usize).min(out.len() - 1);
    out[mode] = Univariate::Poisson.ln_density(mode as f64, &[mean]).exp();
    for n in (0..mode).rev() {
        out[n] = out[n + 1] * ((n + 1) as f64 / mean);
    }
    for n in mode + 1..out.len() {
        out[n] = out[n - 1] * (mean / n as f64);
    }
    match mean / out.len() as f64 {
        ratio if ratio < 1.0 => out[out.len() - 1] * ratio / (1.0 - ratio),
        _ => 1.0,
    }
}

/// The law of a size given the one before.
struct Kernel {
    survival: f64,
    sizes: usize,
    /// For each earlier size, the law of the next but for the survival of one member, if there is
    /// one. The probabilities and their derivatives all follow from it by shifts.
    rows: Vec<f64>,
    /// For each earlier size, a bound on the probability of passing the ceiling.
    escapes: Vec<f64>,
}

impl Kernel {
    #[inline(always)]
    fn new<I: Isa>(isa: I, stage: &Stage, sizes: usize, earlier_sizes: usize) -> Kernel {
        let (survival, [constant, each]) = (stage.survival, stage.recruitment);
        let (mut rows, mut escapes) = (vec![0.0; earlier_sizes * sizes], vec![0.0; sizes]);
        escapes[0] = poisson(constant, &mut rows[..sizes]);
        // One member's recruits, and for each size the probability that they pass the ceiling.
        let (mut young, mut overflows) = (Vec::new(), Vec::new());
        if each > 0.0 {
            young.resize(sizes, 0.0);
            let mut tail = poisson(each, &mut young);
            for &probability in young.iter().rev() {
                overflows.push(tail);
                tail += probability;
            }
        }
        // The whole law of the row before, behind zeros so that it can be read shifted.
        let mut padded = vec![0.0; 2 * sizes];
        padded[sizes..].copy_from_slice(&rows[..sizes]);
        for (m, row) in rows.chunks_exact_mut(sizes).enumerate().skip(1) {
            escapes[m] = escapes[m - 1] + dot(isa, &padded[sizes..], &overflows);
            if young.is_empty() {
                row.copy_from_slice(&padded[sizes..]);
            }
            for (k, &probability) in young.iter().enumerate() {
                let start = k - k % WIDTH;
                add_multiple(
                    isa,
                    &mut row[start..],
                    probability,
                    &padded[sizes - k + start..],
                );
            }
            escapes[m] += survival * row[sizes - 1];
            mix(isa, row, survival, &mut padded[sizes..]);
        }
        Kernel {
            survival,
            sizes,
            rows,
            escapes,
        }
    }

    #[inline(always)]
    fn row(&self, m: usize) -> &[f64] {
        &self.rows[m * self.sizes..][..self.sizes]
    }

    fn probability(&self, m: usize, n: usize) -> f64 {
        let (row, survival) = (self.row(m), if m > 0 { self.survival } else { 0.0 });
        (1.0 - survival) * row[n] + survival * n.checked_sub(1).map_or(0.0, |n| row[n])
    }
}

/// The law of a size after one more member has had its chance to survive.
#[inline(always)]
fn mix<I: Isa>(isa: I, law: &[f64], survival: f64, out: &mut [f64]) {
    let (lives, dies) = (isa.wide(survival), isa.wide(1.0 - survival));
    let mut carried = 0.0;
    for (out, block) in out
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(law.as_chunks::<WIDTH>().0)
    {
        let mut below = [carried; WIDTH];
        below[1..].copy_from_slice(&block[..WIDTH - 1]);
        *out = isa
            .load(&below)
            .mul_add(lives, isa.load(block) * dies)
            .to_array();
        carried = block[WIDTH - 1];
    }
}

/// What the forward recursion leaves.
struct Filter {
    sizes: usize,
    /// The law of the size before each stage, and after the last, given the counts until then.
    laws: Vec<f64>,
    /// Each stage's likelihood, over its mean given the earlier counts.
    likelihoods: Vec<f64>,
    kernels: Vec<Kernel>,
    kernel_of: Vec<usize>,
    ln_probability: f64,
}

impl Filter {
    #[inline(always)]
    fn before(&self, stage: usize) -> &[f64] {
        &self.laws[stage * self.sizes..][..self.sizes]
    }

    /// `None` if the ceiling is too low.
    #[inline(always)]
    fn run<I: Isa>(isa: I, stages: &[Stage], sizes: usize) -> Option<Filter> {
        let mut filter = Filter {
            sizes,
            laws: vec![0.0; (stages.len() + 1) * sizes],
            likelihoods: vec![0.0; stages.len() * sizes],
            kernels: Vec::new(),
            kernel_of: Vec::with_capacity(stages.len()),
            ln_probability: 0.0,
        };
        filter.laws[0] = 1.0;
        // Bounds the paths that have passed the ceiling, relative to those that have not.
        let (mut lost, mut partial) = (0.0, vec![0.0; sizes]);
        for (t, stage) in stages.iter().enumerate() {
            let is_as_before = t > 1
                && stages[t - 1].survival == stage.survival
                && stages[t - 1].recruitment == stage.recruitment;
            if !is_as_before {
                let earlier_sizes = if t == 0 { 1 } else { sizes };
                filter
                    .kernels
                    .push(Kernel::new(isa, stage, sizes, earlier_sizes));
            }
            filter.kernel_of.push(filter.kernels.len() - 1);
            let kernel = &filter.kernels[filter.kernels.len() - 1];
            let (before, law) = filter.laws[t * sizes..][..2 * sizes].split_at_mut(sizes);
            partial.fill(0.0);
            for (m, &share) in before.iter().enumerate().skip(1) {
                if share > 0.0 {
                    add_multiple(isa, &mut partial, share, kernel.row(m));
                }
            }
            mix(isa, &partial, stage.survival, law);
            add_multiple(isa, law, before[0], kernel.row(0));

            let likelihood = &mut filter.likelihoods[t * sizes..][..sizes];
            let (ln_peak, has_peaked) = stage.likelihood(isa, likelihood);
            let (mean, escape) = (dot(isa, law, likelihood), dot(isa, before, &kernel.escapes));
            lost = match has_peaked {
                true => lost + escape * likelihood[sizes - 1],
                false => (lost + escape) * (-ln_peak).exp(),
            };
            if mean == 0.0 && lost == 0.0 {
                filter.ln_probability = f64::NEG_INFINITY;
                return Some(filter);
            }
            lost = (lost + UNDERFLOW) / mean;
            if !(lost < NEGLIGIBLE) {
                return None;
            }
            let scale = isa.wide(mean.recip());
            let likelihood = likelihood.as_chunks_mut().0;
            for (law, likelihood) in law.as_chunks_mut().0.iter_mut().zip(likelihood) {
                *likelihood = (isa.load(likelihood) * scale).to_array();
                *law = (isa.load(law) * isa.load(likelihood)).to_array();
            }
            filter.ln_probability += ln_peak + mean.ln();
        }
        Some(filter)
    }
}

/// A ceiling that is usually high enough, from the numbers expected to go unseen.
fn first_ceiling(stages: &[Stage]) -> f64 {
    let (mut size, mut largest) = (0.0, 0.0);
    for stage in stages {
        let expected = (stage.survival + stage.recruitment[1]) * size + stage.recruitment[0];
        size = stage.least as f64 + expected * stage.ln_missed.exp();
        largest = f64::max(largest, size);
    }
    largest + 6.0 * largest.sqrt() + 10.0
}

/// Fails with a log probability of minus infinity or NaN.
struct Forward<'a>(&'a [Stage<'a>]);

impl Task for Forward<'_> {
    type Output = Result<Filter, f64>;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Self::Output {
        if !self.0.iter().all(Stage::is_possible) {
            return Err(f64::NEG_INFINITY);
        }
        let mut ceiling = first_ceiling(self.0);
        while ceiling <= MOST_SIZES as f64 {
            let sizes = (ceiling as usize).next_multiple_of(WIDTH);
            match Filter::run(isa, self.0, sizes) {
                Some(filter) if filter.ln_probability.is_finite() => return Ok(filter),
                Some(filter) if filter.ln_probability < 0.0 => return Err(f64::NEG_INFINITY),
                None if sizes < MOST_SIZES => ceiling = (1.4 * sizes as f64).min(MOST_SIZES as f64),
                _ => break,
            }
        }
        Err(f64::NAN)
    }
}

/// Fills in the derivatives of the log probability by the rates.
struct Backward<'a>(&'a [Stage<'a>], &'a Filter, &'a mut [f64]);

impl Task for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Backward(stages, filter, slopes) = self;
        let sizes = filter.sizes;
        // How much likelier each size makes the later counts, and those with this stage's too.
        let (mut later, mut ahead) = (vec![1.0; sizes], vec![0.0; sizes + 2]);
        for (t, stage) in stages.iter().enumerate().rev() {
            let slopes = &mut slopes[t * Population::RATES..][..Population::RATES];
            let (likelihood, after) = (&filter.likelihoods[t * sizes..], filter.before(t + 1));
            for n in 0..sizes {
                ahead[n] = later[n] * likelihood[n];
                slopes[3] += after[n] * later[n] * (n as f64 - stage.least as f64);
            }
            slopes[4] = 1.0;
            let kernel = &filter.kernels[filter.kernel_of[t]];
            later.fill(0.0);
            for (m, &share) in filter.before(t).iter().enumerate() {
                if share == 0.0 {
                    continue;
                }
                let (row, survival) = (kernel.row(m), if m > 0 { stage.survival } else { 0.0 });
                let (same, next) = (dot(isa, row, &ahead), dot(isa, row, &ahead[1..]));
                later[m] = same + survival * (next - same);
                let recruited = next + survival * (dot(isa, row, &ahead[2..]) - next);
                slopes[0] += share * m as f64 * (next - same);
                slopes[1] += share * (recruited - later[m]);
                slopes[2] += share * m as f64 * (recruited - later[m]);
            }
        }
    }
}
