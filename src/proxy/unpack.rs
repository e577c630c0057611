//! Undoes a response's compression and UTF-16, as streams, so that no body is ever held whole.

use std::{io, pin::Pin};

use async_compression::tokio::bufread::{BrotliDecoder, DeflateDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use axum::body::{Body, Bytes};
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tokio::io::{AsyncRead, AsyncReadExt, BufReader};
use tokio_util::{
    bytes::BytesMut,
    codec::{Decoder, FramedRead},
    io::{ReaderStream, StreamReader},
};

pub type Chunks = BoxStream<'static, io::Result<Bytes>>;
type Reader = Pin<Box<dyn AsyncRead + Send>>;

/// Each layer of compression has a window of several megabytes.
const MOST_CODINGS: usize = 4;
const CHUNK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

/// The codings of a `Content-Encoding`, outermost first. `None` if the proxy cannot undo them.
pub fn codings(header: &str) -> Option<Vec<Coding>> {
    let names = header.rsplit(',').map(str::trim).filter(|name| !matches!(*name, "" | "identity"));
    let coding = |name| match name {
        "gzip" | "x-gzip" => Some(Coding::Gzip),
        "deflate" => Some(Coding::Deflate),
        "br" => Some(Coding::Brotli),
        "zstd" => Some(Coding::Zstd),
        _ => None,
    };
    names.map(coding).collect::<Option<Vec<_>>>().filter(|codings| codings.len() <= MOST_CODINGS)
}

/// The body in an encoding that extends ASCII. UTF-16 becomes UTF-8 with a BOM, which outranks any declared charset.
pub fn unpack(body: Body, codings: Vec<Coding>, content_type: String) -> Chunks {
    let unpacking = async move {
        let mut reader: Reader = Box::pin(StreamReader::new(body.into_data_stream().map_err(io::Error::other)));
        for coding in codings {
            reader = decompress(reader, coding).await?;
        }
        let (start, reader) = peek(reader).await?;
        let unit = match start[..] {
            [0xfe, 0xff] => u16::from_be_bytes,
            [0xff, 0xfe] => u16::from_le_bytes,
            [0, _] if content_type.contains("utf-16") => u16::from_be_bytes,
            [_, 0] if content_type.contains("utf-16") => u16::from_le_bytes,
            _ => return io::Result::Ok(ReaderStream::with_capacity(reader, CHUNK_BYTES).boxed()),
        };
        let added_mark = start.contains(&0).then(|| Ok(Bytes::from("\u{feff}")));
        Ok(stream::iter(added_mark).chain(FramedRead::new(reader, Utf16 { unit })).boxed())
    };
    stream::once(unpacking).try_flatten().boxed()
}

/// The first two bytes, and a reader that still gives them.
async fn peek(mut reader: Reader) -> io::Result<(Vec<u8>, Reader)> {
    let mut start = Vec::new();
    (&mut reader).take(2).read_to_end(&mut start).await?;
    Ok((start.clone(), Box::pin(io::Cursor::new(start).chain(reader))))
}

async fn decompress(packed: Reader, coding: Coding) -> io::Result<Reader> {
    let (start, packed) = peek(packed).await?;
    let packed = BufReader::new(packed);
    Ok(match (coding, &start[..]) {
        (_, []) => Box::pin(packed),
        (Coding::Gzip, _) => Box::pin(GzipDecoder::new(packed)),
        // Browsers take "deflate" with or without zlib's header, which ends in a checksum (RFC 1950).
        (Coding::Deflate, &[method, flags]) if method & 15 == 8 && u16::from_be_bytes([method, flags]) % 31 == 0 => {
            Box::pin(ZlibDecoder::new(packed))
        }
        (Coding::Deflate, _) => Box::pin(DeflateDecoder::new(packed)),
        (Coding::Brotli, _) => Box::pin(BrotliDecoder::new(packed)),
        (Coding::Zstd, _) => {
            // A server that streams may send a frame for each flush.
            let mut decoder = ZstdDecoder::new(packed);
            decoder.multiple_members(true);
            Box::pin(decoder)
        }
    })
}

struct Utf16 {
    unit: fn([u8; 2]) -> u16,
}

impl Decoder for Utf16 {
    type Item = Bytes;
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Bytes>> {
        let mut units: Vec<_> = bytes.as_chunks().0.iter().copied().map(self.unit).collect();
        // The first half of a surrogate pair waits for the second.
        units.pop_if(|last| (0xd800..0xdc00).contains(last));
        drop(bytes.split_to(units.len() * 2));
        Ok((!units.is_empty()).then(|| String::from_utf16_lossy(&units).into()))
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Bytes>> {
        let broken_end = |bytes: &mut BytesMut| (!bytes.split().is_empty()).then(|| Bytes::from("\u{fffd}"));
        Ok(self.decode(bytes)?.or_else(|| broken_end(bytes)))
    }
}
