export type ColumnKind =
  'numeric' | 'binary' | 'categorical' | 'time' | 'identifier' | 'constant' | 'text';

/** What a person needs to know about a column to give it a role. */
export interface ColumnProfile {
  name: string;
  /** The variable label of a Stata, SPSS or SAS file. */
  label?: string;
  kind: ColumnKind;
  /** Counted up to 100,000. */
  distinct: number;
  missing: number;
  /** Empty if there are more than 20. */
  levels: { label: string; n: number }[];
  /** For a time, in days since 1970-01-01. */
  range?: [number, number];
  /** Why it starts unticked as a covariate. */
  unsuitable?: string;
  /** The analysis leaves it out even if it is listed as a covariate. */
  isUnusable: boolean;
  /** An identifier that several rows share: a likely cluster. */
  repeatedIdentifier: boolean;
  /** The control level, if 0/1, yes/no, true/false or a word such as "placebo" settles it. */
  defaultControl?: string;
  /** The level to suggest as the control. */
  likelyControl?: string;
  /** The level to suggest as the event. Of numbers, only the codes 1 and 2 have one. */
  likelyEvent?: string;
  /** If it looks like the status of a censored time to an event, the column with that time. */
  likelyTime?: string;
  /** How likely the column is to be the treatment; 0 means impossible. */
  treatmentScore: number;
  /** How likely the column is to be the outcome; 0 means impossible. */
  outcomeScore: number;
}

/** Columns under which a table is a panel: `treatment` switches on within units, and stays on. */
export interface PanelLayout {
  treatment: string;
  unit: string;
  period: string;
}

/** The worksheets of a workbook that has several. */
export interface SheetList {
  names: string[];
  /** The one that was read. */
  current: string;
}

export interface DatasetProfile {
  /** False if only the start of the file was read; the counts then describe that part. */
  complete: boolean;
  rows: number;
  columns: ColumnProfile[];
  /** Absent unless the profile is complete. */
  panels?: PanelLayout[];
  sheets?: SheetList;
}
