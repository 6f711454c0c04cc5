// A censored time in a table that has no status: the longest time is the end of follow-up.
import { getRange, selectColumnRows } from '../../data/levels.ts';
import { quote } from '../../data/names.ts';
import type { TableDetector } from '../detector.ts';
import { isDuration, isDurationName } from './follow-up-time.ts';

/** The rows at the longest time must reach this count, this share, and this multiple of any other time's. */
const MIN_CAPPED = { rows: 10, share: 0.05, ratio: 2 };

export const cappedDurationDetector: TableDetector = {
  detect({ request, outcome: wholeOutcome, sampleRows, findings }) {
    if (request.time !== undefined || findings.some(({ code }) => code === 'time-to-event'))
      return [];
    const outcome = selectColumnRows(wholeOutcome, sampleRows);
    if (outcome.kind !== 'numeric' || !isDurationName(outcome.name) || !isDuration(outcome))
      return [];
    const [, longest] = getRange(outcome.values);
    const times = outcome.values.filter((time) => !Number.isNaN(time));
    const rowsByTime = Map.groupBy(times, (time) => time);
    const cappedCount = rowsByTime.get(longest)!.length;
    // Short times may be common in any duration, so only the later half is compared.
    const isSpike = rowsByTime
      .entries()
      .filter(([time]) => time > longest / 2 && time < longest)
      .every(([, { length }]) => cappedCount >= MIN_CAPPED.ratio * length);
    if (!isSpike || cappedCount < Math.max(MIN_CAPPED.rows, MIN_CAPPED.share * times.length))
      return [];
    return [
      {
        code: 'capped-duration',
        severity: 'blocking',
        columns: [outcome.name],
        message: `Many rows of ${quote(outcome.name)} lie exactly at its longest time, as if follow-up ended there, and no column says how each row ended. If every shorter time is an event, the effect is on the time up to that limit (the restricted mean), not on the whole duration. If some rows left early, add a status column and analyse the time to the event.`,
        remedies: [
          {
            label: 'Every shorter time is an event: estimate the restricted mean',
            patch: { set: { allow: ['capped-duration'] } },
          },
        ],
      },
    ];
  },
};
