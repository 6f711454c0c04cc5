// `ceteris table` and `ceteris methods`.
import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import { describeMethods } from '../engine/methods/paragraph.ts';
import { readResult } from '../io/result-file.ts';
import { InputError } from '../schema/errors.ts';
import { METHODS_FORMATS, type MethodsFormatName } from '../schema/methods/formats.ts';
import {
  TABLE_FORMAT_NAMES,
  TABLE_FORMATS,
  type TableFormatName,
} from '../schema/tables/formats/registry.ts';
import { TABLE_NAMES, type TableName, TABLES } from '../schema/tables/registry.ts';
import { createSideBySideTable, type NamedAnalysis } from '../schema/tables/side-by-side.ts';
import { formatTable } from './layout.ts';
import { print } from './output.ts';

interface TableOptions {
  table: TableName;
  format: TableFormatName;
  label?: string[];
}

/** Each file's name without its suffix, with its directory if two names are equal. */
function listDefaultLabels(paths: string[]): string[] {
  const stems = paths.map((path) => path.replace(/(\.ceteris)?\.json$/i, ''));
  const names = stems.map((stem) => basename(stem));
  return new Set(names).size === names.length ? names : stems;
}

async function runTableCommand(paths: string[], options: TableOptions): Promise<void> {
  const { table, format, label: labels = listDefaultLabels(paths) } = options;
  if (labels.length !== paths.length)
    throw new InputError(
      'label-count',
      `Give --label once for each result: expected ${paths.length}, got ${labels.length}.`,
    );
  const analyses: NamedAnalysis[] = [];
  for (const [index, path] of paths.entries())
    analyses.push({ name: labels[index], analysis: await readResult(path) });
  const definition = TABLES[table];
  const { remedy, flags } = definition;
  const merged = createSideBySideTable(
    { ...definition, remedy: flags ? `${remedy} Add ${flags}.` : remedy },
    analyses,
  );
  await print(TABLE_FORMATS[format].formatTable(merged));
}

async function runMethodsCommand(path: string, options: { format: MethodsFormatName }) {
  const methods = describeMethods(await readResult(path));
  await print(METHODS_FORMATS[options.format].formatMethods(methods));
}

export function addPaperCommands(program: Command): void {
  const createFormatOption = (names: string[], defaultName: string): Option =>
    new Option('--format <FORMAT>', 'how to write it').choices(names).default(defaultName);
  const tableList = formatTable(TABLE_NAMES.map((name) => [name, TABLES[name].label]));
  program
    .command('table')
    .description('print a table for a paper; several results stand side by side')
    .argument('<RESULT...>', '*.ceteris.json files')
    .addOption(new Option('--table <NAME>', 'which table').choices(TABLE_NAMES).default('effects'))
    .addOption(createFormatOption(TABLE_FORMAT_NAMES, 'markdown'))
    .option(
      '--label <TEXT>',
      "the heading of a result's columns, in place of its file name; repeat for each",
      (label, labels?: string[]) => [...(labels ?? []), label],
    )
    .addHelpText('after', `\nTables:\n  ${tableList.join('\n  ')}`)
    .action(runTableCommand);
  program
    .command('methods')
    .description('print the methods paragraph with its references, or their BibTeX')
    .argument('<RESULT>', 'a *.ceteris.json file')
    .addOption(createFormatOption(Object.keys(METHODS_FORMATS), 'text'))
    .action(runMethodsCommand);
}
