//! The envelope of dataset, shard and model files.
//!
//! A file is a magic word of eight bytes, a format version (`u32`), records in bincode's standard encoding, and the
//! XXH3-64 checksum of all that. Fixed-size numbers are little-endian.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// The most memory that decoding one record may claim. A checkpoint of the largest network takes 800 MB.
const RECORD_LIMIT: usize = 1 << 30;

/// For telling a user who gave the wrong file what it is.
const KINDS: [(&[u8; 8], &str); 4] =
    [(b"NBW-DATA", "dataset"), (b"NBWSHARD", "shard"), (b"NBWMODEL", "model"), (b"NBW-CKPT", "checkpoint")];

/// A kind of file, and the version that this release writes.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What messages call it.
    pub name: &'static str,
    /// The first bytes.
    pub magic: &'static [u8; 8],
    /// The version.
    pub version: u32,
}

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What went wrong. Bad contents are [`io::ErrorKind::InvalidData`].
    pub cause: io::Error,
}

/// An error for contents that make no sense.
pub fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

/// Writes a temporary file and renames it to `path`, so that a failure or a kill leaves what was there.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    let write_to = |file: &File| {
        let mut buffer = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffer)?;
        buffer.flush()
    };
    let replace = || {
        let existing = fs::metadata(path).ok();
        // Renaming would replace a device or a pipe itself.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return write_to(&File::options().write(true).open(path)?);
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |path: &Path| File::create_new(path);
        let temporary =
            tempfile::Builder::new().prefix(".nbw-unfinished-").make_in(target.parent().unwrap_or(&target), create)?;
        existing.map_or(Ok(()), |metadata| temporary.as_file().set_permissions(metadata.permissions()))?;
        write_to(temporary.as_file())?;
        temporary.as_file().sync_all()?;
        temporary.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|cause| FileError { path: path.to_owned(), cause })
}

/// Appends records to a file.
pub struct RecordWriter<'a> {
    output: &'a mut dyn Write,
    checksum: Xxh3Default,
    buffer: Vec<u8>,
}

impl RecordWriter<'_> {
    /// Appends one record.
    pub fn write(&mut self, record: &impl Serialize) -> io::Result<()> {
        let config = bincode::config::standard();
        bincode::serde::encode_into_std_write(record, &mut self.buffer, config).map_err(io::Error::other)?;
        self.empty_buffer()
    }

    fn empty_buffer(&mut self) -> io::Result<()> {
        self.checksum.update(&self.buffer);
        self.output.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

/// The records of a file whose checksum is right.
pub struct RecordReader<'a>(&'a [u8]);

impl RecordReader<'_> {
    /// Takes the next record.
    pub fn read<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let config = bincode::config::standard().with_limit::<RECORD_LIMIT>();
        let (record, length) = bincode::serde::decode_from_slice(self.0, config)
            .map_err(|error| invalid(format!("a record is malformed: {error}")))?;
        self.0 = &self.0[length..];
        Ok(record)
    }
}

impl Format {
    /// Writes the records that `write` gives, atomically.
    pub fn save(self, path: &Path, write: impl FnOnce(&mut RecordWriter) -> io::Result<()>) -> Result<(), FileError> {
        write_atomically(path, |output| {
            let buffer = [&self.magic[..], &self.version.to_le_bytes()].concat();
            let mut writer = RecordWriter { output, checksum: Xxh3Default::new(), buffer };
            write(&mut writer)?;
            writer.empty_buffer()?;
            writer.output.write_all(&writer.checksum.digest().to_le_bytes())
        })
    }

    /// Checks a file and hands its records to `read`.
    pub fn load<T>(self, path: &Path, read: impl FnOnce(&mut RecordReader) -> io::Result<T>) -> Result<T, FileError> {
        let load = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            (&mut file).take(12).read_to_end(&mut bytes)?;
            self.check_header(&bytes)?;
            file.read_to_end(&mut bytes)?;
            self.decode(&bytes, read)
        };
        load().map_err(|cause| FileError { path: path.to_owned(), cause })
    }

    /// [`Self::load`] for a file in memory.
    pub fn decode<T>(self, bytes: &[u8], read: impl FnOnce(&mut RecordReader) -> io::Result<T>) -> io::Result<T> {
        self.check_header(bytes)?;
        let intact =
            bytes.split_last_chunk().filter(|(content, checksum)| xxh3_64(content) == u64::from_le_bytes(**checksum));
        let records = intact.and_then(|(content, _)| content.get(12..));
        let mut reader =
            RecordReader(records.ok_or_else(|| invalid(format!("the {} is damaged or cut short", self.name)))?);
        let value = read(&mut reader)?;
        if reader.0.is_empty() { Ok(value) } else { Err(invalid("there are bytes after the last record")) }
    }

    fn check_header(self, bytes: &[u8]) -> io::Result<()> {
        let name = self.name;
        match bytes.split_first_chunk::<8>() {
            Some((magic, rest)) if magic == self.magic => {
                match rest.first_chunk().map(|&version| u32::from_le_bytes(version)) {
                    Some(version) if version != self.version => Err(invalid(format!(
                        "the {name} has format version {version}, but this release reads {}",
                        self.version
                    ))),
                    _ => Ok(()),
                }
            }
            other => {
                Err(invalid(match KINDS.iter().find(|(magic, _)| other.is_some_and(|(found, _)| found == *magic)) {
                    Some((_, kind)) => format!("this is a {kind} file, not a {name}"),
                    None => format!("this is not an nbw {name}"),
                }))
            }
        }
    }
}
