// Writes the extensions of the registered file formats into extensions.json and package.json.
import { readFile, writeFile } from 'node:fs/promises';
import { format } from 'prettier';
import { FILE_FORMATS } from '../src/io/formats/registry.ts';

const extensions = JSON.stringify(FILE_FORMATS.flatMap((fileFormat) => fileFormat.extensions));
await writeFile('src/io/formats/extensions.json', await format(extensions, { parser: 'json' }));
// This module reads the file that was just written.
const { updateFilePatterns } = await import('./file-patterns.ts');
await writeFile('package.json', updateFilePatterns(await readFile('package.json', 'utf8')));
