//! A model with its data.

use std::path::Path;
use std::sync::Arc;

use gibbous_syntax::{Data, Source};

use crate::Result;
use crate::run::Packed;

/// A BUGS model, checked and unrolled over its data. Clones share it.
#[derive(Clone, Debug)]
pub struct Model(pub(crate) Arc<gibbous_graph::Model>, Arc<Given>);

/// What a run must store, beside the text, to make the model again.
#[derive(Debug)]
pub(crate) struct Given {
    pub(crate) data: Packed,
    pub(crate) seed: u64,
}

impl Model {
    /// `seed` matters only if the model's `data` block draws at random.
    pub fn new(source: &Source, data: Data, seed: u64) -> Result<Model> {
        let given = Given {
            data: Packed::new(&data, source.text()),
            seed,
        };
        let graph = gibbous_graph::Model::compile(source, data, seed)?;
        Ok(Model(Arc::new(graph), Arc::new(given)))
    }

    /// Reads a model file and data files of any format. Later files win where names repeat.
    pub fn read(model: impl AsRef<Path>, data: &[impl AsRef<Path>], seed: u64) -> Result<Model> {
        Model::with_files(&Source::read(model.as_ref())?, data, seed)
    }

    pub(crate) fn with_files(
        source: &Source,
        data: &[impl AsRef<Path>],
        seed: u64,
    ) -> Result<Model> {
        let mut merged = Data::default();
        for path in data {
            merged.merge(Data::read(path.as_ref())?);
        }
        Model::new(source, merged, seed)
    }

    pub(crate) fn given(&self) -> &Given {
        &self.1
    }

    pub(crate) fn fingerprint(&self) -> String {
        format!("{:016x}", self.0.fingerprint())
    }

    /// What was odd about the data without being wrong.
    pub fn warnings(&self) -> &[String] {
        self.0.warnings()
    }

    /// The unrolled model, from which [`Columns`](crate::Columns) are chosen.
    pub fn graph(&self) -> &gibbous_graph::Model {
        &self.0
    }
}
