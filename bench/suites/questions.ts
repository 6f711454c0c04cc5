// How often the detectors block a table that needs a question, and one that does not. No model is fitted.
import {
  additiveDesigns,
  constantEffectDesign,
  entangledDesign,
  yesNoDesigns,
} from '../../simulation/additive.ts';
import * as confounding from '../../simulation/confounding.ts';
import { GROUPED_DESIGNS } from '../../simulation/grouped-tables.ts';
import { paperDesign } from '../../simulation/paper.ts';
import { policyDesigns } from '../../simulation/policies.ts';
import { type Design, simulate } from '../../simulation/process.ts';
import { productDesigns } from '../../simulation/products.ts';
import { CLEAN_DESIGNS, QUESTION_DESIGNS } from '../../simulation/question-tables.ts';
import { strataDesign } from '../../simulation/strata.ts';
import { wideDesign } from '../../simulation/wide.ts';
import { type DatasetSource, readHeader } from '../../src/io/dataset.ts';
import { type Request, type RequestInput, requestSchema } from '../../src/schema/request.ts';
import { drawTable, listBlocking } from '../blocking.ts';
import { formatStudyCsv } from '../files.ts';
import { getPublicDataPath } from '../public-data.ts';
import type { Figure, Suite } from '../suite.ts';

type Input = [DatasetSource, Request];
/** A file, its treatment and outcome, the columns that are no covariates, and other fields. */
type PublicStudy = [string, string, string, string[]?, Partial<RequestInput>?];

const BENCHMARK_DESIGNS: Design[] = [
  paperDesign,
  ...Object.values(confounding).filter((value) => typeof value === 'object'),
  ...additiveDesigns,
  constantEffectDesign,
  entangledDesign,
  ...yesNoDesigns,
  ...productDesigns,
  ...policyDesigns,
  strataDesign,
  wideDesign(50, 5),
];
const NHEFS_COVARIATES = 'active age education exercise race sex smokeintensity smokeyrs wt71';
const listSeries = (name: string, length: number): PublicStudy[] =>
  Array.from({ length }, (_, k) => [`${name}/${name}_${k + 1}.csv`, 'a', 'y', ['tau', 'train']]);
const PUBLIC_STUDIES: PublicStudy[] = [
  ['actg175.csv', 'treat', 'Y'],
  ['nhefs.csv', 'qsmk', 'wt82_71', [], { covariates: NHEFS_COVARIATES.split(' ') }],
  ['lalonde_nsw.csv', 'treat', 're78'],
  ['lalonde_cps.csv', 'treat', 're78'],
  ['hillstrom.csv', 'segment', 'visit', ['conversion', 'spend'], { control: 'No E-Mail' }],
  ['twins.csv', 't', 'y', ['y0', 'y1', 'ite']],
  ['natural_experiment.csv', 'T', 'D', ['y0', 'y1']],
  ['positivity.csv', 'T', 'D', ['y0', 'y1']],
  ...listSeries('acic', 5),
  ...listSeries('ihdp', 10),
];

async function loadPublicStudy([
  name,
  treatment,
  outcome,
  others = [],
  fields,
]: PublicStudy): Promise<Input> {
  const source = { name, path: getPublicDataPath(name) };
  const covariates = (await readHeader(source)).filter(
    (column) => ![treatment, outcome, ...others].includes(column),
  );
  return [source, requestSchema.parse({ treatment, outcome, covariates, ...fields })];
}

function drawStudy(design: Design, seed: number): Input {
  const { study } = simulate(design, 1000, seed);
  const covariates = study.x.features.map(({ name }) => name);
  const request = requestSchema.parse({ treatment: 'a', outcome: 'y', covariates, seed });
  return [{ name: 'simulated.csv', text: formatStudyCsv(study) }, request];
}

/** How many of the inputs have each code as their first blocking diagnostic. */
async function countBlocked(
  name: string,
  count: number,
  getInput: (seed: number) => Input | Promise<Input>,
  reference = 'none',
): Promise<Figure> {
  const codes: string[] = [];
  for (let seed = 1; seed <= count; seed++) {
    const [first] = await listBlocking(...(await getInput(seed)));
    if (first) codes.push(first.code);
  }
  const tallies = Array.from(
    Map.groupBy(codes, String),
    ([code, { length }]) => `${code} ${length}`,
  );
  return { label: `${name} (${count} tables)`, measured: tallies.join(', ') || 'none', reference };
}

export const suite: Suite = async function* ({ draws }) {
  const count = draws(200);
  for (const design of [...QUESTION_DESIGNS, ...CLEAN_DESIGNS])
    yield await countBlocked(design.name, count, (seed) => drawTable(design, seed), design.code);
  yield await countBlocked('public studies, ACIC and IHDP', PUBLIC_STUDIES.length, (seed) =>
    loadPublicStudy(PUBLIC_STUDIES[seed - 1]),
  );
  for (const design of BENCHMARK_DESIGNS)
    yield await countBlocked(design.name, count, (seed) => drawStudy(design, seed));
  for (const design of Object.values(GROUPED_DESIGNS)) {
    if (design === GROUPED_DESIGNS.aggregated) continue;
    yield await countBlocked(design.name, count, (seed) => drawTable(design, seed));
  }
};
