import iconv from 'iconv-lite';
import { quote } from '../../engine/data/names.ts';
import { loadEncodingDetector } from '../encoding.ts';
import { assertFormat } from '../formats/format.ts';

/** Decodes a fixed-width text field, which ends at a NUL or is padded with spaces. */
export type FieldDecoder = (bytes: Buffer, start?: number, end?: number) => string;

function createFieldDecoder(getEncoding: (bytes: Buffer) => string): FieldDecoder {
  return (bytes, start = 0, limit = bytes.length) => {
    let end = start;
    let bits = 0;
    for (let index = start; index < limit && bytes[index] !== 0; index++) {
      bits |= bytes[index];
      if (bytes[index] !== 0x20) end = index + 1;
    }
    if (bits < 0x80) return bytes.toString('latin1', start, end);
    const field = bytes.subarray(start, end);
    return iconv.decode(field, getEncoding(field));
  };
}

/** Where the file declares no `encoding`, it is detected from the first field that is not ASCII. */
export async function loadFieldDecoder(encoding?: string): Promise<FieldDecoder> {
  if (encoding !== undefined) {
    assertFormat(iconv.encodingExists(encoding), `its encoding, ${quote(encoding)}, is unknown`);
    return createFieldDecoder(() => encoding);
  }
  const detectEncoding = await loadEncodingDetector();
  let detected: string | undefined;
  return createFieldDecoder((bytes) => (detected ??= detectEncoding(bytes)));
}
