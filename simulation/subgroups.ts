// Tables whose effect is linear in `age` and `sex`, and does not vary with `region` or `noise`.
import { Random } from '../src/engine/numeric/random.ts';
import type { RequestInput } from '../src/schema/request.ts';
import type { TableRow } from './table.ts';

export interface SubgroupDesign {
  name: string;
  isBinary?: boolean;
  /** Rows of a cluster share an effect and their region. */
  clusterSize?: number;
  /** The outcome is missing at random, given the age and the arm. */
  hasMissingOutcomes?: boolean;
  /** Half of the treated rows get a third arm, which has no effect. */
  hasThirdArm?: boolean;
  request?: Partial<RequestInput>;
}

export const SUBGROUP_DESIGNS: SubgroupDesign[] = [
  { name: 'continuous' },
  { name: 'yes/no', isBinary: true },
  { name: 'effect on the treated', request: { estimand: 'att' } },
  { name: 'clustered', clusterSize: 8, request: { cluster: 'site' } },
];

/** Designs in which rows have unequal weights in the estimand or in the estimate. */
export const WEIGHTED_SUBGROUP_DESIGNS: SubgroupDesign[] = [
  { name: 'effect on the controls', request: { estimand: 'atc' } },
  { name: 'overlap weights', request: { estimand: 'overlap' } },
  { name: 'sampling weights', request: { weights: 'weight' } },
  { name: 'missing outcomes', hasMissingOutcomes: true },
  { name: 'three arms', hasThirdArm: true, request: { control: '0' } },
];

export function getProjectionTruth({ isBinary }: SubgroupDesign): Record<string, number> {
  return isBinary ? { age: 0.002, sex: 0.1, noise: 0 } : { age: 0.02, sex: 1, noise: 0 };
}

function computePropensity(age: number, sex: number): number {
  return 1 / (1 + Math.exp(0.6 - (age - 50) / 30 - 0.6 * sex));
}

/** A row's weight in the design's estimand. */
export function computeTargetWeight({ request }: SubgroupDesign, row: TableRow): number {
  const propensity = computePropensity(Number(row.age), Number(row.sex));
  const memberships = {
    ate: 1,
    att: Number(row.t === 1),
    atc: Number(row.t === 0),
    overlap: propensity * (1 - propensity),
  };
  return memberships[request?.estimand ?? 'ate'] * Number(row.weight ?? 1);
}

/** Each row has its true `effect`, which is not to be used as a covariate. */
export function generateSubgroupRows(
  design: SubgroupDesign,
  seed: number,
  rowCount: number,
): TableRow[] {
  const random = new Random(seed, design.name);
  const { isBinary, clusterSize = 1 } = design;
  const slopes = getProjectionTruth(design);
  let [region, siteEffect] = ['', 0];
  return Array.from({ length: rowCount }, (_, row) => {
    if (row % clusterSize === 0) {
      region = ['north', 'south', 'west'][Math.floor(3 * random.uniform())];
      siteEffect = clusterSize > 1 ? 0.7 * random.normal() : 0;
    }
    const [age, sex, noise] = [
      20 + 60 * random.uniform(),
      Number(random.uniform() < 0.5),
      random.normal(),
    ];
    const isTreated = random.uniform() < computePropensity(age, sex);
    const arm = isTreated && design.hasThirdArm && random.uniform() < 0.5 ? 2 : Number(isTreated);
    const t = Number(arm === 1);
    const effect = slopes.age * age + slopes.sex * sex;
    const y = isBinary
      ? Number(random.uniform() < 0.1 + age / 250 + t * effect)
      : (age / 40) ** 2 + sex + t * (effect + siteEffect) + random.normal();
    const isMissing = design.hasMissingOutcomes && random.uniform() < age / 250 + 0.03 * t;
    return {
      site: `s${Math.floor(row / clusterSize)}`,
      region,
      age,
      sex,
      noise,
      t: arm,
      y: isMissing ? undefined : y,
      effect,
      ...(design.request?.weights && { weight: 0.5 + 3 * sex + 2 * random.uniform() }),
    };
  });
}
