// The metadata of an SPSS system file, after the "System File Format" of the PSPP developers' guide.
import { Cursor } from '../../binary/cursor.ts';
import { checkColumnCount } from '../../limits.ts';
import { createFileError } from '../../source.ts';
import { assertFormat, type ByteSource, FormatError } from '../format.ts';

/** Text stays in bytes here, because the encoding is declared last. */
export interface Variable {
  shortName: Buffer;
  longName?: Buffer;
  label?: Buffer;
  /** The index of its first 8-byte slot in a case. */
  slot: number;
  /** 0 for a number, else the length of the string. */
  width: number;
  formatType: number;
  missingValues: Buffer[];
  /** The first two `missingValues` are the ends of a range. */
  hasMissingRange: boolean;
  valueLabels: [value: Buffer, label: Buffer][];
}

export interface Dictionary {
  isLittleEndian: boolean;
  /** 0 for none, 1 for bytecode, 2 for bytecode within zlib blocks. */
  compression: number;
  bias: number;
  /** Negative if the file does not say. */
  rowCount: number;
  slotCount: number;
  /** Counted from 1; 0 if the cases are not weighted. */
  weightSlot: number;
  encoding?: string;
  variables: Variable[];
  dataOffset: number;
}

/** A string above 255 bytes is stored as one variable of 32 slots for each 252 bytes. */
const BYTES_PER_SEGMENT = 252;
const RecordType = { variable: 2, labels: 3, labelledVariables: 4, document: 6, extension: 7 };
const DICTIONARY_END = 999;
const Extension = {
  machine: 3,
  longNames: 13,
  longWidths: 14,
  encoding: 20,
  stringLabels: 21,
  stringMissing: 22,
};

function readList<T>(cursor: Cursor, count: number, readItem: () => T): T[] {
  assertFormat(count >= 0 && 4 * count <= cursor.remainingLength, 'a count exceeds its size');
  return Array.from({ length: count }, readItem);
}

function readVariable(cursor: Cursor, slot: number): Variable {
  const [width, hasLabel, missingCode, printFormat] = readList(cursor, 5, () => cursor.readInt32());
  assertFormat(width >= -1 && width <= 255, 'a variable has an invalid width');
  assertFormat(Math.abs(missingCode) <= 3 && missingCode !== -1, 'a missing value is invalid');
  const shortName = cursor.readBytes(8);
  const label = hasLabel ? cursor.readBytes(cursor.readInt32()) : undefined;
  cursor.skip(-(label?.length ?? 0) & 3);
  return {
    shortName,
    label,
    slot,
    width,
    formatType: (printFormat >> 16) & 0xff,
    missingValues: readList(cursor, Math.abs(missingCode), () => cursor.readBytes(8)),
    hasMissingRange: missingCode < 0,
    valueLabels: [],
  };
}

function readValueLabels(cursor: Cursor, slots: Variable[]): void {
  const labels = readList(cursor, cursor.readInt32(), (): [Buffer, Buffer] => {
    const value = cursor.readBytes(8);
    const label = cursor.readBytes(cursor.readUnsigned(1));
    cursor.skip(-(label.length + 1) & 7);
    return [value, label];
  });
  assertFormat(cursor.readInt32() === RecordType.labelledVariables, 'labels have no variables');
  for (const slot of readList(cursor, cursor.readInt32(), () => cursor.readInt32())) {
    assertFormat(slots[slot - 1], 'value labels name an absent variable');
    slots[slot - 1].valueLabels = labels;
  }
}

function toKey(name: Buffer): string {
  return name.toString('latin1').replace(/ +$/, '');
}

/** `SHORT=value` pairs between tabs. */
function parsePairs(record?: Buffer): Map<string, string> {
  const pairs = record?.toString('latin1').replaceAll('\0', '').split('\t') ?? [];
  return new Map(pairs.map((pair) => pair.split('=', 2) as [string, string]));
}

