//! A chain as bytes, with the means to tell whether this build continues it as the saving one did.

use gibbous_draws::{Manifest, checksum};
use gibbous_sampler::{Plan, State};
use gibbous_scan::{Chain, StepError};
use serde::{Deserialize, Serialize};

use super::VERSION;

/// Sums that differ by less than this share differ only by rounding.
const ROUNDING: f64 = 1e-9;

#[derive(Serialize, Deserialize)]
struct Header<'a> {
    version: &'a str,
    simd: &'a str,
    run: u64,
    /// Of the values one iteration after the saved ones.
    next: Witness,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Witness {
    checksum: u64,
    sum: f64,
}

impl Witness {
    /// Of a state that no monitor has seen yet: one writes its redrawn values into it.
    pub(super) fn of(state: &State) -> Self {
        let values = state.values();
        let bytes: Vec<_> = values.iter().map(|value| value.to_le_bytes()).collect();
        let finite = values.iter().filter(|value| value.is_finite());
        Self {
            checksum: checksum(bytes.as_flattened()),
            // On a scale where no one large value hides the rest.
            sum: finite.map(|value| value.abs().ln_1p()).sum(),
        }
    }
}

/// Tells the checkpoints of one chain from those of any other.
pub(super) fn identity(manifest: &Manifest, place: usize) -> u64 {
    let Manifest {
        fingerprint,
        seed,
        warmup,
        thin,
        scan,
        chains,
        ..
    } = manifest;
    checksum(
        format!(
            "{fingerprint} {seed} {} {warmup} {thin} {scan}",
            chains[place]
        )
        .as_bytes(),
    )
}

/// A saved chain that waits to see the next iteration.
pub(super) struct Snapshot(Vec<u8>);

impl Snapshot {
    pub(super) fn of(chain: &Chain<State>) -> Result<Self, StepError> {
        encode(chain).map(Self)
    }

    pub(super) fn seal(self, run: u64, next: Witness) -> Result<Vec<u8>, StepError> {
        let mut bytes = encode(&Header {
            version: VERSION,
            simd: gibbous_simd::level_name(),
            run,
            next,
        })?;
        bytes.extend(self.0);
        Ok(bytes)
    }
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, StepError> {
    postcard::to_extend(value, Vec::new()).map_err(|cause| StepError::new(cause.to_string()))
}

/// The saved chain, and whether it goes on to the very same bits; or why it cannot go on.
pub(super) fn restore(
    bytes: &[u8],
    run: u64,
    plan: &Plan,
) -> Result<(Chain<State>, bool), &'static str> {
    const UNREADABLE: &str = "was saved by a build with another layout";
    let (header, bytes) = postcard::take_from_bytes::<Header>(bytes).or(Err(UNREADABLE))?;
    if header.run != run {
        return Err("belongs to another run or chain");
    }
    let Ok((chain, [])) = postcard::take_from_bytes::<Chain<State>>(bytes) else {
        return Err(UNREADABLE);
    };
    if chain.state.values().len() != plan.sampled_model().unknowns().len() {
        return Err(UNREADABLE);
    }
    let mut trial = chain.clone();
    trial.advance(plan.scan(), 1, &mut ()).or(Err(UNREADABLE))?;
    let (found, expected) = (Witness::of(&trial.state), header.next);
    // Another CPU's rounding can tip a decision, after which the values are far apart.
    let only_the_cpu_differs =
        header.version == VERSION && header.simd != gibbous_simd::level_name();
    if only_the_cpu_differs || (found.sum - expected.sum).abs() <= ROUNDING * expected.sum {
        Ok((chain, found.checksum == expected.checksum))
    } else {
        Err("was saved by a build that moves it differently")
    }
}
