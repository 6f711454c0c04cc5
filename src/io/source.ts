import { quote } from '../engine/data/names.ts';
import { InputError } from '../schema/errors.ts';

export interface DatasetSource {
  name: string;
  path?: string;
  /** An unsaved editor's text, which is read instead of the file. */
  text?: string;
  /** The name of a workbook's sheet. */
  sheet?: string;
}

/** `predicate` completes a sentence whose subject is the file's name. */
export function createFileError(
  source: DatasetSource,
  code: string,
  predicate: string,
): InputError {
  return new InputError(code, `${quote(source.name, Infinity)} ${predicate}`);
}
