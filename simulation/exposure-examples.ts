// The examples with an instrument and with a dose. examples/README.md states their truths.
import Papa from 'papaparse';
import { Random } from '../src/engine/numeric/random.ts';
import { clamp, sigmoid } from '../src/engine/numeric/statistics.ts';

function formatCsv(rowCount: number, random: Random, drawRow: (random: Random) => object): string {
  const rows = Array.from({ length: rowCount }, () => drawRow(random));
  return `${Papa.unparse(rows, { newline: '\n' })}\n`;
}

function formatYesNo(value: boolean): string {
  return value ? 'yes' : 'no';
}

function drawJobSeeker(random: Random): object {
  const age = Math.round(clamp(36 + 10 * random.normal(), 19, 62));
  const schoolingYears = Math.round(clamp(12 + 2.2 * random.normal(), 7, 19));
  const distance = random.gamma(2) * 5;
  const hasChildren = random.uniform() < 0.4;
  const motivation = random.normal();
  const invited = random.uniform() < 0.5;
  const attended =
    invited &&
    random.uniform() <
      sigmoid(1.5 + 1.4 * motivation - 0.08 * distance - 0.6 * Number(hasChildren));
  const effect = 1 + 5 * sigmoid((11.5 - schoolingYears) / 0.8);
  const untrained = 26 + 1.2 * (schoolingYears - 12) - 0.008 * (age - 45) ** 2 + 3 * motivation;
  return {
    age,
    schooling_years: schoolingYears,
    distance_km: distance.toFixed(1),
    has_children: formatYesNo(hasChildren),
    invited: formatYesNo(invited),
    attended: formatYesNo(attended),
    earnings: (untrained + Number(attended) * effect + 2.5 * random.normal()).toFixed(1),
  };
}

export function formatTrainingCsv(rowCount: number, seed: number): string {
  return formatCsv(rowCount, new Random(seed, 'job training'), drawJobSeeker);
}

function drawField(random: Random): object {
  const rainfall = Math.round(clamp(620 + 120 * random.normal(), 280, 1000));
  const organicMatter = clamp(3 + random.normal(), 0.5, 7);
  const soil = ['clay', 'loam', 'loam', 'sand'][random.integer(4)];
  const area = 1 + random.gamma(2) * 4;
  // Poor fields get more.
  const nitrogen = Math.round(
    clamp(
      110 - 18 * (organicMatter - 3) + 15 * Number(soil === 'sand') + 38 * random.normal(),
      5,
      260,
    ),
  );
  const unfertilised =
    3.5 + 0.8 * (organicMatter - 3) + 0.002 * (rainfall - 620) - 0.7 * Number(soil === 'sand');
  const response = (1 - Math.exp(-nitrogen / 70)) * (2.5 + 4 * sigmoid((rainfall - 600) / 60));
  return {
    rainfall_mm: rainfall,
    organic_matter: organicMatter.toFixed(1),
    soil,
    area_ha: area.toFixed(1),
    nitrogen_kg: nitrogen,
    yield_t: (unfertilised + response + 0.6 * random.normal()).toFixed(2),
  };
}

export function formatFertiliserCsv(rowCount: number, seed: number): string {
  return formatCsv(rowCount, new Random(seed, 'fertiliser'), drawField);
}
