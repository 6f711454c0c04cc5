import { createPacker, joinBytes, padBytes, toColumns } from './bytes.ts';

const PAGE_LENGTH = 4096;

function toIbmFloat(value) {
  if (!value) return padBytes(value === null ? '.' : '', 8);
  const exponent = Math.floor(Math.log2(Math.abs(value)) / 4) + 1;
  const fraction = createPacker(false).integer(Math.abs(value) * 2 ** (56 - 4 * exponent), 7);
  return [Buffer.of((value < 0 ? 0xc0 : 0x40) + exponent), fraction];
}

/** A transport file of version 5. */
export function writeTransport(table) {
  const { integer } = createPacker(false);
  const columns = toColumns(table);
  const padCards = (bytes) => padBytes(bytes, 80 * Math.ceil(bytes.length / 80), 0x20);
  const writeHeader = (kind, details = '') =>
    `HEADER RECORD*******${kind.padEnd(8)}HEADER RECORD!!!!!!!${details.padEnd(30, '0')}  `;
  const writeVariable = ({ name, isText, width }) =>
    padBytes(
      joinBytes(
        [isText ? 2 : 1, 0, width, 0].map((value) => integer(value, 2)),
        name.padEnd(56),
      ),
      140,
    );
  return joinBytes(
    [writeHeader('LIBRARY'), ' '.repeat(160), writeHeader('MEMBER', '140'.padStart(30, '0'))],
    [
      writeHeader('DSCRPTR'),
      ' '.repeat(160),
      writeHeader('NAMESTR', String(columns.length).padStart(10, '0')),
    ],
    [padCards(joinBytes(columns.map(writeVariable))), writeHeader('OBS')],
    padCards(
      joinBytes(
        table
          .slice(1)
          .map((row) =>
            row.map((cell, j) => (columns[j].isText ? padBytes(cell, 16, 0x20) : toIbmFloat(cell))),
          ),
      ),
    ),
  );
}

function countRun(bytes, start) {
  let length = 1;
  while (length < 17 && bytes[start + length] === bytes[start]) length++;
  return length;
}

function compressRunLength(row) {
  const output = [];
  for (let index = 0, length; index < row.length; index += length) {
    length = countRun(row, index);
    const fillCommand = { 0x40: 0xd0, 0x20: 0xe0, 0: 0xf0 }[row[index]];
    if (length >= 2 && fillCommand) output.push(fillCommand + length - 2);
    else if (length >= 3) output.push(0xc0 + length - 3, row[index]);
    else {
      while (length < 64 && index + length < row.length && countRun(row, index + length) < 3)
        length++;
      output.push(0x80 + length - 1, ...row.subarray(index, index + length));
    }
  }
  return Buffer.from(output);
}

function compressRoss(row) {
  const items = [];
  for (let index = 0, length; index < row.length; index += length) {
    length = countRun(row, index);
    const distance = index - row.subarray(0, index).lastIndexOf(row.subarray(index, index + 4));
    if (length >= 3) items.push([length - 3, row[index]]);
    else if (distance <= index && index + 4 <= row.length) {
      items.push([0x40 + ((distance - 3) & 15), (distance - 3) >> 4]);
      length = 4;
    } else {
      items.push([row[index]]);
      length = 1;
    }
  }
  const output = [];
  for (let start = 0; start < items.length; start += 16) {
    const group = items.slice(start, start + 16);
    const flags = group.reduce((bits, item, k) => bits | (item.length > 1 ? 0x8000 >> k : 0), 0);
    output.push(flags >> 8, flags & 255, ...group.flat());
  }
  return Buffer.from(output);
}

const COMPRESSORS = { SASYZCRL: compressRunLength, SASYZCR2: compressRoss };

/** A .sas7bdat file whose rows are compressed with `method`. `word` is the width of its offsets. */
export function writeSasDataset(
  table,
  { isLittleEndian = true, word = 8, method = 'SASYZCRL' } = {},
) {
  const { integer, double } = createPacker(isLittleEndian);
  const columns = toColumns(table);
  const rows = table
    .slice(1)
    .map((row) =>
      joinBytes(
        row.map((cell, j) => (columns[j].isText ? padBytes(cell, 16, 0x20) : double(cell ?? NaN))),
      ),
    );
  const writeWords = (...values) => values.map((value) => integer(value, word));
  const writeShorts = (...values) => values.map((value) => integer(value, 2));
  const writeList = (signature, entries) => {
    const content = joinBytes(entries);
    return joinBytes(
      writeWords(signature),
      padBytes(integer(content.length + 8, 2), 8),
      content,
      Buffer.alloc(word + 4),
    );
  };
  const rowSize = padBytes(
    joinBytes(
      padBytes(integer(0xf7f7f7f7, 4), word),
      writeWords(0, 0, 0, 0, rows[0].length, rows.length, 0, 0, columns.length),
    ),
    word === 8 ? 808 : 480,
  );
  joinBytes(writeShorts(0, 12, 8)).copy(rowSize, rowSize.length - 118);
  const metadata = [
    rowSize,
    joinBytes(padBytes(integer(0xf6f6f6f6, 4), word), writeWords(columns.length, 0)),
    writeList(-3, [Buffer.alloc(4), method, columns.map(({ name }) => padBytes(name, 8))]),
    writeList(
      -1,
      columns.map(({ name }, j) => writeShorts(0, 20 + 8 * j, name.length, 0)),
    ),
    writeList(
      -4,
      columns.map(({ isText, width }, j) => {
        const offset = columns.slice(0, j).reduce((sum, column) => sum + column.width, 0);
        return [writeWords(offset), integer(width, 4), Buffer.of(0, 0, isText ? 2 : 1, 0)];
      }),
    ),
    ...columns.map(() => padBytes(joinBytes(writeWords(-1026)), 40 + 3 * word)),
  ];
  const subheaders = [
    ...metadata.map((bytes) => ({ bytes, flags: [0, 0] })),
    ...rows.map((row) => {
      const compressed = COMPRESSORS[method](row);
      return compressed.length < row.length
        ? { bytes: compressed, flags: [4, 1] }
        : { bytes: row, flags: [0, 1] };
    }),
  ];
  // Each page has its pointers at the start and its subheaders at the end.
  const pages = [];
  while (subheaders.length > 0) {
    const page = Buffer.alloc(PAGE_LENGTH);
    let [count, end] = [0, PAGE_LENGTH];
    const getPointerOffset = () => 4 * word + 8 + 3 * word * count;
    for (; subheaders[0]?.bytes.length + getPointerOffset() + 3 * word <= end; count++) {
      const { bytes, flags } = subheaders.shift();
      bytes.copy(page, (end -= bytes.length));
      joinBytes(writeWords(end, bytes.length), Buffer.from(flags)).copy(page, getPointerOffset());
    }
    joinBytes(writeShorts(0, count, count)).copy(page, 4 * word);
    pages.push(page);
  }
  const header = Buffer.alloc(1024);
  header.write('c2ea8160b31411cfbd92080009c7318c181f1011', 12, 'hex');
  header.set([word === 8 ? 0x33 : 0x22, 0x22, 0, 0x22, 0x33, Number(isLittleEndian)], 32);
  header[70] = 20;
  joinBytes(
    integer(1024, 4),
    integer(PAGE_LENGTH, 4),
    writeWords(pages.length),
    Buffer.alloc(8),
    '9.0401M0',
  ).copy(header, 196);
  return joinBytes(header, pages);
}
