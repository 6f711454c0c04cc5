// The two row compressions of .sas7bdat files. Each fills `output`, which has the length of one row.
import { assertFormat, FormatError } from '../format.ts';

export type Decompressor = (input: Buffer, output: Buffer) => void;

const INVALID_ROW = 'a compressed row is invalid';
/** The bytes that the run-length commands 5 to 7, and 13 to 15, repeat. */
const FILL_BYTES = [0x40, 0x20, 0x00];

/** COMPRESS=CHAR: a command in the high half of a byte, and part of a length in the low half. */
export function expandRunLength(input: Buffer, output: Buffer): void {
  let inputIndex = 0;
  let outputIndex = 0;
  const copyBytes = (length: number): void => {
    const isInRange = inputIndex + length <= input.length && outputIndex + length <= output.length;
    assertFormat(isInRange, INVALID_ROW);
    outputIndex += input.copy(output, outputIndex, inputIndex, (inputIndex += length));
  };
  const repeatByte = (length: number, byte: number): void => {
    assertFormat(inputIndex <= input.length && outputIndex + length <= output.length, INVALID_ROW);
    output.fill(byte, outputIndex, (outputIndex += length));
  };
  while (inputIndex < input.length) {
    const command = input[inputIndex] >> 4;
    const low = input[inputIndex++] & 15;
    if (command <= 1) copyBytes(4096 * command + 256 * low + input[inputIndex++] + 64);
    else if (command === 2) copyBytes(low + 96);
    else if (command === 3) throw new FormatError(INVALID_ROW);
    else if (command === 4) repeatByte(256 * low + input[inputIndex++] + 18, input[inputIndex++]);
    else if (command <= 7)
      repeatByte(256 * low + input[inputIndex++] + 17, FILL_BYTES[command - 5]);
    else if (command <= 11) copyBytes(16 * (command - 8) + low + 1);
    else if (command === 12) repeatByte(low + 3, input[inputIndex++]);
    else repeatByte(low + 2, FILL_BYTES[command - 13]);
  }
  assertFormat(outputIndex === output.length, INVALID_ROW);
}

/** COMPRESS=BINARY, Ross data compression: 16 flag bits, each for a literal byte or a command. */
export function expandRoss(input: Buffer, output: Buffer): void {
  let inputIndex = 0;
  let outputIndex = 0;
  const readByte = (): number => {
    assertFormat(inputIndex < input.length, INVALID_ROW);
    return input[inputIndex++];
  };
  while (inputIndex < input.length) {
    const flags = (readByte() << 8) | readByte();
    for (let mask = 0x8000; mask > 0 && inputIndex < input.length; mask >>= 1) {
      const byte = readByte();
      if ((flags & mask) === 0) {
        output[outputIndex++] = byte;
        continue;
      }
      const command = byte >> 4;
      const argument = (byte & 15) + (command === 0 ? 0 : readByte() << 4);
      const isRun = command <= 1;
      const length = isRun ? argument + 3 + 16 * command : command > 2 ? command : readByte() + 16;
      const start = isRun ? outputIndex : outputIndex - argument - 3;
      assertFormat(start >= 0 && outputIndex + length <= output.length, INVALID_ROW);
      if (isRun) output.fill(readByte(), start, start + length);
      else for (let k = 0; k < length; k++) output[outputIndex + k] = output[start + k];
      outputIndex += length;
    }
  }
  assertFormat(outputIndex === output.length, INVALID_ROW);
}
