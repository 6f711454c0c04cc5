// The request's fields other than roles. The request's schema, the flags and Copy as Command follow
// from this table.
import * as z from 'zod';
import { measureSchema } from './survival.ts';

export const estimandSchema = z.enum(['ate', 'att', 'atc', 'overlap']);

/**
 * How a value is written as a flag. "columns" is a line of CSV and may be repeated; "repeated" takes
 * the flag once for each string, and "pairs" once for each KEY=VALUE.
 */
export type OptionSyntax =
  'text' | 'integer' | 'number' | 'switch' | 'columns' | 'repeated' | 'pairs';

export interface RequestOption {
  schema: z.ZodType;
  syntax: OptionSyntax;
  /** The flag as the help shows it, such as `--control <LEVEL>`. */
  usage: string;
  /** Its name in the editor; by default the words of the flag. */
  label?: string;
  description: string;
  group: 'Columns' | 'Design' | 'Model';
  choices?: readonly string[];
}

export const OPTIONS = {
  covariates: {
    schema: z.array(z.string()),
    syntax: 'columns',
    usage: '--covariates <A,B>',
    description: 'columns measured before treatment',
    group: 'Columns',
  },
  exclude: {
    schema: z
      .array(z.string())
      .optional()
      .describe('Columns that were left out of the covariates.'),
    syntax: 'columns',
    usage: '--exclude <A,B>',
    description: 'columns to keep out of the covariates',
    group: 'Columns',
  },
  categorical: {
    schema: z.array(z.string()).default([]).describe('Numeric columns that hold codes.'),
    syntax: 'columns',
    usage: '--categorical <A,B>',
    description: 'numeric columns that hold codes',
    group: 'Columns',
  },
  missing: {
    schema: z
      .array(z.string())
      .optional()
      .describe('Values that are read as missing, each entry as COL=A,B.'),
    syntax: 'repeated',
    usage: '--missing <COL=A,B>',
    label: 'Missing-value codes',
    description: 'values that mean "no answer"; may be repeated',
    group: 'Columns',
  },
  keepLevels: {
    schema: z
      .array(z.string())
      .optional()
      .describe('Texts that are levels though they look missing, each entry as COL=A,B.'),
    syntax: 'repeated',
    usage: '--keep-levels <COL=A,B>',
    description: 'texts such as NA that are real levels; may be repeated',
    group: 'Columns',
  },
  moderators: {
    schema: z
      .array(z.string())
      .optional()
      .describe('The covariates that the effect may vary with.'),
    syntax: 'columns',
    usage: '--moderators <A,B>',
    description: 'let the effect vary with these covariates only',
    group: 'Columns',
  },
  where: {
    schema: z
      .array(z.string())
      .optional()
      .describe('Conditions that every row must meet, each as COL OP VALUE.'),
    syntax: 'repeated',
    usage: "--where <'COL OP VALUE'>",
    label: 'Row filter',
    description: 'keep these rows; OP is =, !=, <, <=, > or >=; may be repeated',
    group: 'Columns',
  },
  by: {
    schema: z
      .array(z.string())
      .optional()
      .describe('Columns that define subgroups, each as COL or COL:CUT:CUT.'),
    syntax: 'columns',
    usage: '--by <A,B>',
    label: 'Subgroups',
    description: 'subgroups; a number is cut into quartiles, or as in age:50:65',
    group: 'Columns',
  },
  sheet: {
    schema: z.string().optional().describe('The sheet of a workbook that holds the data.'),
    syntax: 'text',
    usage: '--sheet <NAME>',
    description: 'the sheet of a workbook that holds the data',
    group: 'Columns',
  },
  control: {
    schema: z
      .string()
      .optional()
      .describe('The level of the treatment that the others are compared with.'),
    syntax: 'text',
    usage: '--control <LEVEL>',
    description: 'the level of the treatment to compare against',
    group: 'Columns',
  },
  treated: {
    schema: z
      .string()
      .optional()
      .describe('The one level to compare with the control; absent means all.'),
    syntax: 'text',
    usage: '--treated <LEVEL>',
    description: 'the one level to compare with it (default: every other)',
    group: 'Columns',
  },
  event: {
    schema: z.string().optional().describe('The level of a two-level outcome that counts as yes.'),
    syntax: 'text',
    usage: '--event <LEVEL>',
    description: 'the level of the outcome that counts as yes',
    group: 'Columns',
  },
  dose: {
    schema: z
      .boolean()
      .optional()
      .describe('The treatment is an amount. `control` and `treated` then name doses.'),
    syntax: 'switch',
    usage: '--dose',
    description: 'the treatment is an amount (implied past 20 values)',
    group: 'Design',
  },
  censored: {
    schema: z.string().optional().describe('The level of the outcome that means censoring.'),
    syntax: 'text',
    usage: '--censored <LEVEL>',
    description: 'the level that means censoring; any besides it and --event is a competing event',
    group: 'Columns',
  },
  horizon: {
    schema: z.number().optional().describe('In the unit of the follow-up time; days for dates.'),
    syntax: 'number',
    usage: '--horizon <T>',
    description: 'the time by which the arms are compared, in the unit of --time',
    group: 'Design',
  },
  measure: {
    schema: measureSchema.optional().describe('Absent means the risk by the horizon.'),
    syntax: 'text',
    usage: '--measure <NAME>',
    description: 'risk by the horizon (the default), or restricted mean survival time',
    group: 'Design',
    choices: measureSchema.options,
  },
  estimand: {
    schema: estimandSchema
      .optional()
      .describe('Absent means the ATE over the rows that can be compared.'),
    syntax: 'text',
    usage: '--estimand <NAME>',
    description: 'whom to average over',
    group: 'Design',
    choices: estimandSchema.options,
  },
  randomised: {
    schema: z.boolean().optional().describe('The arms were assigned by chance.'),
    syntax: 'switch',
    label: 'Randomised',
    usage: '--randomised',
    description: 'the arms were assigned by chance',
    group: 'Design',
  },
  allocation: {
    schema: z.string().optional().describe('The planned shares of the arms, as A=1,B=2.'),
    syntax: 'text',
    label: 'Allocation',
    usage: '--allocation <A=1,B=2>',
    description: 'the planned shares of the arms, to be tested; implies --randomised',
    group: 'Design',
  },
  adoption: {
    schema: z
      .string()
      .optional()
      .describe('The first treated period, or a column that holds it for each unit.'),
    syntax: 'text',
    usage: '--adoption <PERIOD|COL>',
    label: 'First treated period',
    description:
      'in a panel whose treatment marks the treated group: the first treated period, or a column of them',
    group: 'Design',
  },
  neverTreated: {
    schema: z.boolean().optional(),
    syntax: 'switch',
    usage: '--never-treated',
    label: 'Never-treated controls only',
    description:
      'in a panel, compare with the units never treated, not with all those not yet treated',
    group: 'Design',
  },
  allow: {
    schema: z.array(z.string()).optional().describe('Codes of blocking diagnostics to override.'),
    syntax: 'repeated',
    usage: '--allow <CODE>',
    label: 'Overridden',
    description: 'override one blocking diagnostic; may be repeated',
    group: 'Design',
  },
  estimator: {
    schema: z.string().default('auto'),
    syntax: 'text',
    usage: '--estimator <NAME>',
    description: 'what gives the per-row effects (default: auto)',
    group: 'Model',
  },
  seed: {
    schema: z.number().int().default(1),
    syntax: 'integer',
    usage: '--seed <N>',
    description: 'the seed of every random draw (default: 1)',
    group: 'Model',
  },
  settings: {
    schema: z.record(z.string(), z.string()).default({}),
    syntax: 'pairs',
    usage: '--set <KEY=VALUE>',
    label: 'Settings',
    description: 'change a setting; "ceteris settings" lists them',
    group: 'Model',
  },
  robustness: {
    schema: z.boolean().optional().describe('Also refit under other reasonable choices.'),
    syntax: 'switch',
    usage: '--robustness',
    description: 'also refit under other reasonable choices',
    group: 'Model',
  },
  fitOnly: {
    schema: z.boolean().default(false),
    syntax: 'switch',
    usage: '--fit-only',
    description: 'fit the estimator alone, and skip the checks',
    group: 'Model',
  },
} satisfies Record<string, RequestOption>;

export type OptionName = keyof typeof OPTIONS;

export const OPTION_ENTRIES = Object.entries(OPTIONS) as [OptionName, RequestOption][];
