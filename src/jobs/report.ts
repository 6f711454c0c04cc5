import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join, win32 } from 'node:path';
import { encodeTable } from '../engine/data/encoding/encode.ts';
import { describeMethods } from '../engine/methods/paragraph.ts';
import { FIRST_RELEASE, type Result } from '../schema/result.ts';
import { anonymizeResult } from './anonymize-result.ts';
import { type DatasetSource, readTable } from '../io/dataset.ts';
import { createReplayOptions } from '../io/replay.ts';
import { InputError } from '../schema/errors.ts';
import { formatList, formatRowCount } from '../schema/wording.ts';
import type { DecisionInputs, ReportContent } from '../schema/report.ts';
import { replaceUnsafeCharacters } from '../schema/safe-text.ts';

function toHashSource(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

/** The covariates of a dataset's only row, as What if holds them. */
export async function readProfile(
  { features }: Result,
  source: DatasetSource,
): Promise<DecisionInputs['profile']> {
  const { table } = await readTable(source, createReplayOptions(features));
  if (table.rowCount !== 1)
    throw new InputError(
      'bad-profile',
      `A profile is one row, but ${source.name} has ${formatRowCount(table.rowCount)}.`,
    );
  return encodeTable(table, features).x.columns.map(([value], index) => {
    const feature = features[index];
    if (feature.kind === 'categorical') return [feature.name, feature.levels[value]];
    return [feature.name, Number.isNaN(value) ? null : value];
  });
}

export function validateScoreModel(
  { contrasts: [contrast] }: Result,
  name: string | undefined,
): void {
  const names = [contrast.scores ?? [], contrast.alternativeScores ?? []]
    .flat()
    .map(({ model }) => model);
  if (name === undefined || names.includes(name)) return;
  throw new InputError(
    'unknown-estimator',
    `This result has no score functions from ${JSON.stringify(name)}.${names.length > 0 ? ` Choose ${formatList(names, 'or')}.` : ''}`,
  );
}

/**
 * One HTML file that draws the result with the panel's own code. Its policy allows that script and
 * that style sheet, and nothing else. The user's text is only in the JSON block, with no `<` in it.
 */
export async function renderReport(result: Result, inputs: DecisionInputs = {}): Promise<string> {
  const [script, style] = await Promise.all(
    ['panel.js', 'panel.css'].map((name) => readFile(join(import.meta.dirname, name), 'utf8')),
  );
  // The report travels, so it does not say where the data lives. win32 knows both kinds of slash.
  const dataset = { name: win32.basename(result.dataset.name), sha256: result.dataset.sha256 };
  const content: ReportContent = {
    result: { ...(result.version === FIRST_RELEASE ? anonymizeResult(result) : result), dataset },
    methods: describeMethods(result),
    inputs,
  };
  const json = JSON.stringify(content, (_, value: unknown) =>
    typeof value === 'string' ? replaceUnsafeCharacters(value) : value,
  ).replaceAll('<', '\\u003c');
  // The toolkit tests for :focus-visible with an empty style element.
  const policy = `default-src 'none'; script-src ${toHashSource(script)}; style-src ${toHashSource(style)} ${toHashSource('')}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Ceteris report</title>
<style>${style}</style>
</head>
<body class="on-paper">
<div id="app"><noscript>This report draws itself with JavaScript. Open it in a web browser.</noscript></div>
<script type="application/json" id="result">${json}</script>
<script>${script}</script>
</body>
</html>
`;
}
