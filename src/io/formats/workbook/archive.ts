// The XML parts of an Office Open XML package.
import { posix } from 'node:path';
import { crc32 } from 'node:zlib';
import { Parser } from 'saxen';
import type { Entry, ZipFile } from 'yauzl';
import { checkByteCount, MAX_WORKBOOK_BYTES, MAX_WORKBOOK_XML_BYTES } from '../../limits.ts';
import { assertFormat, type ByteSource } from '../format.ts';
import { rethrowAsFormatError } from '../library-error.ts';

export type Attributes = Record<string, string | undefined>;

/** Element names come without their namespace prefix. Attribute values are not entity-decoded. */
export interface XmlHandlers {
  onOpen(name: string, getAttributes: () => Attributes, decode: (text: string) => string): void;
  onClose?(name: string): void;
  onText?(text: string): void;
}

export interface Relationship {
  /** The last segment of the type's URI, such as "worksheet". */
  type: string;
  path: string;
}

function removePrefix(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

export class Archive {
  private readonly zip: ZipFile;
  private readonly entries: Map<string, Entry>;

  private constructor(zip: ZipFile, entries: Entry[]) {
    this.zip = zip;
    this.entries = new Map(entries.map((entry) => [entry.fileName.toLowerCase(), entry]));
  }

  static async open(file: ByteSource): Promise<Archive> {
    const remedy = 'Save the sheet as CSV, which may be far larger.';
    checkByteCount(file.source, file.size, MAX_WORKBOOK_BYTES, remedy);
    const { fromBufferPromise } = await import('yauzl');
    try {
      const zip = await fromBufferPromise(file.read(0, file.size));
      const entries = await Array.fromAsync(zip.eachEntry());
      const xmlLength = entries
        .filter(({ fileName }) => !/pivotCache|media\//i.test(fileName))
        .reduce((sum, entry) => sum + entry.uncompressedSize, 0);
      const unpacked = { name: `${file.source.name} (unpacked)` };
      checkByteCount(unpacked, xmlLength, MAX_WORKBOOK_XML_BYTES, remedy);
      return new Archive(zip, entries);
    } catch (error) {
      rethrowAsFormatError(error);
    }
  }

  has(path: string): boolean {
    return this.entries.has(path.toLowerCase());
  }

  async parse(path: string, handlers: XmlHandlers): Promise<void> {
    const entry = this.entries.get(path.toLowerCase());
    assertFormat(entry && entry.uncompressedSize <= MAX_WORKBOOK_XML_BYTES, 'a part is absent');
    const parser = new Parser()
      .on('openTag', (name, ...rest) => handlers.onOpen(removePrefix(name), ...rest))
      .on('closeTag', (name) => handlers.onClose?.(removePrefix(name)))
      .on('cdata', (text) => handlers.onText?.(text))
      .on('text', (text, decode) => handlers.onText?.(decode(text)));
    const decoder = new TextDecoder();
    let checksum = 0;
    try {
      const chunks: AsyncIterable<Buffer> = await this.zip.openReadStreamPromise(entry);
      for await (const chunk of chunks) {
        checksum = crc32(chunk, checksum);
        parser.write(decoder.decode(chunk, { stream: true }));
      }
      parser.end();
    } catch (error) {
      rethrowAsFormatError(error);
    }
    assertFormat(checksum === entry.crc32, 'a part fails its checksum');
  }

  /** The parts that the part at `path` refers to, by their identifiers. The package's path is "". */
  async readRelationships(path: string): Promise<Map<string | undefined, Relationship>> {
    const { dir, base } = posix.parse(path);
    const relationships = new Map<string | undefined, Relationship>();
    const relationshipsPath = posix.join(dir, '_rels', `${base}.rels`);
    if (!this.has(relationshipsPath)) return relationships;
    await this.parse(relationshipsPath, {
      onOpen(name, getAttributes, decode) {
        if (name !== 'Relationship') return;
        const { Id, Type = '', Target = '' } = getAttributes();
        const target = posix.resolve('/', dir, decode(Target)).slice(1);
        relationships.set(Id, { type: posix.basename(Type), path: target });
      },
    });
    return relationships;
  }
}
