import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { writeResult } from '../../io/write-result.ts';
import { writeAtomically } from '../../io/write.ts';
import { requestSchema } from '../../schema/request.ts';
import type { Result } from '../../schema/result.ts';

const entrySchema = z.object({
  id: z.string(),
  fileName: z.string(),
  title: z.string(),
  description: z.string(),
  tooltip: z.string(),
  name: z.string().optional(),
  /** What the run is compared with others by. Release 0.1.0 did not store it. */
  inputs: z
    .object({
      request: requestSchema,
      directory: z.string(),
      sha256: z.string().optional(),
      rowCount: z.number().optional(),
    })
    .optional(),
});
/** What a list of analyses shows of one, so that listing them reads no result. */
export type Entry = z.infer<typeof entrySchema>;

const ENTRY_FILE = 'entry.json';
const RESULT_FILE = 'result.ceteris.json';
const ID_PATTERN = /^\d+-[\da-f]+$/;

/** Unique among windows, and ordered by time. */
export function createId(): string {
  return `${Date.now()}-${randomBytes(3).toString('hex')}`;
}

export function getStartTime(id: string): Date {
  return new Date(Number.parseInt(id));
}

/**
 * While another extension host locks `workspaceStorage/ID`, as during a slow reload, VS Code hands out
 * the empty `ID-1` to `ID-9`. The history needs no lock, so every host uses that of `ID`.
 */
export function getHistoryDirectory(storagePath: string): string {
  return join(
    storagePath.replace(/(workspaceStorage[\\/][^\\/]+)-\d(?=[\\/][^\\/]+$)/, '$1'),
    'analyses',
  );
}

/** The finished runs, one directory each. No file is shared, so runs and windows cannot overwrite each other. */
export class History {
  private readonly rootDirectory: string;

  constructor(rootDirectory: string) {
    this.rootDirectory = rootDirectory;
  }

  store(entry: Entry, result: Result): Promise<void> {
    return this.createDirectory(entry, (path) => writeResult(path, result));
  }

  /** A directory without a readable entry, such as one that another window is writing, is skipped. */
  async list(): Promise<Entry[]> {
    const ids = await readdir(this.rootDirectory).catch(() => []);
    const entries = await Promise.allSettled(ids.map((id) => this.readEntry(id)));
    return entries.flatMap((entry) => (entry.status === 'fulfilled' ? [entry.value] : []));
  }

  has(id: string): boolean {
    return existsSync(this.getResultPath(id));
  }

  getResultPath(id: string): string {
    return join(this.getDirectory(id), RESULT_FILE);
  }

  async rename(id: string, name: string | undefined): Promise<void> {
    await this.writeEntry({ ...(await this.readEntry(id)), name });
  }

  /** Returns a function that restores the run from memory, unless its files could not be read. */
  async delete(id: string): Promise<(() => Promise<void>) | undefined> {
    const backup = await Promise.all([this.readEntry(id), readFile(this.getResultPath(id))]).catch(
      () => undefined,
    );
    await rm(this.getDirectory(id), { recursive: true, force: true });
    if (!backup) return undefined;
    const [entry, bytes] = backup;
    return () => this.createDirectory(entry, (path) => writeAtomically(path, bytes, []));
  }

  /** The entry is written last, so that a listed run always has its result. */
  private async createDirectory(
    entry: Entry,
    writeResultFile: (path: string) => Promise<void>,
  ): Promise<void> {
    const directory = this.getDirectory(entry.id);
    await mkdir(directory, { recursive: true });
    try {
      await writeResultFile(this.getResultPath(entry.id));
      await this.writeEntry(entry);
    } catch (error) {
      await rm(directory, { recursive: true, force: true });
      throw error;
    }
  }

  private async readEntry(id: string): Promise<Entry> {
    const text = await readFile(join(this.getDirectory(id), ENTRY_FILE), 'utf8');
    return entrySchema.parse(JSON.parse(text));
  }

  private writeEntry(entry: Entry): Promise<void> {
    return writeAtomically(
      join(this.getDirectory(entry.id), ENTRY_FILE),
      JSON.stringify(entry),
      [],
    );
  }

  private getDirectory(id: string): string {
    if (!ID_PATTERN.test(id)) throw new Error(`"${id}" does not name an analysis.`);
    return join(this.rootDirectory, id);
  }
}
