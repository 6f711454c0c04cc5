// Writes the files in examples/. Usage: node bench/write-examples.ts
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bloodPressureCsv } from '../simulation/blood-pressure.ts';
import { formatFertiliserCsv, formatTrainingCsv } from '../simulation/exposure-examples.ts';
import { createHeartFailureCsv } from '../simulation/heart-failure.ts';
import { simulate } from '../simulation/process.ts';
import { paperDesign } from '../simulation/paper.ts';
import { formatRolloutCsv } from '../simulation/rollout.ts';
import { formatStudyCsv } from './files.ts';

const outputDirectory = join(import.meta.dirname, '..', 'examples');
writeFileSync(
  join(outputDirectory, 'paper-design.csv'),
  formatStudyCsv(simulate(paperDesign, 2000, 1).study),
);
writeFileSync(join(outputDirectory, 'blood-pressure.csv'), bloodPressureCsv(4000, 1));
writeFileSync(join(outputDirectory, 'heart-failure.csv'), createHeartFailureCsv(4000, 1));

writeFileSync(join(outputDirectory, 'job-training.csv'), formatTrainingCsv(3000, 1));
writeFileSync(join(outputDirectory, 'fertiliser.csv'), formatFertiliserCsv(3000, 1));
writeFileSync(join(outputDirectory, 'store-rollout.csv'), formatRolloutCsv(400, 2));
