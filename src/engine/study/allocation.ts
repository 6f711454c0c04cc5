import { InputError } from '../../schema/errors.ts';
import { parseAllocation } from '../../schema/experiment.ts';
import { countLevels, findNamedLevel, type LevelCount } from '../data/levels.ts';
import { quote, quoteList } from '../data/names.ts';
import type { CategoricalColumn } from '../data/table.ts';

/** The planned share of each of `arms` among those arms. */
export function readAllocation(
  allocation: string,
  treatment: CategoricalColumn,
  arms: LevelCount[],
): number[] {
  const levels = countLevels(treatment);
  const shareOfCode = new Map<number, number>();
  for (const [name, share] of parseAllocation(allocation)) {
    const { code, label } = findNamedLevel(treatment.name, levels, name, 'the allocation');
    if (shareOfCode.has(code))
      throw new InputError('bad-allocation', `The allocation names ${quote(label)} twice.`);
    shareOfCode.set(code, share);
  }
  const unlisted = arms.filter(({ code }) => !shareOfCode.has(code)).map(({ label }) => label);
  if (unlisted.length > 0) {
    throw new InputError(
      'bad-allocation',
      `The allocation has no share for ${quoteList(unlisted)}. Give one for every arm of ${quote(treatment.name)}.`,
    );
  }
  const shares = arms.map(({ code }) => shareOfCode.get(code)!);
  const total = shares.reduce((sum, share) => sum + share);
  return shares.map((share) => share / total);
}
