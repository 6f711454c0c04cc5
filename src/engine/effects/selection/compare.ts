import { InputError } from '../../../schema/errors.ts';
import { formatShare } from '../../../schema/format.ts';
import { formatList } from '../../../schema/wording.ts';
import { splitProgress } from '../../context.ts';
import type { Estimator, Fit, FitContext, Member } from '../estimator.ts';
import type { ArmResponse } from '../../data/response.ts';
import { crossValidate } from './cross-validation.ts';

/** The estimators behind a fit: those that it blends, or itself alone. */
export function listMembers(estimator: Estimator, fit: Fit): Member[] {
  return fit.members ?? [{ estimator, weight: 1, fit }];
}

/** Adds estimators to the comparison: fits those that have no fit, and scores all on the same held-out rows. */
export async function compareWith(
  members: Member[],
  others: Estimator[],
  study: ArmResponse,
  context: FitContext,
): Promise<Member[]> {
  const added = others.filter((other) => !members.some(({ estimator }) => estimator === other));
  const all: Member[] = [...members, ...added.map((estimator) => ({ estimator, weight: 0 }))];
  const [validating, ...fitting] = splitProgress(context, all.length + 1);
  const scores = await crossValidate(
    study,
    all.map(({ estimator }) => estimator),
    validating,
    { keepAll: true },
  );
  return Promise.all(
    all.map(async (member, k) => {
      const warnFitFailed = (error: unknown): undefined => {
        if (!(error instanceof InputError) || error.code === 'bad-setting') throw error;
        context.warn({
          code: error.code,
          message: `${member.estimator.label} could not be fitted. ${error.message}`,
        });
      };
      const fit =
        member.fit ?? (await member.estimator.fit(study, fitting[k]).catch(warnFitFailed));
      fitting[k].progress(1);
      return { ...member, fit, heldOutLoss: scores?.[k].loss };
    }),
  );
}

/** Which estimators give the per-row effects, and why. */
export function describeChoice(estimator: Estimator, { members }: Fit): string {
  if (!members) return `Per-row effects come from ${estimator.label}.`;
  const used = members.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);
  if (used.length > 1) {
    const parts = used.map((member) => `${member.estimator.label} (${formatShare(member.weight)})`);
    return `Per-row effects blend ${formatList(parts)}, weighted by how well they did on held-out rows.`;
  }
  const reason =
    used[0].heldOutLoss === undefined
      ? 'there were too few rows to compare estimators'
      : used[0] === members[0]
        ? 'no other estimator did clearly better on held-out rows'
        : `it did better than ${members[0].estimator.label} on held-out rows`;
  return `Per-row effects come from ${used[0].estimator.label}: ${reason}.`;
}
