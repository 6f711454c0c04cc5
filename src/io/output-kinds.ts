/** A kind of file that Ceteris writes. It replaces an existing file only if that is of the same kind. */
export interface OutputKind {
  /** With its article, for a message. */
  name: string;
  /** Tests the first bytes of an existing file, one character for each. */
  matches(start: string): boolean;
}

export const RESULT_OUTPUT: OutputKind = {
  name: 'a Ceteris result',
  matches: (start) => /^(\xEF\xBB\xBF)?\s*\{/.test(start) && start.includes('"formatVersion"'),
};

export const REPORT_OUTPUT: OutputKind = {
  name: 'a Ceteris report',
  matches: (start) =>
    start.startsWith('<!doctype html>') && start.includes('<title>Ceteris report</title>'),
};

/** The added columns end the header, so a scored table that has since been extended is not one. */
export const SCORES_OUTPUT: OutputKind = {
  name: 'a table that Ceteris scored',
  matches: (start) =>
    /,"?cate_lower.*,"?supported[^,]*(,cate_unit\r?)?$/.test(start.split('\n', 1)[0]),
};

export const ROWS_OUTPUT: OutputKind = {
  name: 'a table of rows that Ceteris wrote',
  matches: (start) =>
    /^row,(.*,)?arm,(contrast,)?propensity,weight,score,effect\r?$/.test(start.split('\n', 1)[0]),
};

/** A chart or its numbers replace only a file with the same first line: a signature, or a header. */
export function createExportKind(content: Uint8Array): OutputKind {
  const getFirstLine = (text: string): string =>
    text.replace(/^<svg\b[^]*/, '<svg').split('\n', 1)[0];
  const firstLine = getFirstLine(Buffer.from(content.subarray(0, 2 ** 16)).toString('latin1'));
  return {
    name: 'an earlier export of this kind',
    matches: (start) => getFirstLine(start) === firstLine,
  };
}
