import manifest from '../../package.json' with { type: 'json' };
import type { Result } from '../schema/result.ts';

export const RELEASE: string = manifest.version;

/** The warning before a rerun of a result that another release made. */
export function describeReleaseChange({ version }: Pick<Result, 'version'>): string | undefined {
  if (version === RELEASE) return undefined;
  return `This result was made by Ceteris ${version}, and this is ${RELEASE}. The methods may have changed, so the same request may give a different number.`;
}
