// Writes the JSON schema of a result file. Usage: node scripts/write-schema.ts
import { writeFileSync } from 'node:fs';
import { createResultJsonSchema } from '../src/io/result-file.ts';

writeFileSync(
  'media/result.schema.json',
  `${JSON.stringify(createResultJsonSchema(), undefined, 1)}\n`,
);
