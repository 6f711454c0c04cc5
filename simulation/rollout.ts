import Papa from 'papaparse';
import { Random } from '../src/engine/numeric/random.ts';
import { clamp, sigmoid } from '../src/engine/numeric/statistics.ts';

const QUARTER_COUNT = 12;
const WAVES = [4, 6, 8];
const FORMATS = ['high street', 'high street', 'retail park', 'shopping centre'];

function simulateStore(random: Random, index: number, seasons: number[]) {
  const floorArea = Math.round(clamp(900 * Math.exp(0.4 * random.normal()), 300, 2500) / 10) * 10;
  const size = Math.log(floorArea / 900) / 0.4;
  const format = FORMATS[random.integer(FORMATS.length)];
  const competitors = Math.min(Math.floor(random.gamma(3)), 8);
  const quality = random.normal();
  const adoption =
    WAVES.find(() => random.uniform() < sigmoid(-1.3 + 0.5 * size + 0.6 * quality)) ?? Infinity;
  const fullEffect = 1.5 + 0.7 * competitors + 2 * Number(format === 'retail park');
  let noise = random.normal();
  return seasons.flatMap((season, quarter) => {
    noise = 0.5 * noise + 0.87 * random.normal();
    const effect = quarter < adoption ? 0 : fullEffect * Math.min((quarter - adoption + 1) / 3, 1);
    const sales =
      100 + 12 * size + 10 * quality + season + 0.4 * size * quarter + effect + 2 * noise;
    const row = {
      store: `SIM-${String(index + 1).padStart(3, '0')}`,
      quarter: `${2021 + Math.floor(quarter / 4)}Q${(quarter % 4) + 1}`,
      floor_area: floorArea,
      format,
      competitors,
      loyalty_card: quarter < adoption ? 'no' : 'yes',
      sales: sales.toFixed(1),
    };
    return random.uniform() < 0.02 ? { ...row, sales: '' } : row;
  });
}

/** A simulated roll-out of a loyalty card to stores; examples/README.md states its truth. */
export function formatRolloutCsv(storeCount: number, seed: number): string {
  const random = new Random(seed, 'rollout');
  const seasons = Array.from(
    { length: QUARTER_COUNT },
    (_, quarter) => 0.6 * quarter + [-2, 0, 0, 3][quarter % 4],
  );
  const rows = Array.from({ length: storeCount }, (_, index) =>
    simulateStore(random, index, seasons),
  ).flat();
  return `${Papa.unparse(rows, { newline: '\n' })}\n`;
}
