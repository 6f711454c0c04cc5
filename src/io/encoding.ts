import iconv from 'iconv-lite';

/** The detector examines this many bytes. */
export const ENCODING_WINDOW = 4 * 2 ** 20;
const CANDIDATES = ['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'windows-1252'];

export type EncodingDetector = (bytes: Uint8Array) => string;

export async function loadEncodingDetector(): Promise<EncodingDetector> {
  const { chardet } = await import('jschardet');
  return (bytes) => {
    const { encoding } = chardet.detect(bytes, {
      includeEncodings: CANDIDATES,
      maxBytes: ENCODING_WINDOW,
    });
    // The decoder's "UTF-16" is little-endian, while the detector's has the order of its byte order mark.
    if (encoding === 'UTF-16' && bytes[0] === 0xfe) return 'utf-16be';
    // ASCII is a subset of UTF-8, and the bytes past the window may be the rest of it.
    return encoding === null || encoding === 'ascii' ? 'utf-8' : encoding;
  };
}

export function createStreamDecoder(encoding: string): {
  write(bytes: Buffer): string;
  end(): string | undefined;
} {
  return iconv.getDecoder(encoding);
}
