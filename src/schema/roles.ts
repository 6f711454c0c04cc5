// The roles that one column can fill. The request, the flags, the editor's options, Copy as Command
// and the methods paragraph all follow from this table.
import * as z from 'zod';
import type { ColumnProfile } from './profile.ts';

export interface Role {
  /** The request field. One that also accepts a number declares `constant`. */
  schema: z.ZodType<string | number | undefined>;
  label: string;
  /** The command line's help. */
  description: string;
  /** The editor's question. */
  question: string;
  /** Whether the editor offers a column for the role. */
  isEligible(column: ColumnProfile): boolean;
  /** What becomes of the column if it is also listed as a covariate; the editor removes it unless "allowed". */
  asCovariate: 'refused' | 'discouraged' | 'allowed';
  /** Rows without a value are left out, and reported with this noun. Otherwise the design decides. */
  missingValueNoun?: string;
  /** One number for every row may replace the column. */
  constant?: {
    label: string;
    prompt: string;
    initialValue: number;
    /** The error message for an invalid value. */
    validate(value: number): string | undefined;
  };
  /** A sentence for the methods paragraph. */
  describeMethod?(column: string): string;
}

export const ROLES = {
  treatment: {
    schema: z.string(),
    label: 'Treatment',
    description: 'what was done',
    question: 'Which column says who was treated?',
    isEligible: ({ treatmentScore }) => treatmentScore > 0,
    asCovariate: 'refused',
    missingValueNoun: 'treatment',
  },
  outcome: {
    schema: z.string(),
    label: 'Outcome',
    description: 'what it may have changed',
    question: 'Which column may the treatment have changed?',
    isEligible: ({ outcomeScore }) => outcomeScore > 0,
    asCovariate: 'refused',
    missingValueNoun: 'outcome',
  },
  instrument: {
    schema: z.string().optional(),
    label: 'Instrument',
    description: 'moves the treatment, and reaches the outcome through it alone',
    question: 'Which column, such as an invitation, moves the treatment and nothing else?',
    isEligible: ({ kind, distinct }) => distinct === 2 || kind === 'numeric',
    asCovariate: 'refused',
    missingValueNoun: 'instrument',
  },
  unit: {
    schema: z.string().optional(),
    label: 'Unit',
    description: 'in a panel, what is followed over the periods',
    question: 'Which column names the unit that is followed over time?',
    isEligible: ({ kind, distinct }) => distinct > 1 && kind !== 'time',
    asCovariate: 'discouraged',
    missingValueNoun: 'unit',
  },
  period: {
    schema: z.string().optional(),
    label: 'Period',
    description:
      'in a panel, the time of each row; the treatment says whether the unit is treated then',
    question: 'Which column gives the period of each row?',
    isEligible: ({ kind, distinct }) => distinct > 1 && kind !== 'text',
    asCovariate: 'discouraged',
    missingValueNoun: 'period',
  },
  time: {
    schema: z.string().optional(),
    label: 'Follow-up time',
    description: 'follow-up time, or its end date; the outcome then says how it ended',
    question: 'Which column says how long each row was followed?',
    isEligible: ({ kind, range, distinct }) =>
      distinct > 2 && (kind === 'time' || range !== undefined),
    asCovariate: 'refused',
  },
  start: {
    schema: z.string().optional(),
    label: 'Start of follow-up',
    description: 'when follow-up began, if --time gives its end',
    question: 'Which column says when follow-up began?',
    isEligible: ({ kind, range }) => kind === 'time' || range !== undefined,
    asCovariate: 'allowed',
  },
  cluster: {
    schema: z.string().optional(),
    label: 'Cluster',
    description: 'rows that share a value are not independent',
    question: 'Which column groups rows that are not independent?',
    isEligible: ({ distinct }) => distinct > 1,
    asCovariate: 'allowed',
    missingValueNoun: 'cluster',
    describeMethod: (column) =>
      `Folds and standard errors respect the clusters given by ${column}.`,
  },
  weights: {
    schema: z.string().optional(),
    label: 'Weights',
    description: 'sampling weights',
    question: 'Which column holds the sampling weights?',
    isEligible: ({ kind, range }) => kind !== 'time' && range !== undefined && range[0] >= 0,
    asCovariate: 'discouraged',
    missingValueNoun: 'weight',
    describeMethod: (column) => `Rows were weighted by ${column}.`,
  },
  counts: {
    schema: z.string().optional(),
    label: 'Counts',
    description: 'frequency weights: each row stands for this many units',
    question: 'Which column says how many units each row stands for?',
    isEligible: ({ kind, range }) =>
      kind !== 'time' && range !== undefined && range[0] >= 0 && range.every(Number.isInteger),
    asCovariate: 'refused',
    describeMethod: (column) => `Each row of the table stood for as many units as ${column} gives.`,
  },
  propensity: {
    schema: z
      .union([z.string(), z.number()])
      .optional()
      .describe('A column, or one probability for all rows.'),
    label: 'Known propensity',
    description: 'the known probability of treatment',
    question: 'With what probability was each row assigned to treatment?',
    isEligible: ({ range }) => range !== undefined && range[0] > 0 && range[1] < 1,
    asCovariate: 'discouraged',
    constant: {
      label: 'One probability for every row…',
      prompt: 'The probability of treatment in the experiment.',
      initialValue: 0.5,
      validate: (value) =>
        value > 0 && value < 1 ? undefined : 'Type a number above 0 and below 1.',
    },
  },
} satisfies Record<string, Role>;

export type RoleName = keyof typeof ROLES;
export type RoleValues = Partial<Record<RoleName, string | number>>;

export const ROLE_ENTRIES = Object.entries(ROLES) as [RoleName, Role][];

/** Whether every request must fill the role. */
export function isRequiredRole({ schema }: Role): boolean {
  return !schema.safeParse(undefined).success;
}

/** Each role that a column fills, as `[role, column]`. */
export function listRoleColumns(values: RoleValues): [RoleName, string][] {
  return ROLE_ENTRIES.flatMap(([role]) => {
    const column = values[role];
    return typeof column === 'string' ? [[role, column]] : [];
  });
}
