// The syntax of --where and --by. Both are parsed against the column names, which may hold any character.
import { InputError } from '../../schema/errors.ts';
import type { Request } from '../../schema/request.ts';
import { findNameIndex, locateColumns, quote } from '../data/names.ts';

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>=';

export interface Condition {
  column: string;
  operator: Operator;
  value: string;
  /** The value was in quotes, so it is a level even if it spells "missing". */
  isQuoted: boolean;
}

export interface SubgroupSpec {
  column: string;
  /** As typed; empty for levels or quartiles. */
  cutPoints: string[];
}

const OPERATOR = /<=|>=|!=|==|<>|[=<>≤≥≠]/g;
const SYNONYMS: Record<string, Operator> = {
  '==': '=',
  '<>': '!=',
  '≠': '!=',
  '≤': '<=',
  '≥': '>=',
};
const QUOTED = /^(?:"(.*)"|'(.*)'|`(.*)`|“(.*)”)$/s;

function removeQuotes(text: string): string {
  const groups: (string | undefined)[] | undefined = QUOTED.exec(text.trim())?.slice(1);
  return groups?.find((group) => group !== undefined) ?? text.trim();
}

function findName(names: string[], text: string): string | undefined {
  return names[findNameIndex(names, text)] ?? names[findNameIndex(names, removeQuotes(text))];
}

/** Splits `text` at the last operator that follows one of `names`, or else at the first operator. */
export function splitCondition(text: string, names: string[]): Condition | undefined {
  const candidates = Array.from(text.matchAll(OPERATOR), ({ 0: symbol, index }): Condition => {
    const [left, right] = [text.slice(0, index), text.slice(index + symbol.length)];
    return {
      column: findName(names, left) ?? removeQuotes(left),
      operator: SYNONYMS[symbol] ?? symbol,
      value: removeQuotes(right),
      isQuoted: QUOTED.test(right.trim()),
    };
  });
  return candidates.findLast(({ column }) => names.includes(column)) ?? candidates[0];
}

export function parseCondition(text: string, names: string[]): Condition {
  const condition = splitCondition(text, names);
  if (!condition?.column) {
    throw new InputError(
      'bad-filter',
      `The row filter ${quote(text)} is not COLUMN OP VALUE, where OP is =, !=, <, <=, > or >=. On a command line, put it in quotes: --where 'age >= 65'.`,
    );
  }
  locateColumns(names, [condition.column]);
  return condition;
}

export function formatCondition(
  condition: Omit<Condition, 'isQuoted'> & { isQuoted?: boolean },
): string {
  const { column, operator, value, isQuoted } = condition;
  return `${column} ${operator} ${isQuoted || QUOTED.test(value) ? `"${value}"` : value}`;
}

/** Splits `text` after its longest prefix that is one of `names`, or else at the first colon. */
export function splitSubgroupSpec(text: string, names: string[]): SubgroupSpec {
  const pieces = text.split(':');
  for (let end = pieces.length; end > 0; end--) {
    const column = findName(names, pieces.slice(0, end).join(':'));
    if (column !== undefined) return { column, cutPoints: pieces.slice(end) };
  }
  return { column: pieces[0], cutPoints: pieces.slice(1) };
}

/** The columns that `where` and `by` name. */
export function listSelectionColumns({ where = [], by = [] }: Request, names: string[]): string[] {
  return [
    ...where.map((text) => parseCondition(text, names)),
    ...by.map((text) => splitSubgroupSpec(text, names)),
  ].map(({ column }) => column);
}
