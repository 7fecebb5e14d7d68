//! The right to write a run, which one process has at a time.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;

use super::LOCK;
use crate::{Error, Result};

/// The operating system releases it however the process ends, so it is never stale.
#[derive(Debug)]
pub(super) struct Lock {
    _file: File,
}

impl Lock {
    pub(super) fn take(folder: &Path) -> Result<Self> {
        let path = folder.join(LOCK);
        let (file, is_new) = match File::create_new(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                (File::options().write(true).open(&path), false)
            }
            created => (created, true),
        };
        let file = file.map_err(Error::writing(&path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Busy {
                path: folder.to_owned(),
            }),
            // Where there are no locks, only the process that made the file may write.
            Err(TryLockError::Error(cause)) if !is_new => Err(Error::invalid(
                folder,
                format!("it cannot be locked ({cause}); if nothing is writing it, delete {LOCK}"),
            )),
            _ => Ok(Self { _file: file }),
        }
    }
}
