#!/usr/bin/env node
import { CommanderError } from 'commander';
import { quoteList } from '../engine/data/names.ts';
import { formatPatchFlags } from '../schema/command-line.ts';
import type { Diagnostic } from '../schema/diagnostic.ts';
import { InputError } from '../schema/errors.ts';
import { ClosedPipeError, printStderr } from './output.ts';
import { createProgram } from './program.ts';

const EXIT_INVALID_INPUT = 2;
const EXIT_INTERNAL_ERROR = 1;

function reportDiagnostic({ code, message, columns, remedies }: Diagnostic): void {
  const shell = process.platform === 'win32' ? 'powershell' : 'posix';
  printStderr(`error: ${message}`);
  printStderr(`  Code: ${code}${columns.length > 0 ? `. Columns: ${quoteList(columns)}` : ''}`);
  for (const { label, patch } of remedies)
    printStderr(`  ${label}: ${formatPatchFlags(patch, shell)}`);
}

function reportFailure(error: unknown): number {
  // Commander has already printed its help, version or complaint.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_INVALID_INPUT;
  if (error instanceof ClosedPipeError) return 0;
  if (error instanceof InputError) {
    if (error.diagnostics.length === 0) printStderr(`error: ${error.message}`);
    error.diagnostics.forEach(reportDiagnostic);
    return EXIT_INVALID_INPUT;
  }
  printStderr('Ceteris failed, and the fault is not in your input. Please report this:');
  const details = error instanceof Error ? (error.stack ?? error.message) : String(error);
  for (const line of details.split('\n')) printStderr(line);
  return EXIT_INTERNAL_ERROR;
}

// `print` hears of a failed write through its callback, and a lost progress line does no harm.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

createProgram()
  .parseAsync()
  .catch((error: unknown) => (process.exitCode = reportFailure(error)));
