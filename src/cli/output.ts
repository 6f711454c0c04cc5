import { fstatSync, writeFileSync } from 'node:fs';
import { InputError } from '../schema/errors.ts';
import { formatCodePoint, UNSAFE_CHARACTERS } from '../schema/safe-text.ts';

/** The reader of standard output has closed it, as `head` does. */
export class ClosedPipeError extends Error {}

/** One line that a terminal shows and does not act on. */
export function sanitizeLine(text: string): string {
  return text.replace(UNSAFE_CHARACTERS, ' ');
}

function writeStdout(text: string): Promise<void> | void {
  // Node's stream for a redirected file ignores a short write, where writeFileSync retries and fails.
  if (fstatSync(process.stdout.fd).isFile()) return writeFileSync(process.stdout.fd, text);
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => (error ? reject(error) : resolve()));
  });
}

/** Writes to standard output, and waits until the reader has room for more. */
export async function print(text: string): Promise<void> {
  try {
    await writeStdout(text);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'EPIPE') throw new ClosedPipeError();
    throw new InputError('cannot-write', `Cannot write the output: ${message}.`);
  }
}

export function printLines(lines: string[]): Promise<void> {
  return print(lines.map((line) => `${sanitizeLine(line).trimEnd()}\n`).join(''));
}

/** Prints JSON in which the user's text is whole, with every unsafe character escaped. */
export function printJson(value: unknown): Promise<void> {
  const escape = (code: string) => (code === '\n' ? code : `\\u${formatCodePoint(code)}`);
  return print(`${JSON.stringify(value, undefined, 2).replace(UNSAFE_CHARACTERS, escape)}\n`);
}

/** Writes one line to standard error. */
export function printStderr(line: string): void {
  process.stderr.write(`${sanitizeLine(line)}\n`);
}
