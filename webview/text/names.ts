import type { Analysis } from '../../src/schema/result.ts';
import type { EffectScale } from '../../src/schema/scale.ts';
import type { ViewContext } from '../view-context.ts';

/** Keeps a file name within 255 bytes of UTF-8, with a dataset's name and an arm's. */
const MAX_SLUG_BYTES = 72;

/** How effects are shown: in the outcome's own units, or in percentage points for a yes/no outcome. */
export interface Units {
  scale: EffectScale;
  /** From an effect as it is stored to an effect as it is shown. */
  factor: number;
  /** An axis title, such as "Effect on visit (percentage points)". */
  formatAxisTitle(prefix: string): string;
  /** A column title in a table of numbers. */
  formatColumnTitle(title: string): string;
}

export function getUnits({
  scale,
  request,
  outcome,
}: Pick<Analysis, 'scale' | 'request'> & Partial<Pick<Analysis, 'outcome'>>): Units {
  const measure =
    outcome?.followUp && { risk: 'risk of ', time: 'time without ' }[outcome.followUp.measure];
  return {
    scale,
    factor: scale.factor,
    formatAxisTitle: (prefix) =>
      `${prefix} ${measure ?? ''}${outcome?.label ?? request.outcome}${scale.unit ? ` (${scale.unit})` : ''}`,
    formatColumnTitle: (title) => (scale.symbol ? `${title} (${scale.symbol})` : title),
  };
}

function toSlug(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-');
}

/** Six hexadecimal digits of the FNV-1a hash of `text`. */
function hashText(text: string): string {
  const hash = new TextEncoder()
    .encode(text)
    .reduce((value, byte) => Math.imul(value ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 8).toString(16).padStart(6, '0');
}

/**
 * A name for an export that is safe on every file system. It ends in a hash where it was cut, or where
 * two of the user's names differ only in case or punctuation, so that different charts get different files.
 */
export function createFileName(
  { result, contrast }: Pick<ViewContext, 'result' | 'contrast'>,
  title: string,
  extension: string,
): string {
  const { dataset, request, contrasts, features } = result;
  const parts = [
    `${dataset.name.replace(/\.\w+$/, '')} ${request.treatment} ${request.outcome}`,
    contrasts.length > 1 ? contrast.treated : '',
    title,
  ];
  const slugs = parts.map(toSlug);
  const truncated = slugs.map((slug) =>
    slug.slice(0, new TextEncoder().encodeInto(slug, new Uint8Array(MAX_SLUG_BYTES)).read),
  );
  const names = new Set([
    ...features.map(({ name }) => name),
    ...contrasts.map(({ treated }) => treated),
  ]);
  const hasCollision = [...Map.groupBy(names, toSlug).values()].some(
    (group) => group.length > 1 && group.some((name) => name === parts[1] || title.includes(name)),
  );
  const needsHash = hasCollision || truncated.some((slug, index) => slug !== slugs[index]);
  return `${toSlug([...truncated, needsHash ? hashText(parts.join('\n')) : ''].join(' '))}.${extension}`;
}

/** Puts a plus before a number that is, as written, above zero. */
export function addPlusSign(number: string): string {
  return /^[\d.,]*[1-9]/.test(number) ? `+${number}` : number;
}
