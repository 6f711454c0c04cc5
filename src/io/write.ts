import { randomInt } from 'node:crypto';
import type { BigIntStats } from 'node:fs';
import { access, constants, open, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { quote } from '../engine/data/names.ts';
import { InputError } from '../schema/errors.ts';
import { explainFileError } from './file-errors.ts';
import type { OutputKind } from './output-kinds.ts';

/** Enough for the header of the widest table, and for a result whose keys an editor has sorted. */
const SNIFF_LENGTH = 2 ** 24;

function statIfPresent(path: string): Promise<BigIntStats | undefined> {
  return stat(path, { bigint: true }).catch(() => undefined);
}

async function readStart(path: string, size: bigint): Promise<string> {
  const handle = await open(path);
  try {
    const { buffer, bytesRead } = await handle.read(
      Buffer.alloc(Math.min(Number(size), SNIFF_LENGTH)),
    );
    return buffer.toString('latin1', 0, bytesRead);
  } finally {
    await handle.close();
  }
}

/** Creates and removes a temporary file named as the atomic write's will be. */
async function probeDirectory(path: string): Promise<void> {
  const probePath = `${await realpath(path).catch(() => path)}.${randomInt(1e9, 1e10)}`;
  await writeFile(probePath, '', { flag: 'wx' });
  await rm(probePath);
}

/** Refuses a path that cannot be written, leads to a protected file by any name, or holds a file not of `kind`. */
export async function checkDestination(
  path: string,
  protectedPaths: string[],
  kind?: OutputKind,
): Promise<void> {
  const existing = await statIfPresent(path);
  for (const protectedPath of protectedPaths) {
    const other = await statIfPresent(protectedPath);
    const sameFile = existing && existing.ino === other?.ino && existing.dev === other.dev;
    if (sameFile || resolve(path) === resolve(protectedPath)) {
      throw new InputError(
        'protected-path',
        `Writing ${quote(path, Infinity)} would overwrite an input of this analysis. Choose another name.`,
      );
    }
  }
  if (existing && !existing.isFile()) {
    throw new InputError(
      'cannot-write',
      `Cannot write ${quote(path, Infinity)}: it is a ${existing.isDirectory() ? 'folder' : 'device'}. Name a file.`,
    );
  }
  const explain = explainFileError('write', path);
  if (
    kind &&
    existing?.size &&
    !kind.matches(await readStart(path, existing.size).catch(explain))
  ) {
    throw new InputError(
      'protected-path',
      `${quote(path, Infinity)} exists and is not ${kind.name}, so it will not be overwritten. Choose another name, or delete it first.`,
    );
  }
  if (existing) await access(path, constants.W_OK).catch(explain);
  await probeDirectory(path).catch(explain);
}

/** Writes a file whole or not at all: whatever goes wrong, an earlier file of that name is left as it was. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array | Iterable<string> | AsyncIterable<string>,
  protectedPaths: string[],
  kind?: OutputKind,
): Promise<void> {
  await checkDestination(path, protectedPaths, kind);
  // The library's own write takes no stream, and overlooks a short write on a full disk.
  const tmpfileCreated = (temporaryPath: string): Promise<void> =>
    writeFile(temporaryPath, content);
  await writeFileAtomic(path, '', { tmpfileCreated }).catch(explainFileError('write', path));
}
