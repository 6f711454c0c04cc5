import type * as TensorFlow from '@tensorflow/tfjs-core';
import { loadNativePackage } from './native-package.ts';

export type Backend = typeof TensorFlow;
export type BackendName = 'wasm' | 'node';

const backendCache = new Map<BackendName, Promise<Backend>>();

/** TensorFlow.js, ready to compute on the named back end. Nothing of it is loaded before the first call. */
export async function loadBackend(name: BackendName): Promise<Backend> {
  if (!backendCache.has(name))
    backendCache.set(name, name === 'wasm' ? loadWasm() : loadNativePackage());
  const tf = await backendCache.get(name)!;
  await tf.setBackend(name === 'wasm' ? 'wasm' : 'tensorflow');
  return tf;
}

/** The WASM module reads its binary from its own script's directory, bundled or not. */
async function loadWasm(): Promise<Backend> {
  const tf = await import('@tensorflow/tfjs-core');
  tf.enableProdMode();
  await import('@tensorflow/tfjs-backend-wasm');
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  await withoutNewErrorHandlers(() => tf.setBackend('wasm'));
  return tf;
}

/** The WASM module adds handlers that rethrow every uncaught error of the process from its own minified source. */
async function withoutNewErrorHandlers(start: () => Promise<unknown>): Promise<void> {
  const emitter: NodeJS.EventEmitter = process;
  const events = ['uncaughtException', 'unhandledRejection'];
  const initialListeners = events.flatMap((event) => emitter.listeners(event));
  await start();
  for (const event of events) {
    for (const listener of emitter.listeners(event)) {
      if (!initialListeners.includes(listener)) emitter.off(event, listener as () => void);
    }
  }
}
