import Papa from 'papaparse';
import { Random } from '../src/engine/numeric/random.ts';
import { clamp, sigmoid } from '../src/engine/numeric/statistics.ts';

function simulatePatient(random: Random, index: number) {
  const age = Math.round(clamp(68 + 10 * random.normal(), 35, 95));
  const ejectionFraction = Math.round(clamp(36 + 9 * random.normal(), 12, 60));
  const egfr = Math.round(clamp(66 - 0.6 * (age - 68) + 16 * random.normal(), 15, 120));
  const diabetes = Number(random.uniform() < 0.35);
  const treated = Number(
    random.uniform() < sigmoid(-0.2 - 0.045 * (age - 68) + 0.015 * (egfr - 66) + 0.4 * diabetes),
  );
  const logHazard =
    0.045 * (age - 68) -
    0.03 * (ejectionFraction - 36) +
    0.025 * Math.max(0, 60 - egfr) +
    0.35 * diabetes;
  const logHazardRatio = -0.8 * sigmoid((38 - ejectionFraction) / 3);
  const drawMonths = (monthlyRate: number): number => -Math.log(1 - random.uniform()) / monthlyRate;
  const death = drawMonths(0.011 * Math.exp(logHazard + treated * logHazardRatio));
  const dropout = drawMonths(0.004 * Math.exp(0.04 * (age - 68) + 0.4 * treated));
  const censoring = Math.min(dropout, 24 + 42 * random.uniform());
  return {
    patient_id: `SIM-${String(index + 1).padStart(4, '0')}`,
    age,
    sex: random.uniform() < 0.4 ? 'female' : 'male',
    ejection_fraction: ejectionFraction,
    egfr,
    diabetes: diabetes ? 'yes' : 'no',
    new_drug: treated ? 'yes' : 'no',
    follow_up_months: (Math.ceil(10 * Math.min(death, censoring)) / 10).toFixed(1),
    status: death <= censoring ? 'died' : 'censored',
  };
}

/** A simulated registry of heart failure with censored survival times; examples/README.md states its truth. */
export function createHeartFailureCsv(rowCount: number, seed: number): string {
  const random = new Random(seed, 'heart failure');
  const rows = Array.from({ length: rowCount }, (_, index) => simulatePatient(random, index));
  return `${Papa.unparse(rows, { newline: '\n' })}\n`;
}
