import type { CheckResult, Checks } from '../schema/checks.ts';
import type { Context } from './context.ts';
import type { Cite, Sentence } from './methods/references.ts';

/** A check's result without the wording that its declaration supplies. */
export type Findings<Result extends CheckResult = CheckResult> = Result extends unknown
  ? {
      [
        Key in keyof Result as Exclude<Key, 'title' | 'question' | 'summary' | 'notes'>
      ]: Result[Key];
    } & Partial<Pick<CheckResult, 'summary' | 'notes'>>
  : never;

/** A check of one contrast. The terminal, the panel and the report take all its wording from the result. */
export interface Check<Input, Result extends CheckResult = CheckResult> {
  /** Its key under `checks` in the result. */
  id: string;
  title: string;
  /** A question to which yes is the good answer. */
  question: string;
  /** That answer in one sentence. */
  passedSummary: string;
  /** Undefined if the check does not apply. */
  run(
    input: Input,
    context: Context,
  ): Findings<Result> | undefined | Promise<Findings<Result> | undefined>;
  /** Its sentence in the methods paragraph. */
  describeMethod?(result: Result, cite: Cite): Sentence;
}

/** The same check, skipped for an input to which it does not apply. */
export function restrictCheck<Input>(
  check: Check<Input>,
  applies: (input: Input) => boolean,
): Check<Input> {
  return {
    ...check,
    run: (input, context) => (applies(input) ? check.run(input, context) : undefined),
  };
}

export function toCheckResult(
  { title, question, passedSummary }: Check<never>,
  findings: Findings,
): CheckResult {
  const { status, message } = findings.verdict;
  const { summary = status === 'pass' ? passedSummary : message, notes = [] } = findings;
  return { title, question, ...findings, summary, notes };
}

export async function runChecks<Input>(
  checks: Check<Input>[],
  input: Input,
  context: Context,
): Promise<Checks> {
  const entries = await Promise.all(
    checks.map(async (check) => {
      const findings = await check.run(input, context);
      return findings ? [[check.id, toCheckResult(check, findings)] as const] : [];
    }),
  );
  context.progress(1);
  return Object.fromEntries(entries.flat());
}
