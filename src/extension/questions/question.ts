// The contract between the wizard's state machine and its steps. No step imports `vscode`.
import type { ColumnProfile, DatasetProfile } from '../../schema/profile.ts';
import type { Request } from '../../schema/request.ts';
import type { JobName, Jobs } from '../../worker/protocol.ts';

export type Field = keyof Request;

/** An incomplete request. */
export type Choices = Partial<Request> & {
  /** Columns that were offered as covariates and left unticked. */
  declinedColumns?: string[];
};

/** All text is plain: the prompt escapes it. */
export interface Item<Value = unknown> {
  label: string;
  description?: string;
  detail?: string;
  /** The name of a codicon. */
  icon?: string;
  /** Starts highlighted, or ticked in a multiple selection. */
  picked?: boolean;
  value: Value;
}

export type Row<Value = unknown> = Item<Value> | { separator: string };

/** The fields to set, a follow-up question, or the message that refuses the answer. */
export type Reply = Choices | Question | string;

interface BaseQuestion {
  /** Appended to the title, which wraps, whereas a placeholder is cut to one line. */
  note?: string;
}

export interface PickQuestion<Value = unknown> extends BaseQuestion {
  kind: 'pick';
  placeholder: string;
  rows: Row<Value>[];
  accept(value: Value): Reply;
}

/** A tick means "use". Back also calls `accept`, so that the ticks are kept. */
export interface MultiPickQuestion extends BaseQuestion {
  kind: 'multi-pick';
  placeholder: string;
  rows: Row<string>[];
  /** Whether the button that opens the option list is shown on the short path. */
  hasOptionsButton?: boolean;
  /** The message that refuses a selection. It does not apply to Back. */
  validate?(values: string[]): string | undefined;
  accept(values: string[]): Reply;
}

export interface InputQuestion extends BaseQuestion {
  kind: 'input';
  prompt: string;
  value: string;
  accept(text: string): Reply;
}

export type Question = PickQuestion | MultiPickQuestion | InputQuestion;

/** Infers the type of `accept`'s parameter from the rows. */
export function createPick<Value>(question: Omit<PickQuestion<Value>, 'kind'>): Question {
  return { kind: 'pick', ...question };
}

export function isQuestion(reply: Reply): reply is Question {
  return typeof reply === 'object' && 'accept' in reply;
}

/**
 * What is known of the dataset. A getter whose job has not finished throws, and the transition is
 * repeated once it has, so a step must not catch what these throw.
 */
export interface Facts {
  /** Every column. While `complete` is false, the statistics describe the first rows only. */
  preview: DatasetProfile;
  /** The profile of all rows. */
  getProfile: () => DatasetProfile;
  /** The output of a job, cached by its input. The dataset is added to the input as `source`. */
  getJobOutput: <Name extends JobName>(
    name: Name,
    input: Omit<Jobs[Name]['input'], 'source'>,
  ) => Jobs[Name]['output'];
}

export interface StepContext extends Facts {
  /** The answers as they were given. */
  answers: Choices;
  /** The answers, without the columns that are absent or have since taken another role. */
  choices: Choices;
  /** Columns that the answers name and the dataset lacks. */
  absentColumns: string[];
  /** The user chose this question, in the option list or with Back: ask even if the data settles it. */
  isExplicit: boolean;
  /** The answer that Back has undone, at a step with `isUndoneByBack`. */
  undoneAnswer?: unknown;
  /** A column's profile over all rows, or over the first rows if that satisfies `isConclusive`. */
  findColumn: (
    name: string | undefined,
    isConclusive?: (column: ColumnProfile) => boolean,
  ) => ColumnProfile | undefined;
}

/** Returns a column's new name, or undefined to remove the reference. */
export type ColumnMapper = (name: string) => string | undefined;

/** One question. Every method is a pure function. */
export interface Step {
  /** Its row in the option list. */
  label: string;
  /** The request fields that it edits. */
  fields: Field[];
  /** `fields` are cleared when one of these changes. */
  dependsOn?: Field[];
  /** Undefined skips the step. */
  ask(context: StepContext): Question | undefined;
  /** The value in the option list; by default that of `fields`. Undefined hides the row. */
  describe?(context: StepContext): string | undefined;
  /** Whether it must be answered before a run. */
  isIncomplete?(context: StepContext): boolean;
  /** Its answer removes the reason for the question, so Back has to undo it to ask again. */
  isUndoneByBack?: boolean;
  /** Rewrites the column names inside `fields`, other than roles, when a column is renamed or absent. */
  mapColumns?(choices: Choices, mapName: ColumnMapper, columnNames: string[]): Choices;
}
