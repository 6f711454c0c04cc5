import * as z from 'zod';
import { InputError } from '../../../../schema/errors.ts';
import { parseSettings } from '../../../settings.ts';
import type { ArmResponse } from '../../../data/response.ts';
import type { FitContext } from '../../estimator.ts';

export const pairSettings = z.object({
  interactions: z
    .string()
    .default('')
    .describe(
      'Pairs of covariates that moderate the effect together, such as age:sex,dose:weight.',
    ),
  'interactions.screened': z.coerce
    .number()
    .int()
    .min(0)
    .max(10)
    .default(4)
    .describe('The most pairs that a screen may add to the effect; 0 for none.'),
});

/** All that a fit reads besides the study. */
export interface AdditiveOptions {
  seed: number;
  effort: FitContext['effort'];
  needsInfluence?: boolean;
  uncertainty: 'bayesian' | 'dropout';
  /** Indices of features. */
  namedPairs: [number, number][];
  maxScreenedPairs: number;
}

/** A column's name may itself hold a colon, so each colon is tried as the separator. */
function parsePair(text: string, names: string[], moderators: number[]): [number, number] {
  const indexOf = (name: string): number => names.indexOf(name.trim());
  const pair = [...text.matchAll(/:/g)]
    .map(({ index }) => [indexOf(text.slice(0, index)), indexOf(text.slice(index + 1))])
    .find(([first, second]) => first >= 0 && second >= 0 && first !== second);
  if (!pair) {
    throw new InputError(
      'bad-setting',
      `The interaction "${text}" does not name two different covariates. Write each pair as first:second, with commas between pairs, using covariates of this analysis.`,
    );
  }
  const nonModerator = pair.find((j) => !moderators.includes(j));
  if (nonModerator !== undefined) {
    throw new InputError(
      'bad-setting',
      `The interaction "${text}" uses "${names[nonModerator]}", which is not among the moderators. Add it to them, or leave the pair out.`,
    );
  }
  return [pair[0], pair[1]];
}

/** The `interactions` setting as indices into `names`, as are `moderators`. */
export function parsePairs(
  text: string,
  names: string[],
  moderators: number[],
): [number, number][] {
  return text
    .split(',')
    .filter((pair) => pair.trim() !== '')
    .map((pair) => parsePair(pair, names, moderators));
}

export function isSamePair(left: number[], right: number[]): boolean {
  return left.length === right.length && left.every((feature) => right.includes(feature));
}

export function readAdditiveOptions(study: ArmResponse, context: FitContext): AdditiveOptions {
  const parsed = parseSettings(pairSettings, context.settings);
  const names = study.x.features.map(({ name }) => name);
  const pairs = parsePairs(parsed.interactions, names, study.moderators);
  return {
    seed: context.seed,
    effort: context.effort,
    needsInfluence: context.needsInfluence,
    uncertainty: 'bayesian',
    namedPairs: pairs.filter(
      (pair, i) => pairs.findIndex((other) => isSamePair(pair, other)) === i,
    ),
    maxScreenedPairs: parsed['interactions.screened'],
  };
}
