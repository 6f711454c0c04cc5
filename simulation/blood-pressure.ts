import Papa from 'papaparse';
import { Random } from '../src/engine/numeric/random.ts';
import { clamp, sigmoid } from '../src/engine/numeric/statistics.ts';

const REGIONS = ['North', 'South', 'East', 'West'];

function patient(random: Random, index: number) {
  const age = Math.round(clamp(58 + 12 * random.normal(), 25, 90));
  const bmi = clamp(22 + 1.6 * random.gamma(4) + random.normal(), 17, 50);
  const systolic = Math.round(clamp(150 + 0.3 * (age - 58) + 13 * random.normal(), 120, 205));
  const diabetes = random.uniform() < sigmoid(-1.5 + 0.12 * (bmi - 28));
  const kidneyDisease =
    random.uniform() < sigmoid(-2.6 + 0.04 * (age - 58) + 0.7 * Number(diabetes));
  const smoking = ['never', 'never', 'never', 'former', 'former', 'current'][random.integer(6)];
  const exercise = random.gamma(1.6) * 1.7;
  const logOdds = -0.3 + 0.045 * (systolic - 150) - 0.025 * (age - 58) + 0.6 * Number(diabetes);
  const treated = random.uniform() < (kidneyDisease ? 0.01 : sigmoid(logOdds));
  const untreated =
    -2 +
    0.14 * (age - 58) -
    0.2 * (systolic - 150) +
    0.02 * (bmi - 25) ** 2 +
    3 * Number(diabetes) +
    4 * Number(kidneyDisease) +
    2.5 * Number(smoking === 'current') -
    2 * Math.log1p(exercise);
  const effect =
    -4 -
    7 * sigmoid((systolic - 155) / 5) +
    0.005 * Math.max(0, age - 50) ** 2 +
    3 * Number(smoking === 'current');
  const change = untreated + Number(treated) * effect + 5 * random.normal();
  const recorded = (value: number, chance: number) =>
    random.uniform() < chance ? value.toFixed(1) : '';
  const yesNo = (value: boolean) => (value ? 'yes' : 'no');
  return {
    patient_id: `SIM-${String(index + 1).padStart(4, '0')}`,
    age,
    sex: random.uniform() < 0.5 ? 'female' : 'male',
    region: REGIONS[random.integer(REGIONS.length)],
    bmi: recorded(bmi, 0.93),
    smoking,
    exercise_hours: recorded(exercise, 0.88),
    diabetes: yesNo(diabetes),
    kidney_disease: yesNo(kidneyDisease),
    baseline_sbp: systolic,
    new_drug: yesNo(treated),
    sbp_change: recorded(change, 0.98),
  };
}

/** A simulated observational study of a blood pressure drug; examples/README.md states its truth. */
export function bloodPressureCsv(rowCount: number, seed: number): string {
  const random = new Random(seed, 'blood pressure');
  return `${Papa.unparse(
    Array.from({ length: rowCount }, (_, index) => patient(random, index)),
    { newline: '\n' },
  )}\n`;
}
