import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { quote } from '../engine/data/names.ts';
import { InputError } from '../schema/errors.ts';
import { FORMAT_VERSION, type Result, resultFileSchema } from '../schema/result.ts';
import { explainFileError } from './file-errors.ts';
import { migrateResult, type ResultV1 } from './migrate-result.ts';
import { findInconsistency } from './result-structure.ts';
import { computeChecksum } from './write-result.ts';

export { writeResult } from './write-result.ts';

/** The JSON schema that editors check a result file with. A field that has a default may be absent. */
export function createResultJsonSchema(): object {
  const schema = z.toJSONSchema(resultFileSchema, { target: 'draft-7', io: 'input' });
  return { title: 'Ceteris result', ...schema };
}

export function createDamagedResultError(fault: string, path?: string): InputError {
  const subject = path === undefined ? 'The result' : quote(path, Infinity);
  return new InputError(
    'damaged-result',
    `${subject} is damaged, or is not a Ceteris result: ${fault}. Restore it from a copy, or run the analysis again.`,
  );
}

function upgradeContent(content: unknown, path?: string): unknown {
  try {
    return migrateResult(content as ResultV1);
  } catch {
    throw createDamagedResultError('it lacks a field of format version 1', path);
  }
}

/** `path` is where the text came from. It names the file in messages, and locates the dataset. */
export function parseResult(text: string, path?: string): Result {
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch {
    throw createDamagedResultError(
      text.trim() === '' ? 'it is empty' : 'it is not complete JSON',
      path,
    );
  }
  const version = z.object({ formatVersion: z.number() }).safeParse(content).data?.formatVersion;
  if (version === undefined) throw createDamagedResultError('it has no format version', path);
  if (version > FORMAT_VERSION) {
    throw new InputError(
      'newer-result',
      `${path === undefined ? 'The result' : quote(path, Infinity)} comes from a newer version of Ceteris: its format is ${version}, and this version reads up to ${FORMAT_VERSION}. Update Ceteris to open it.`,
    );
  }
  const parsed = resultFileSchema.safeParse(
    version === 1 ? upgradeContent(content, path) : content,
  );
  if (!parsed.success) {
    const field = parsed.error.issues[0].path.map(String).join('.');
    throw createDamagedResultError(`the field ${quote(field)} is absent or wrong`, path);
  }
  const { checksum, ...result } = parsed.data;
  const inconsistency = findInconsistency(result);
  if (inconsistency) throw createDamagedResultError(inconsistency, path);
  if (checksum !== undefined && checksum !== computeChecksum(content)) {
    throw createDamagedResultError('its fitted model was changed after it was saved', path);
  }
  if (path !== undefined && result.dataset.path !== undefined) {
    result.dataset.path = resolve(dirname(path), result.dataset.path);
  }
  return result;
}

export async function readResult(path: string): Promise<Result> {
  const bytes = await readFile(path).catch(explainFileError('read', path));
  return parseResult(new TextDecoder().decode(bytes), path);
}
