// Frozen results catch numerical drift. Accuracy and coverage have tests of their own.
import { describe, expect, test } from 'vitest';
import { createScorer } from '../../src/engine/scoring.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { estimators } from '../../src/engine/effects/registry.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { sliceRows } from '../../src/engine/data/levels.ts';
import { readTable } from '../../src/io/dataset.ts';
import { requestSchema } from '../../src/schema/request.ts';
import { toCsv } from '../../src/schema/spreadsheet.ts';

const ROW_COUNT = 480;
const SCORED_ROW_COUNT = 6;
const SMALL_NETWORK = { 'net.layers': '8', ensemble: '2' };
const SETTINGS = {
  'causal-forest': { 'forest.trees': '128' },
  tcnn: { 'mu.layers': '8', 'tau.layers': '8', ensemble: '2' },
  's-nn': SMALL_NETWORK,
  't-nn': SMALL_NETWORK,
  'r-nn': SMALL_NETWORK,
};

async function simulateTable() {
  const random = new Random(11);
  const rows = Array.from({ length: ROW_COUNT }, (_, row) => {
    const [age, site, marker] = [20 + random.integer(60), random.integer(3), random.normal()];
    const drug = Number(random.uniform() < 0.15 + age / 140);
    const score = age / 20 + site + marker ** 2 / 2 + (drug * (age - 30)) / 15 + random.normal();
    return [
      age,
      ['north', 'south', 'west'][site],
      row % 12 ? marker.toFixed(3) : '',
      drug,
      drug ? ['low', 'high'][random.integer(2)] : 'placebo',
      score.toFixed(3),
      score > 4.5 ? 'yes' : 'no',
      `ward ${row % 60}`,
      (0.5 + random.uniform()).toFixed(2),
    ];
  });
  const header = ['age', 'site', 'marker', 'drug', 'arm', 'score', 'cured', 'ward', 'weight'];
  return (await readTable({ name: 'frozen.csv', text: toCsv([header, ...rows]) })).table;
}

const table = await simulateTable();

function runAnalysis(options) {
  const roles = { treatment: 'drug', outcome: 'score', covariates: ['age', 'site', 'marker'] };
  return analyze(table, requestSchema.parse({ ...roles, ...options }));
}

/** Every number in a nested value, in the order of its sorted keys, to six significant digits. */
function listNumbers(value) {
  if (typeof value === 'number') return [Number(value.toPrecision(6))];
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value)
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .flatMap((key) => listNumbers(value[key]));
}

function formatSections(sections) {
  return Object.entries(sections)
    .map(([name, value]) => `${name}: ${listNumbers(value).join(' ')}\n`)
    .join('');
}

/** These follow from the same scores as the interval, and have tests of their own. */
function omitDerivedFigures(effect) {
  const derived = /^(standardError|pValue|means|ratio|oddsRatio|numberNeededToTreat|events)$/;
  return Object.fromEntries(Object.entries(effect).filter(([name]) => !derived.test(name)));
}

function predictFirstRows(analysis) {
  const columns = table.columns.map((column) => sliceRows(column, 0, SCORED_ROW_COUNT));
  const scores = createScorer(analysis).score({ ...table, rowCount: SCORED_ROW_COUNT, columns });
  return scores.contrasts.map(({ effects }) => effects);
}

const SCENARIOS = {
  continuous: {},
  'binary-clustered-weighted': { outcome: 'cured', cluster: 'ward', weights: 'weight' },
  'three-arms-moderators': { treatment: 'arm', moderators: ['age'], estimand: 'att' },
};

describe.each(Object.entries(SCENARIOS))('%s', (scenario, options) => {
  test('the average effect, checks, tree and policy are unchanged', async () => {
    const { contrasts } = await runAnalysis({ ...options, estimator: 'icnn' });
    const { effect, naive, weighted, tree, checks, policy } = contrasts.at(-1);
    const rules = policy.rules.slice(0, 4);
    await expect(
      formatSections({
        effect: omitDerivedFigures(effect),
        naive,
        weighted,
        tree: tree.effect,
        ...checks,
        placebo: checks.placebo.effect,
        rules,
      }),
    ).toMatchFileSnapshot(`frozen/analysis-${scenario}.txt`);
  });
});

test.each(estimators.map(({ name }) => name))('the effects of %s are unchanged', async (name) => {
  const sections = {};
  for (const [scenario, options] of Object.entries(SCENARIOS)) {
    const settings = SETTINGS[name];
    const moderators = name === 'bicause-tree' ? undefined : options.moderators;
    const request = { ...options, moderators, estimator: name, fitOnly: true, settings };
    const analysis = await runAnalysis(request);
    sections[`${scenario} average`] = analysis.contrasts.map(({ effect }) =>
      omitDerivedFigures(effect),
    );
    sections[`${scenario} rows`] = predictFirstRows(analysis);
  }
  await expect(formatSections(sections)).toMatchFileSnapshot(`frozen/${name}.txt`);
});