/** Gives each variable its long name, and joins the segments of each very long string. */
function joinSegments(slots: Variable[], extensions: Map<number, Buffer>): Variable[] {
  const longNames = parsePairs(extensions.get(Extension.longNames));
  const longWidths = parsePairs(extensions.get(Extension.longWidths));
  const segments = slots.filter(({ width }) => width >= 0);
  const variables: Variable[] = [];
  for (let index = 0; index < segments.length;) {
    const variable = segments[index];
    const key = toKey(variable.shortName);
    const width = Number(longWidths.get(key) ?? variable.width);
    assertFormat(Number.isInteger(width) && width >= 0, 'a variable has an invalid width');
    const longName = longNames.get(key);
    variables.push({
      ...variable,
      width,
      longName: longName ? Buffer.from(longName, 'latin1') : undefined,
    });
    index += width > 255 ? Math.ceil(width / BYTES_PER_SEGMENT) : 1;
  }
  return variables;
}

/** The value labels and missing values of strings above 8 bytes, which have records of their own. */
function readLongStringRecords(
  variables: Variable[],
  extensions: Map<number, Buffer>,
  isLittleEndian: boolean,
): void {
  const byName = new Map(variables.map((item) => [toKey(item.longName ?? item.shortName), item]));
  for (const subtype of [Extension.stringLabels, Extension.stringMissing]) {
    const cursor = new Cursor(extensions.get(subtype) ?? Buffer.alloc(0), isLittleEndian);
    const readText = (): Buffer => cursor.readBytes(cursor.readInt32());
    while (cursor.remainingLength > 0) {
      const variable: Partial<Variable> = byName.get(toKey(readText())) ?? {};
      if (subtype === Extension.stringLabels) {
        const count = cursor.skip(4).readInt32();
        variable.valueLabels = readList(cursor, count, () => [readText(), readText()]);
      } else {
        const [count, width] = [cursor.readUnsigned(1), cursor.readInt32()];
        variable.missingValues = readList(cursor, count, () => cursor.readBytes(width));
        variable.hasMissingRange = false;
      }
    }
  }
}

function findEncoding(
  extensions: Map<number, Buffer>,
  isLittleEndian: boolean,
): string | undefined {
  const name = extensions.get(Extension.encoding)?.toString('latin1');
  const machine = extensions.get(Extension.machine);
  if (name || !machine) return name;
  const codePage = new Cursor(machine, isLittleEndian).seek(28).readInt32();
  // Old releases write 2, for ASCII, whatever the encoding.
  return codePage === 65001 ? 'utf-8' : codePage > 4 ? `cp${codePage}` : undefined;
}

export function readDictionary(file: ByteSource): Dictionary {
  const cursor = new Cursor(file);
  const signature = cursor.readAscii(20);
  if (signature.includes('ENCRYPTED')) {
    const predicate = 'is encrypted. In SPSS, save a copy without a password.';
    throw createFileError(file.source, 'unreadable-file', predicate);
  }
  assertFormat(/^\$FL[23]/.test(signature), 'it does not begin with an SPSS header');
  const isLittleEndian = [2, 3].includes(cursor.seek(64).readInt32());
  cursor.isLittleEndian = isLittleEndian;
  const [, compression, weightSlot, rowCount] = readList(cursor, 4, () => cursor.readInt32());
  assertFormat([0, 1, 2].includes(compression), `the compression ${compression} is unknown`);
  const bias = cursor.readFloat64();
  cursor.seek(176);

  const slots: Variable[] = [];
  const extensions = new Map<number, Buffer>();
  for (let type = cursor.readInt32(); type !== DICTIONARY_END; type = cursor.readInt32()) {
    if (type === RecordType.variable) slots.push(readVariable(cursor, slots.length));
    else if (type === RecordType.labels) readValueLabels(cursor, slots);
    else if (type === RecordType.document) cursor.skip(80 * cursor.readInt32());
    else if (type === RecordType.extension) {
      const [subtype, size, count] = readList(cursor, 3, () => cursor.readUnsigned(4));
      extensions.set(subtype, cursor.readBytes(size * count));
    } else throw new FormatError(`the record type ${type} is unknown`);
  }
  const variables = joinSegments(slots, extensions);
  assertFormat(variables.length > 0, 'it has no variables');
  checkColumnCount(file.source, variables.length);
  readLongStringRecords(variables, extensions, isLittleEndian);
  return {
    isLittleEndian,
    compression,
    bias,
    rowCount,
    slotCount: slots.length,
    weightSlot,
    encoding: findEncoding(extensions, isLittleEndian),
    variables,
    dataOffset: cursor.skip(4).offset,
  };
}
