import * as z from 'zod';

/** An estimate with its 95% interval. */
export const intervalSchema = z.object({
  estimate: z.number(),
  lower: z.number(),
  upper: z.number(),
});
export type Interval = z.infer<typeof intervalSchema>;

/** `counts[i]` rows lie between `edges[i]` and `edges[i + 1]`. */
export const histogramSchema = z.object({
  edges: z.array(z.number()),
  counts: z.array(z.number()),
});
export type Histogram = z.infer<typeof histogramSchema>;

/** What a check concluded, as sentences that the user can act on. */
export const verdictSchema = z.object({
  status: z.enum(['pass', 'info', 'caution', 'fail']),
  message: z.string(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** A stage of a run, named for the user, and the share of the whole run that is done. */
export interface Progress {
  stage: string;
  fraction: number;
}
