import { type Diagnostic, toDiagnostic, type Warning } from './diagnostic.ts';

/** The input or the call is wrong. The message names the cause and the remedy, and is shown as it is. */
export class InputError extends Error {
  /** A stable kebab-case name for the cause. */
  readonly code: string;
  /** The blocking diagnostics behind the error, if a change to the request can answer it. */
  readonly diagnostics: Diagnostic[];

  constructor(code: string, message: string, diagnostics: Diagnostic[] = []) {
    super(message);
    this.code = code;
    this.diagnostics = diagnostics;
  }
}

/** One error for all the diagnostics that block an analysis. It has the code of the first. */
export function createBlockingError(...causes: Warning[]): InputError {
  return new InputError(
    causes[0].code,
    causes.map(({ message }) => message).join(' '),
    causes.map((cause) => toDiagnostic({ ...cause, severity: 'blocking' })),
  );
}

/** An error as it crosses a thread or a process. Only an `InputError` has a `code`. */
export interface Failure {
  message: string;
  code?: string;
  diagnostics?: Diagnostic[];
  stack?: string;
}

export function toFailure(error: unknown): Failure {
  if (error instanceof InputError)
    return { message: error.message, code: error.code, diagnostics: error.diagnostics };
  return error instanceof Error
    ? { message: error.message, stack: error.stack }
    : { message: String(error) };
}

export function fromFailure({ message, code, diagnostics, stack }: Failure): Error {
  return code === undefined
    ? Object.assign(new Error(message), { stack })
    : new InputError(code, message, diagnostics);
}
