import type { Result } from './result.ts';

export interface Methods {
  paragraph: string;
  /** The works that the paragraph cites, in alphabetical order. */
  references: string[];
}

/** What the user set in the panel, and a report must show. */
export interface DecisionInputs {
  /** The estimator whose score functions are drawn. */
  scoreModel?: string;
  better?: 'higher' | 'lower';
  /** Per treatment, in the displayed unit of the effect. */
  cost?: number;
  /** The most rows that can be treated, as a percentage. */
  budget?: number;
  /** The what-if values that were changed; null is a missing value. */
  profile?: [string, number | string | null][];
}

/** What a report embeds as JSON. */
export interface ReportContent {
  result: Result;
  methods: Methods;
  inputs: DecisionInputs;
}
