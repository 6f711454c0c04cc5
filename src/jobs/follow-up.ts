import { suggestFollowUp } from '../engine/outcomes/survival/suggestions.ts';
import { type DatasetSource, readRequested } from '../io/dataset.ts';
import type { Request } from '../schema/request.ts';
import type { FollowUpSuggestions } from '../schema/survival.ts';

export async function readFollowUpSuggestions(
  source: DatasetSource,
  request: Request,
): Promise<FollowUpSuggestions> {
  return suggestFollowUp((await readRequested(source, request)).table, request);
}
