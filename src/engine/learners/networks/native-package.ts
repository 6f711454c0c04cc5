import type * as TensorFlow from '@tensorflow/tfjs-core';
import { InputError } from '../../../schema/errors.ts';

const PACKAGE_NAME = '@tensorflow/tfjs-node';
const ABSOLUTE_PATH = /^([/\\]|[a-z]:[/\\])/i;
const INSTALL_INSTRUCTIONS =
  `Run "npm install ${PACKAGE_NAME}" in a folder of your own, allow its install script, and give that folder's full path in the ` +
  'environment variable CETERIS_TFJS_NODE (in VS Code, in the Ceteris settings). ' +
  'Or leave the setting backend at wasm.';

/** tfjs-node 4.22 calls two deprecated functions of `node:util`. Node 23 removed `isNullOrUndefined`. */
function restoreRemovedUtilities(): void {
  Object.assign(process.getBuiltinModule('node:util'), {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  });
}

/**
 * The optional native back end, from the directory in CETERIS_TFJS_NODE or else from Ceteris's own installation.
 * Loading it runs its code, so neither the working directory nor a result file affects its resolution.
 */
export async function loadNativePackage(): Promise<typeof TensorFlow> {
  const directory = process.env.CETERIS_TFJS_NODE;
  if (directory && !ABSOLUTE_PATH.test(directory)) {
    throw new InputError(
      'backend-missing',
      `"${directory}" is not a full path. ${INSTALL_INSTRUCTIONS}`,
    );
  }
  // TensorFlow's C library reports its processor features on standard error unless told not to.
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  restoreRemovedUtilities();
  try {
    const { createRequire } = process.getBuiltinModule('node:module');
    return createRequire(`${directory || import.meta.dirname}/`)(PACKAGE_NAME);
  } catch (error) {
    const [cause] = (error as Error).message.split('\n');
    throw new InputError(
      'backend-missing',
      `backend=node could not load ${PACKAGE_NAME}${directory ? ` from ${directory}` : ''} (${cause}). ${INSTALL_INSTRUCTIONS}`,
    );
  }
}
