import { createPacker, joinBytes, padBytes, toColumns } from './bytes.ts';

/** Format 114. `formats` and `labels` give display formats and value labels by column name. */
export function writeStata(table, { isLittleEndian = true, formats = {}, labels = {} } = {}) {
  const { integer, double } = createPacker(isLittleEndian);
  const columns = toColumns(table);
  const writeLabelSet = ([name, valueLabels]) => {
    const texts = Object.values(valueLabels).map((label) => padBytes(label, 32));
    const content = joinBytes(
      [
        texts.length,
        32 * texts.length,
        ...texts.map((_, k) => 32 * k),
        ...Object.keys(valueLabels),
      ].map((value) => integer(value, 4)),
      texts,
    );
    return [integer(content.length, 4), padBytes(name, 36), content];
  };
  return joinBytes(
    Buffer.of(114, isLittleEndian ? 2 : 1, 1, 0),
    [integer(columns.length, 2), integer(table.length - 1, 4), Buffer.alloc(81 + 18)],
    Buffer.from(columns.map(({ isText, width }) => (isText ? width : 255))),
    columns.map(({ name }) => padBytes(name, 33)),
    Buffer.alloc(2 * columns.length + 2),
    columns.map(({ name }) => padBytes(formats[name] ?? '%10.0g', 49)),
    columns.map(({ name }) => padBytes(labels[name] ? name : '', 33)),
    Buffer.alloc(81 * columns.length + 5),
    table
      .slice(1)
      .map((row) =>
        row.map((cell, j) => (columns[j].isText ? padBytes(cell, 16) : double(cell ?? 2 ** 1023))),
      ),
    Object.entries(labels).map(writeLabelSet),
  );
}
