// Apart from result-file.ts, whose migration imports the engine, so that the extension can bundle it.
import { createHash } from 'node:crypto';
import { dirname, relative, sep } from 'node:path';
import type * as z from 'zod';
import type { Result, resultFileSchema } from '../schema/result.ts';
import { RESULT_OUTPUT } from './output-kinds.ts';
import { writeAtomically } from './write.ts';

/** A changed coefficient is still a valid number, so only a checksum can tell that it is damaged. */
export function computeChecksum(content: unknown): string {
  const { features, model, support } = content as Result;
  const text = JSON.stringify({ features, model, support }, (_, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
  return createHash('sha256').update(text).digest('hex');
}

export async function writeResult(path: string, result: Result): Promise<void> {
  const { formatVersion, version, dataset, ...analysis } = result;
  const relativePath = dataset.path && relative(dirname(path), dataset.path).replaceAll(sep, '/');
  const content: z.infer<typeof resultFileSchema> = {
    formatVersion,
    version,
    dataset: { ...dataset, path: relativePath },
    ...analysis,
    checksum: computeChecksum(result),
  };
  await writeAtomically(
    path,
    `${JSON.stringify(content)}\n`,
    dataset.path ? [dataset.path] : [],
    RESULT_OUTPUT,
  );
}
