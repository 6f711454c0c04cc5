// Tells apart the runs of one treatment and outcome on one dataset.
import { requestSchema } from '../../schema/request.ts';
import { FIELD_LABELS, formatValue, getDefaultValue } from '../questions/choices.ts';
import type { Entry } from './history.ts';

/** Fields that are compared entry by entry, or that do not change the result. */
const SKIPPED_FIELDS = ['covariates', 'settings', 'exclude'];

type RunInputs = NonNullable<Entry['inputs']>;

/** One respect in which runs may differ, as the text that states a run's value; undefined if unknown. */
type Facet = (inputs: RunInputs) => string | undefined;

function createDataFacet(runs: RunInputs[]): Facet {
  const versions = [...Map.groupBy(runs, ({ sha256 }) => sha256)].filter(([sha256]) => sha256);
  const rowCounts = new Set(versions.map(([, [{ rowCount }]]) => rowCount));
  return ({ sha256, rowCount }) => {
    if (sha256 === undefined) return undefined;
    return rowCounts.size === versions.length
      ? `${rowCount!.toLocaleString('en-US')} rows`
      : `data version ${versions.findIndex(([other]) => other === sha256) + 1}`;
  };
}

function listFacets(runs: RunInputs[]): Facet[] {
  const covariates = new Set(runs.flatMap(({ request }) => request.covariates));
  const settingKeys = new Set(runs.flatMap(({ request }) => Object.keys(request.settings)));
  const fields = [...FIELD_LABELS].filter(([field]) => !SKIPPED_FIELDS.includes(field));
  return [
    ...fields.map(([field, label]): Facet => {
      const isSwitch = requestSchema.shape[field].safeParse(true).success;
      const fallback = getDefaultValue(field) ?? (isSwitch ? false : undefined);
      return ({ request }) =>
        `${label.toLowerCase()}: ${formatValue(request[field] ?? fallback) ?? 'default'}`;
    }),
    ...[...settingKeys].map(
      (key): Facet =>
        ({ request }) =>
          `${key}: ${request.settings[key] ?? 'default'}`,
    ),
    ({ directory }) => `in ${directory}`,
    createDataFacet(runs),
    ...[...covariates].map(
      (name): Facet =>
        ({ request }) =>
          `${request.covariates.includes(name) ? 'with' : 'without'} ${name}`,
    ),
  ];
}

/**
 * Each run states the values that at most half of the runs share. Of two runs that differ in a
 * facet at most one has the majority's value, so their descriptions differ.
 */
function describeDifferences(entries: Entry[]): string[] {
  const runs = entries.flatMap(({ inputs }) => inputs ?? []);
  const differences = entries.map((): string[] => []);
  for (const facet of listFacets(runs)) {
    const values = entries.map(({ inputs }) => inputs && facet(inputs));
    const knownValues = values.filter((value) => value !== undefined);
    for (const [value, matches] of Map.groupBy(knownValues, String))
      if (2 * matches.length <= knownValues.length)
        values.forEach((other, index) => other === value && differences[index].push(value));
  }
  return differences.map((parts) => parts.join(', '));
}

/**
 * By id: a run's name, or else what sets it apart from the others of the same title and file name.
 * Runs that nothing sets apart are numbered from the oldest. A run that has no such peer has no label.
 */
export function createLabels(entries: Entry[]): Map<string, string> {
  const labels = new Map<string, string>();
  const oldestFirst = entries.toSorted((a, b) => a.id.localeCompare(b.id));
  const groups = Map.groupBy(oldestFirst, ({ title, fileName }) => `${title}\n${fileName}`);
  for (const group of groups.values()) {
    const descriptions = group.length > 1 ? describeDifferences(group) : [];
    group.forEach(({ id, name }, index) => {
      const description = descriptions[index];
      const isUnique =
        description && descriptions.filter((other) => other === description).length === 1;
      const numbered = [`run ${index + 1}`, description].filter(Boolean).join(', ');
      if (name || group.length > 1) labels.set(id, name || (isUnique ? description : numbered));
    });
  }
  return labels;
}
