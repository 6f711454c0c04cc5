// Cells that give a limit in place of a value, such as `<5` or `<LOD`.
import { formatDeclaration } from '../../schema/declaration.ts';
import type { Remedy, Warning } from '../../schema/diagnostic.ts';
import { MIN_LEVEL_ROWS } from '../data/encoding/encode-levels.ts';
import { countSpellings } from '../data/levels.ts';
import { pluralize, quote, quoteList } from '../data/names.ts';
import type { TableDetector } from './detector.ts';

const CODE = 'censored-outcome';

/** The rows that the reader took as missing are those with the most extreme outcomes. */
export const detectionLimitDetector: TableDetector = {
  detect({ outcome, request }): Warning[] {
    const limits = countSpellings(outcome).filter(({ kind }) => kind === 'limit');
    if (limits.length === 0) return [];
    const { name } = outcome;
    const texts = limits.map(({ text }) => text);
    const rowCount = limits.reduce((sum, { n }) => sum + n, 0);
    // An overridden diagnostic is saved in the result, which holds no rare value.
    const isRedacted = request.allow?.includes(CODE) && limits.some(({ n }) => n < MIN_LEVEL_ROWS);
    const declarations = [formatDeclaration(name, texts)];
    const remedies: Remedy[] = [
      {
        label: 'These cells say nothing about the value, and are missing',
        patch: { set: { missing: declarations } },
      },
    ];
    // Several limits do not define one yes/no outcome.
    if (limits.length === 1 && rowCount >= MIN_LEVEL_ROWS) {
      remedies.unshift({
        label: `Estimate the effect on the probability of ${texts[0]}`,
        patch: { set: { keepLevels: declarations, event: texts[0] } },
      });
    }
    return [
      {
        code: CODE,
        severity: 'blocking',
        columns: [name],
        message: `The outcome ${quote(name)} gives a limit${isRedacted ? '' : ` (${quoteList(texts)})`} and not a value in ${pluralize(rowCount, 'row')}. These are its most extreme values, so a mean without them would bias the effect.`,
        remedies: isRedacted ? [] : remedies,
      },
    ];
  },
};
