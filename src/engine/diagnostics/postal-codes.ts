import { normalizeName } from '../data/column-kind.ts';
import type { ArmResponse } from '../data/response.ts';
import { quote } from '../data/names.ts';
import type { Detector } from './detector.ts';

const POSTAL_NAME = /(^| )(zip|zipcode|zip5|postcode|postal|plz|fips)( |$)/;

/** Postal codes that are too few or too many to have been read as categories. */
export const postalCodeDetector: Detector<ArmResponse> = {
  detect: ({ study }) =>
    study.x.features
      .filter(({ kind, name }) => kind === 'numeric' && POSTAL_NAME.test(normalizeName(name)))
      .map(({ name }) => ({
        code: 'numeric-code',
        columns: [name],
        message: `Column ${quote(name)} was taken as a quantity. If it holds postal codes, mark it as categorical.`,
        remedies: [{ label: `${name} holds codes`, patch: { set: { categorical: [name] } } }],
      })),
};
