import { createPacker, joinBytes, padBytes, toColumns } from './bytes.ts';

/** An uncompressed system file that, as some writers' do, states neither its encoding nor its count of cases. */
export function writeSpss(table, { isLittleEndian = true, weightSlot = 0 } = {}) {
  const { integer, double } = createPacker(isLittleEndian);
  const writeWords = (...values) => values.map((value) => integer(value, 4));
  const writeVariable = (name, width) => [
    writeWords(2, width, 0, 0, 0x050802, 0x050802),
    padBytes(name, 8, 0x20),
  ];
  const columns = toColumns(table);
  return joinBytes(
    [
      padBytes('$FL2', 64, 0x20),
      writeWords(2, -1, 0, weightSlot, -1),
      double(100),
      Buffer.alloc(84),
    ],
    columns.map(({ name, isText }) =>
      isText ? [writeVariable(name, 16), writeVariable('', -1)] : writeVariable(name, 0),
    ),
    writeWords(999, 0),
    table
      .slice(1)
      .map((row) =>
        row.map((cell, j) =>
          columns[j].isText ? padBytes(cell, 16, 0x20) : double(cell ?? -Number.MAX_VALUE),
        ),
      ),
  );
}
