// The names of dataset files, for code that must not bundle the readers.
// `scripts/write-file-patterns.ts` writes extensions.json from the registry.
import DATASET_EXTENSIONS from './extensions.json' with { type: 'json' };

/** Matches the end of a dataset's file name, in any letter case. */
export const DATASET_PATTERN = new RegExp(
  `\\.(${DATASET_EXTENSIONS.join('|').replaceAll('.', '\\.')})$`,
  'i',
);

/** The same as a glob. Globs are case-sensitive, so each letter is a class. */
export const DATASET_GLOB = `**/*.{${DATASET_EXTENSIONS.join().replace(
  /[a-z]/g,
  (letter) => `[${letter}${letter.toUpperCase()}]`,
)}}`;

/** The filters of a file dialog, which takes only the last part of an extension. */
export function listDialogFilters(): Record<string, string[]> {
  const extensions = DATASET_EXTENSIONS.map((extension) => extension.split('.').at(-1)!);
  return { Tables: [...new Set(extensions)], 'All files': ['*'] };
}
