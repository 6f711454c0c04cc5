import { quote } from '../../engine/data/names.ts';
import { InputError } from '../../schema/errors.ts';
import { FormatError } from './format.ts';

/** Rethrows what a decoding library threw as a violation of the format. */
export function rethrowAsFormatError(error: unknown): never {
  if (error instanceof InputError || error instanceof FormatError) throw error;
  throw new FormatError(quote(error instanceof Error ? error.message : String(error)));
}
