import { createHash } from 'node:crypto';
import { type BigIntStats, closeSync, openSync, readSync, statSync } from 'node:fs';
import type { InputError } from '../schema/errors.ts';
import { explainFileError } from './file-errors.ts';
import { FormatError } from './formats/format.ts';
import { createFileError, type DatasetSource } from './source.ts';

const CHUNK_BYTES = 2 ** 20;

export function createChangedFileError(source: DatasetSource): InputError {
  const predicate = 'changed while it was being read. Run this again once it has been saved.';
  return createFileError(source, 'changed-file', predicate);
}

function getVersion(stats?: BigIntStats): string | undefined {
  return stats && [stats.dev, stats.ino, stats.size, stats.mtimeNs].join();
}

/**
 * The bytes of a dataset, read through one file descriptor and hashed as they are read. The file's
 * identity, size and modification time at opening are kept, so that a replacement is detected.
 */
export class InputFile {
  readonly source: DatasetSource;
  readonly size: number;
  private readonly text?: Buffer;
  private readonly descriptor?: number;
  private readonly version?: string;
  private readonly hash = createHash('sha256');
  private hashedLength = 0;

  constructor(source: DatasetSource) {
    this.source = source;
    if (source.text !== undefined) {
      this.text = Buffer.from(source.text);
      this.size = this.text.length;
      return;
    }
    const stats = this.callFileSystem(() => statSync(source.path!, { bigint: true }));
    if (!stats.isFile()) {
      const predicate = stats.isDirectory()
        ? 'is a folder. Name a data file.'
        : 'is a pipe or a device. Save the data as a file, and name that.';
      throw createFileError(source, 'cannot-read', predicate);
    }
    this.size = Number(stats.size);
    this.version = getVersion(stats);
    this.descriptor = this.callFileSystem(() => openSync(source.path!, 'r'));
  }

  /** Exactly `length` bytes at `offset`. */
  read(offset: number, length: number): Buffer {
    if (!(offset >= 0 && length >= 0 && offset + length <= this.size))
      throw new FormatError('it ends before its data does');
    const bytes = this.text?.subarray(offset, offset + length) ?? this.readFile(offset, length);
    if (offset <= this.hashedLength && this.hashedLength < offset + length) {
      this.hash.update(bytes.subarray(this.hashedLength - offset));
      this.hashedLength = offset + length;
    }
    return bytes;
  }

  *readChunks(start = 0, end = this.size, chunkLength = CHUNK_BYTES): Generator<Buffer> {
    for (let offset = start; offset < end; offset += chunkLength)
      yield this.read(offset, Math.min(chunkLength, end - offset));
  }

  checkUnchanged(): void {
    if (this.text) return;
    const stats = this.callFileSystem(() =>
      statSync(this.source.path!, { bigint: true, throwIfNoEntry: false }),
    );
    if (getVersion(stats) !== this.version) throw createChangedFileError(this.source);
  }

  /** The SHA-256 of the bytes that were read, and of any that the reader skipped. */
  computeHash(): string {
    while (this.hashedLength < this.size)
      this.read(this.hashedLength, Math.min(CHUNK_BYTES, this.size - this.hashedLength));
    this.checkUnchanged();
    return this.hash.copy().digest('hex');
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }

  private readFile(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let filled = 0; filled < length;) {
      const count = this.callFileSystem(() =>
        readSync(this.descriptor!, bytes, filled, length - filled, offset + filled),
      );
      if (count === 0) throw createChangedFileError(this.source);
      filled += count;
    }
    return bytes;
  }

  private callFileSystem<T>(call: () => T): T {
    try {
      return call();
    } catch (error) {
      return explainFileError('read', this.source.path!)(error);
    }
  }
}
