// Evaluates a printed rule on the cells of a CSV file, with no use of the engine's encoding.
export type Cells = Record<string, string>;
export type RowPredicate = (cells: Cells) => boolean;

const TOKEN =
  /"(?:[^"]|"")*"|\(missing\)|[()=≠<>≤]|\d{4}-\d\d-\d\d(?: [\d:.]+)?|,|[^\s(),]+(?:,\d{3}(?:\.\d+)?)*/g;
const KEYWORDS = new Set(['and', 'or', 'is', '(', ')', ',', '=', '≠', '<', '>', '≤']);

function parseValue(text: string): number {
  if (/^\d{4}-\d\d-\d\d/.test(text))
    return Date.parse(text.length > 10 ? `${text.replace(' ', 'T')}Z` : text);
  return text === '' ? NaN : Number(text.replace('−', '-').replaceAll(',', ''));
}

/** @param names The column names, which tell a new condition from another level after "or". */
export function parseRule(text: string, names: string[]): RowPredicate {
  if (['all rows', 'everybody', 'nobody'].includes(text)) return () => text !== 'nobody';
  const tokens: string[] = text.match(TOKEN)!;
  const accept = (token: string) => tokens[0] === token && Boolean(tokens.shift());

  function readPhrase(): string {
    if (tokens[0].startsWith('"')) return tokens.shift()!.slice(1, -1).replaceAll('""', '"');
    const end = tokens.findIndex((token) => KEYWORDS.has(token));
    return tokens.splice(0, end < 0 ? tokens.length : end).join(' ');
  }

  function readLevels(): string[] {
    const levels = [readPhrase()];
    while (accept(',')) levels.push(readPhrase());
    const isLevelNext = () =>
      !['missing', '('].includes(tokens[1]) &&
      !/^[=≠<>≤]$|^is$/.test(tokens.slice(1).find((token) => KEYWORDS.has(token)) ?? '');
    if (tokens[0] === 'or' && isLevelNext() && accept('or')) levels.push(readPhrase());
    return levels.map((level) => (level === '(missing)' ? '' : level));
  }

  function readComparison(): [name: string, matches: (cell: string) => boolean] {
    const first = readPhrase();
    if (!names.includes(first)) {
      const [, name, , upper] = [tokens.shift(), readPhrase(), tokens.shift(), readPhrase()];
      return [
        name,
        (cell) => parseValue(first) < parseValue(cell) && parseValue(cell) <= parseValue(upper),
      ];
    }
    const operator = tokens.shift();
    if (operator === '≤' || operator === '>') {
      const limit = parseValue(readPhrase());
      return [
        first,
        (cell) => (operator === '≤' ? parseValue(cell) <= limit : parseValue(cell) > limit),
      ];
    }
    if (operator === 'is' && !accept('not')) {
      const isMissing = tokens.shift() === 'missing';
      return [first, (cell) => (cell === '') === isMissing];
    }
    const levels = readLevels();
    const isListed = (cell: string) =>
      levels.some((level) => level === cell || parseValue(level) === parseValue(cell));
    return [first, (cell) => isListed(cell) === (operator === '=')];
  }

  function readCondition(): RowPredicate {
    if (accept('(')) {
      const inner = readDisjunction();
      accept(')');
      return inner;
    }
    const [name, matches] = readComparison();
    const includesMissing = tokens[0] === 'or' && tokens[1] === 'missing';
    if (includesMissing) tokens.splice(0, 2);
    return (cells) => matches(cells[name]) || (includesMissing && cells[name] === '');
  }

  function readConjunction(): RowPredicate {
    const conditions = [readCondition()];
    while (accept('and')) conditions.push(readCondition());
    return (cells) => conditions.every((condition) => condition(cells));
  }

  function readDisjunction(): RowPredicate {
    const groups = [readConjunction()];
    while (accept('or')) groups.push(readConjunction());
    return (cells) => groups.some((group) => group(cells));
  }

  const predicate = readDisjunction();
  if (tokens.length > 0) throw new Error(`Unparsed tokens "${tokens.join(' ')}" in "${text}".`);
  return predicate;
}
