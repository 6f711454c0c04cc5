// What a request says about how the arms were assigned.
import Papa from 'papaparse';
import { InputError } from './errors.ts';
import type { Request } from './request.ts';

export const IMBALANCE_CODE = 'imbalance-beyond-chance';

/**
 * Whether the analysis relies on assignment by chance. An allocation implies it. If the request allows an
 * imbalance beyond chance, assignment depended on the covariates, and the propensity is modelled.
 */
export function isRandomised({
  randomised,
  allocation,
  allow,
}: Pick<Request, 'randomised' | 'allocation' | 'allow'>): boolean {
  return (randomised === true || allocation !== undefined) && !allow?.includes(IMBALANCE_CODE);
}

/** The last `=` separates a level from its share, which may be a percentage. */
const SHARE_ENTRY = /^(.*)=\s*(\d*\.?\d+)\s*%?\s*$/s;

/** `A=1,B=2` as pairs of a level and its relative share. A comma in a level needs no quotes. */
export function parseAllocation(text: string): [level: string, share: number][] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: ',' });
  const entries: [string, number][] = [];
  let pieces: string[] = [];
  for (const piece of data.flat()) {
    pieces.push(piece);
    const [, level, share] = SHARE_ENTRY.exec(pieces.join(',')) ?? [];
    if (share === undefined) continue;
    entries.push([level.trim(), Number(share)]);
    pieces = [];
  }
  const isComplete = errors.length === 0 && pieces.length === 0 && entries.length > 1;
  if (isComplete && entries.every(([, share]) => share > 0)) return entries;
  throw new InputError(
    'bad-allocation',
    `The allocation ${JSON.stringify(text)} does not give each arm a share above 0. Write it as A=1,B=2 or A=10%,B=90%.`,
  );
}

export function formatAllocation(entries: [level: string, share: number][]): string {
  return Papa.unparse([entries.map(([level, share]) => `${level}=${share}`)]);
}
