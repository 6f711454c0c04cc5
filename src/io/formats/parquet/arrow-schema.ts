// Parquet has no type for a duration. Arrow's writers store an integer, and its unit in their own
// schema, which is a FlatBuffers message (Message.fbs and Schema.fbs of the Arrow format).
import { Cursor } from '../../binary/cursor.ts';
import { assertFormat } from '../format.ts';

const DURATION_TYPE = 18;
/** Seconds, milliseconds, microseconds and nanoseconds. */
const TICK_MILLISECONDS = [1e3, 1, 1e-3, 1e-6];
const Slot = { messageHeader: 2, schemaFields: 1, fieldTypeTag: 2, fieldType: 3, durationUnit: 0 };

/** For each column, the milliseconds in one tick if it is a duration. */
export function listDurationTicks(encodedSchema: string): (number | undefined)[] {
  const cursor = new Cursor(Buffer.from(encodedSchema, 'base64'));
  const followOffset = (position: number): number => position + cursor.seek(position).readInt32();
  /** The position of a table's field, unless it is absent and so has its default. */
  const findField = (table: number, slot: number): number | undefined => {
    const vtable = table - cursor.seek(table).readInt32();
    if (4 + 2 * slot >= cursor.seek(vtable).readUnsigned(2)) return undefined;
    const offset = cursor.seek(vtable + 4 + 2 * slot).readUnsigned(2);
    return offset === 0 ? undefined : table + offset;
  };
  const followField = (table: number, slot: number): number =>
    followOffset(findField(table, slot) ?? NaN);
  const readByteField = (table: number, slot: number, defaultValue: number): number => {
    const position = findField(table, slot);
    return position === undefined ? defaultValue : cursor.seek(position).readUnsigned(1);
  };

  // The message follows its length, and in current versions a marker of −1 before that.
  const message = followOffset(cursor.readInt32() === -1 ? 8 : 4);
  const fields = followField(followField(message, Slot.messageHeader), Slot.schemaFields);
  const count = cursor.seek(fields).readUnsigned(4);
  assertFormat(4 * count <= cursor.remainingLength, 'its Arrow schema is invalid');
  return Array.from({ length: count }, (_, j) => {
    const field = followOffset(fields + 4 + 4 * j);
    if (readByteField(field, Slot.fieldTypeTag, 0) !== DURATION_TYPE) return undefined;
    const type = followField(field, Slot.fieldType);
    return TICK_MILLISECONDS[readByteField(type, Slot.durationUnit, 1)];
  });
}
