import type { Question, Reply } from './question.ts';

const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
/** "1,000" is 1 with a decimal comma, and 1000 with a thousands separator. */
const AMBIGUOUS_COMMA = /(^|[^\d.,])[1-9]\d{0,2},\d{3}(?!\d)/;

function parseDecimal(text: string): number {
  return DECIMAL.test(text.trim()) ? Number(text.replace(',', '.')) : NaN;
}

/** Parses 0.25, 0,25, 1/4 or 25%. For other text, returns the message that refuses it. */
export function parseTypedNumber(text: string): number | string {
  if (AMBIGUOUS_COMMA.test(text))
    return `${text} can be read in two ways. Use a point for decimals, and no thousands separator.`;
  const [numerator, denominator = '1', ...surplus] = text
    .replaceAll('−', '-')
    .replace(/%\s*$/, '/100')
    .split('/');
  // Rounding removes the representation error of a quotient such as 1.1 / 100.
  const value = Number((parseDecimal(numerator) / parseDecimal(denominator)).toPrecision(15));
  return Number.isFinite(value) && surplus.length === 0
    ? value
    : 'Type a number, such as 0.25, 1/4 or 25%.';
}

/** A question whose answer is a number. */
export function createNumberInput(question: {
  prompt: string;
  value: number | undefined;
  accept(value: number): Reply;
}): Question {
  return {
    kind: 'input',
    prompt: question.prompt,
    value: String(question.value ?? ''),
    accept(text) {
      const value = parseTypedNumber(text);
      return typeof value === 'string' ? value : question.accept(value);
    },
  };
}
