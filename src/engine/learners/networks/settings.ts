import * as z from 'zod';
import type { BlockOptions } from './architecture.ts';

const MAX_UNITS = 512;
const MAX_LAYERS = 8;
/** The paper's rate, used under `uncertainty=dropout` for a block whose rate is not set. */
const MC_DROPOUT_RATE = 0.2;

const layers = z
  .string()
  .regex(/^ *\d+ *(, *\d+ *)*$/, 'expected widths separated by commas, such as 50,50')
  .transform((text) => text.split(',').map(Number))
  .pipe(z.array(z.number().min(1).max(MAX_UNITS)).max(MAX_LAYERS));

/** The settings that every network estimator reads. */
export const networkSettings = {
  uncertainty: z
    .enum(['bayesian', 'dropout'])
    .default('bayesian')
    .describe('Where intervals come from: bayesian, or dropout for MC dropout.'),
  backend: z
    .enum(['wasm', 'node'])
    .default('wasm')
    .describe('What trains the networks: wasm, or node for an installed @tensorflow/tfjs-node.'),
};

function createBlockFields({ layers: widths, activation, penalty }: Omit<BlockOptions, 'dropout'>) {
  return {
    layers: layers.prefault(widths.join(',')).describe('Widths of the hidden layers'),
    activation: z
      .enum(['relu', 'elu', 'softplus', 'tanh'])
      .default(activation)
      .describe('Activation (relu, elu, softplus or tanh)'),
    dropout: z
      .union([z.literal('auto'), z.coerce.number().min(0).max(0.9)], {
        error: 'expected auto, or a rate from 0 to 0.9',
      })
      .default('auto')
      .describe(`Dropout rate (auto is ${MC_DROPOUT_RATE} under uncertainty=dropout, otherwise 0)`),
    penalty: z.coerce.number().min(0).max(1e6).default(penalty).describe('Penalty on the weights'),
  };
}

type BlockFields = ReturnType<typeof createBlockFields>;
export type BlockSettings<Name extends string> = {
  [Field in keyof BlockFields as `${Name}.${Field}`]: BlockFields[Field];
};

/** The settings NAME.layers, NAME.activation, NAME.dropout and NAME.penalty, to spread into a `z.object`. */
export function createBlockSettings<Name extends string>(
  name: Name,
  role: string,
  defaults: Omit<BlockOptions, 'dropout'>,
): BlockSettings<Name> {
  return Object.fromEntries(
    Object.entries(createBlockFields(defaults)).map(([field, schema]) => [
      `${name}.${field}`,
      schema.describe(`${schema.description} in ${role}.`),
    ]),
  ) as BlockSettings<Name>;
}

/** One block's options, out of parsed settings that include `networkSettings` and its `createBlockSettings`. */
export function getBlockOptions(settings: Record<string, unknown>, name: string): BlockOptions {
  const dropout = settings[`${name}.dropout`];
  const defaultDropout = settings.uncertainty === 'dropout' ? MC_DROPOUT_RATE : 0;
  return {
    layers: settings[`${name}.layers`],
    activation: settings[`${name}.activation`],
    dropout: dropout === 'auto' ? defaultDropout : dropout,
    penalty: settings[`${name}.penalty`],
  } as BlockOptions;
}
