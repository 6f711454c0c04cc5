import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { createStreamDecoder, ENCODING_WINDOW, loadEncodingDetector } from '../../encoding.ts';
import { checkByteCount, MAX_FILE_BYTES } from '../../limits.ts';
import type { ByteSource } from '../format.ts';
import { rethrowAsFormatError } from '../library-error.ts';

/** Chunks this small are parsed and dropped before the garbage collector has to move them. */
const CHUNK_LENGTH = 2 ** 16;
export const MAX_ROW_LENGTH = 2 ** 22;

export type ByteChunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export async function* gunzipChunks(file: ByteSource): AsyncGenerator<Buffer> {
  const compressed = Readable.from(file.readChunks(), { highWaterMark: 1 });
  // An error in either stream reaches whoever iterates over the last.
  const inflated = pipeline(compressed, createGunzip({ chunkSize: CHUNK_LENGTH }), () => {});
  let byteCount = 0;
  try {
    for await (const chunk of inflated as AsyncIterable<Buffer>) {
      byteCount += chunk.length;
      checkByteCount(file.source, byteCount, MAX_FILE_BYTES, 'Save a sample of the rows.');
      yield chunk;
    }
  } catch (error) {
    rethrowAsFormatError(error);
  }
}

/** Decodes the chunks in the encoding that is detected in their first bytes. */
export async function* decodeChunks(chunks: ByteChunks): AsyncGenerator<string> {
  const remaining = (async function* () {
    yield* chunks;
  })();
  try {
    const start: Buffer[] = [];
    for (let length = 0; length < ENCODING_WINDOW;) {
      const next = await remaining.next();
      if (next.done) break;
      start.push(next.value);
      length += next.value.length;
    }
    const detectEncoding = await loadEncodingDetector();
    const decoder = createStreamDecoder(detectEncoding(Buffer.concat(start)));
    for (const bytes of start.splice(0)) yield decoder.write(bytes);
    for await (const bytes of remaining) yield decoder.write(bytes);
    yield decoder.end() ?? '';
  } finally {
    await remaining.return();
  }
}

function normalizeLineEndings(lines: string): string {
  return lines.includes('\r') ? lines.replace(/\r\n?/g, '\n') : lines;
}

/** The text in chunks of whole lines, with every kind of line ending turned into a line feed. */
export async function* splitAtLines(
  texts: AsyncIterable<string> | string[],
): AsyncGenerator<string> {
  let remainder = '';
  for await (const text of texts) {
    for (let start = 0; start < text.length; start += CHUNK_LENGTH) {
      const chunk = text.slice(start, start + CHUNK_LENGTH);
      // A carriage return at the very end may be half of a pair.
      const end = chunk.lastIndexOf('\n') + 1 || chunk.slice(0, -1).lastIndexOf('\r') + 1;
      if (end === 0 && remainder.length < MAX_ROW_LENGTH) {
        remainder += chunk;
        continue;
      }
      yield normalizeLineEndings(remainder + chunk.slice(0, end));
      remainder = chunk.slice(end);
    }
  }
  if (remainder !== '') yield normalizeLineEndings(remainder);
}
