import { quote } from '../engine/data/names.ts';
import { InputError } from '../schema/errors.ts';

const NO_PERMISSION = 'permission was denied. Check its permissions, or use another place';
const IN_USE = 'another program holds it. Close it there and try again';
const CAUSES = new Map([
  ['ENOENT', 'no such file or folder exists. Check the path'],
  ['ENOTDIR', 'a part of the path is not a folder. Check the path'],
  ['ENAMETOOLONG', 'the name is too long. Use a shorter one'],
  ['ELOOP', 'its links form a loop. Check the path'],
  ['EISDIR', 'it is a folder. Name a file'],
  ['EACCES', NO_PERMISSION],
  ['EPERM', NO_PERMISSION],
  ['EROFS', 'the disk is read-only. Use another place'],
  ['EBUSY', IN_USE],
  ['ETXTBSY', IN_USE],
  ['ENOSPC', 'the disk is full. Free some space and try again'],
  ['EDQUOT', 'the disk quota is used up. Free some space and try again'],
  ['EFBIG', 'it is larger than this disk allows. Use another place'],
  ['EIO', 'the disk reported a fault. Check the drive or the connection'],
]);

/** A handler that rethrows the file system's errors in the user's terms, and any other as it is. */
export function explainFileError(
  action: 'read' | 'write',
  path: string,
): (error: unknown) => never {
  return (error) => {
    const cause =
      error instanceof Error && 'syscall' in error && 'code' in error
        ? CAUSES.get(String(error.code))
        : undefined;
    if (cause === undefined) throw error;
    throw new InputError(
      `cannot-${action}`,
      `Cannot ${action} ${quote(path, Infinity)}: ${cause}.`,
    );
  };
}
