// The row filter and the subgroups. Both are rows of the option list, off the short path.
import { formatLevel } from '../../../engine/data/levels.ts';
import {
  formatCondition,
  splitCondition,
  splitSubgroupSpec,
} from '../../../engine/study/conditions.ts';
import { Form, isNumberForm, parseCell, parseDuration } from '../../../io/cells.ts';
import { formatCount } from '../../../schema/format.ts';
import type { ColumnProfile } from '../../../schema/profile.ts';
import { createColumnItem } from '../items.ts';
import { type Choices, createPick, type Question, type Reply, type Step } from '../question.ts';

function isQuantity({ kind }: ColumnProfile): boolean {
  return kind === 'numeric' || kind === 'time';
}

function formatRange({ range, kind }: ColumnProfile): string {
  return (range ?? []).map((value) => formatLevel(value, kind === 'time')).join(' to ');
}

/** The message that refuses the first of `texts` that is not a value of `column`. */
function findValueError(column: ColumnProfile, texts: string[]): string | undefined {
  const isTime = column.kind === 'time';
  const invalid = texts.find((text) => {
    const { form } = parseCell(text);
    return isTime ? form < Form.date : !isNumberForm(form) && Number.isNaN(parseDuration(text));
  });
  return invalid === undefined ? undefined : `${invalid} is not a ${isTime ? 'date' : 'number'}.`;
}

function toChanges(field: 'where' | 'by', entries: string[]): Choices {
  return { [field]: entries.length > 0 ? entries : undefined };
}

function askForRange(
  column: ColumnProfile,
  current: string,
  accept: (conditions: string[]) => Reply,
): Question {
  return {
    kind: 'input',
    prompt: `${column.name} runs from ${formatRange(column)}. Type a range (LOW to HIGH) or comparisons (>= LOW and < HIGH). Leave it empty to keep every row.`,
    value: current,
    accept(text) {
      if (text.trim() === '') return accept([]);
      const range = /^(.+)\sto\s(.+)$/.exec(text);
      const parts = range ? [`>= ${range[1]}`, `<= ${range[2]}`] : text.split(/\sand\s|;/);
      const conditions = parts.map((part) => ({
        ...(splitCondition(part, []) ?? splitCondition(`= ${part}`, [])!),
        column: column.name,
      }));
      return (
        findValueError(
          column,
          conditions.map(({ value }) => value),
        ) ?? accept(conditions.map(formatCondition))
      );
    },
  };
}

export const rowFilterStep: Step = {
  label: 'Row filter',
  fields: ['where'],
  mapColumns: ({ where = [] }, mapName, names) =>
    toChanges(
      'where',
      where.flatMap((text) => {
        const condition = splitCondition(text, names);
        const column = condition && mapName(condition.column);
        if (column === undefined) return [];
        return column === condition!.column ? text : formatCondition({ ...condition!, column });
      }),
    ),
  ask({ choices: { where = [] }, getProfile }) {
    const { columns } = getProfile();
    const conditions = where.map((text) =>
      splitCondition(
        text,
        columns.map(({ name }) => name),
      ),
    );
    const listConditions = (name: string) =>
      conditions.flatMap((condition) => (condition?.column === name ? condition : []));
    const describeConditions = (name: string): string =>
      listConditions(name)
        .map(({ operator, value }) => `${operator} ${value}`)
        .join(' and ');
    const askForColumn = (column: ColumnProfile): Question => {
      const { name, levels } = column;
      const accept = (entries: string[]): Choices =>
        toChanges('where', [
          ...where.filter((_, index) => conditions[index]?.column !== name),
          ...entries,
        ]);
      const createCondition = (operator: '=' | '!=', value: string): string =>
        formatCondition({ column: name, operator, value });
      if (isQuantity(column)) return askForRange(column, describeConditions(name), accept);
      if (levels.length === 0) {
        return {
          kind: 'input',
          prompt: `The level of ${name} to keep. Leave it empty to keep every row.`,
          value: listConditions(name).at(0)?.value ?? '',
          accept: (text) => accept(text.trim() ? [createCondition('=', text.trim())] : []),
        };
      }
      return {
        kind: 'multi-pick',
        placeholder: `Row filter: tick the levels of ${name} to keep`,
        rows: levels.map(({ label, n }) => ({
          label,
          description: `${formatCount(n)} rows`,
          picked: listConditions(name).every(
            ({ operator, value }) => (operator === '=') === (value === label),
          ),
          value: label,
        })),
        validate: (labels) => (labels.length > 0 ? undefined : 'Tick at least one level.'),
        accept(labels) {
          if (labels.length === 0) return accept([]);
          if (labels.length === 1) return accept([createCondition('=', labels[0])]);
          return accept(
            levels.flatMap(({ label }) =>
              labels.includes(label) ? [] : createCondition('!=', label),
            ),
          );
        },
      };
    };
    return createPick({
      placeholder: 'Row filter: which column selects the rows?',
      rows: columns.map((column) => ({
        label: column.name,
        description:
          describeConditions(column.name) ||
          (isQuantity(column) ? formatRange(column) : `${formatCount(column.distinct)} levels`),
        value: column,
      })),
      accept: askForColumn,
    });
  },
};

export const subgroupsStep: Step = {
  label: 'Subgroups',
  fields: ['by'],
  mapColumns: ({ by = [] }, mapName, names) =>
    toChanges(
      'by',
      by.flatMap((text) => {
        const { column, cutPoints } = splitSubgroupSpec(text, names);
        const name = mapName(column);
        return name === undefined ? [] : [name, ...cutPoints].join(':');
      }),
    ),
  ask({ choices, getProfile }) {
    const { columns } = getProfile();
    const specs = (choices.by ?? []).map((text) =>
      splitSubgroupSpec(
        text,
        columns.map(({ name }) => name),
      ),
    );
    const findSpec = (name: string) => specs.find(({ column }) => column === name);
    const roles = [choices.treatment, choices.outcome, choices.instrument, choices.period];
    const candidates = columns.filter(
      ({ name, isUnusable }) => findSpec(name) ?? (!isUnusable && !roles.includes(name)),
    );
    const askForCutPoints = ([column, ...rest]: ColumnProfile[], entries: string[]): Reply => {
      if (!(column as ColumnProfile | undefined)) return toChanges('by', entries);
      if (!isQuantity(column)) return askForCutPoints(rest, [...entries, column.name]);
      return {
        kind: 'input',
        prompt: `${column.name} runs from ${formatRange(column)}. Type cut points, separated by spaces, or leave it empty for quartiles.`,
        value: findSpec(column.name)?.cutPoints.join(' ') ?? '',
        accept(text) {
          const cutPoints = text.split(/,?[\s:;]+/).filter(Boolean);
          return (
            findValueError(column, cutPoints) ??
            askForCutPoints(rest, [...entries, [column.name, ...cutPoints].join(':')])
          );
        },
      };
    };
    return {
      kind: 'multi-pick',
      placeholder: 'Subgroups: tick the columns, each fixed before treatment',
      rows: candidates.map((column) =>
        createColumnItem(column, findSpec(column.name) !== undefined),
      ),
      accept: (names) =>
        askForCutPoints(
          candidates.filter(({ name }) => names.includes(name)),
          [],
        ),
    };
  },
};
