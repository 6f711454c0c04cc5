import { MILLISECONDS_PER_DAY } from '../../../engine/data/levels.ts';
import {
  createDurationMeasure,
  createTimeMeasure,
  createUnitMeasure,
  PERCENTAGE,
} from '../../measures.ts';
import type { Measure } from '../format.ts';

const EPOCH = Date.UTC(1960, 0);
const MEASURES: [RegExp, Measure][] = [
  [
    /^(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601D[TNXZ]|NLDATM\w*)$/,
    createTimeMeasure(1000, EPOCH),
  ],
  [
    /^(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN|W(EEK|ORD)DAT[EX]|(B|E|IS)8601DA|NLDATE\w*|EURDF(DD|DE|MY|WDX|WKX))$/,
    createTimeMeasure(MILLISECONDS_PER_DAY, EPOCH),
  ],
  [/^(TIME|TIMEAMPM|TOD|HHMM|MMSS|HOUR|(B|E|IS)8601(TM|TZ|LZ))$/, createDurationMeasure(1000)],
  [/^PERCENTN?$/, PERCENTAGE],
  [/^DOLLARX?$/, createUnitMeasure('$')],
  [/^EUROX?$/, createUnitMeasure('€')],
];

/** The measure that a display format such as `DATE9.` indicates. */
export function findMeasure(displayFormat: string): Measure | undefined {
  const name = displayFormat
    .slice(0, 32)
    .toUpperCase()
    .replace(/[\d.]+$/, '');
  return MEASURES.find(([pattern]) => pattern.test(name))?.[1];
}
