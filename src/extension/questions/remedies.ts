import type { DatasetSource } from '../../io/dataset.ts';
import type { Diagnostic } from '../../schema/diagnostic.ts';
import { InputError } from '../../schema/errors.ts';
import { applyPatch, type Request, type RequestPatch } from '../../schema/request.ts';
import { Prompt } from './prompt.ts';
import { createPick } from './question.ts';

/** Asks one question for each blocking diagnostic, and returns the request with the chosen remedies applied. */
export async function askRemedies<Target extends Partial<Request>>(
  request: Target,
  diagnostics: Diagnostic[],
  title = 'Before the analysis',
): Promise<Target> {
  const prompt = new Prompt(title);
  const patches: RequestPatch[] = [];
  try {
    for (let index = 0; index < diagnostics.length;) {
      const { message, remedies } = diagnostics[index];
      const event = await prompt.showView({
        question: createPick({
          note: message,
          placeholder: 'Choose how to continue',
          rows: remedies.map(({ label, patch }) => ({
            label,
            picked: patch === patches[index],
            value: patch,
          })),
          accept: () => ({}),
        }),
        stepNumber: index + 1,
        stepCount: diagnostics.length,
        hasBackButton: index > 0,
      });
      if (event.type === 'back') index--;
      else patches[index++] = event.answer as RequestPatch;
    }
  } finally {
    prompt.dispose();
  }
  return patches.reduce(applyPatch, request);
}

/**
 * Runs `task` on `source`, and again without its sheet if the file no longer has that one. If several
 * sheets could hold the data, asks for one.
 */
export async function withSheetChoice<T>(
  source: DatasetSource,
  task: (source: DatasetSource) => Promise<T>,
): Promise<T> {
  try {
    return await task(source);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (error.code === 'unknown-sheet' && source.sheet !== undefined)
      return withSheetChoice({ ...source, sheet: undefined }, task);
    if (error.code !== 'ambiguous-sheet') throw error;
    return task(await askRemedies(source, error.diagnostics, 'Choose a sheet'));
  }
}
