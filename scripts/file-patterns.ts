import { DATASET_PATTERN } from '../src/io/formats/file-patterns.ts';

/** The test of a file's name in a menu's `when` clause, up to the flag of its regular expression. */
const FILE_NAME_TEST = /resourceFilename =~ \/.*?\$\/i/g;

/** The manifest's text with the datasets' file pattern in each menu that tests a file's name. */
export function updateFilePatterns(manifest: string): string {
  const clause = JSON.stringify(`resourceFilename =~ ${String(DATASET_PATTERN)}`).slice(1, -1);
  return manifest.replace(FILE_NAME_TEST, () => clause);
}
