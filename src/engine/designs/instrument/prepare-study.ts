import { InputError } from '../../../schema/errors.ts';
import { formatExact } from '../../../schema/format.ts';
import type { Request } from '../../../schema/request.ts';
import type { Contrast } from '../../../schema/result.ts';
import { countLevels, isMissing, listDistinctValues, toCategorical } from '../../data/levels.ts';
import { pluralize, quote } from '../../data/names.ts';
import type { Column, Table } from '../../data/table.ts';
import { gather, tabulate } from '../../numeric/arrays.ts';
import { mean, quantile, variance } from '../../numeric/statistics.ts';
import { chooseArms, inferControl } from '../../study/arms.ts';
import { resolveRoles } from '../../study/roles.ts';
import type { PreparedStudy } from '../design.ts';
import { readNamedDoses } from '../dose/choose-doses.ts';
import { roundToSpread, sortAnonymized, splitAtThreshold } from '../exposure/cut-points.ts';
import { type GroupedStudy, type Groups, prepareGroupedStudy } from '../exposure/grouped-study.ts';
import { estimateSlope } from '../exposure/slope.ts';

/** The arms of `whole` are the instrument's two values, or its two halves. */
export interface InstrumentStudy extends GroupedStudy {
  /** 0 or 1, or an amount in units of the compared difference. */
  treatment: Float64Array;
  isTreatmentBinary: boolean;
  /** The treatment's own units in one of the compared difference. */
  treatmentStep: number;
  /** Present if the instrument has more than two values. */
  instrument?: Float64Array;
}

interface Treatment extends Pick<Contrast, 'control' | 'treated' | 'comparison'> {
  values: Float64Array;
  isBinary: boolean;
  step: number;
}

function isAmount(column: Column): boolean {
  return (
    column.kind === 'numeric' && !column.time && listDistinctValues(column.values, 3).length > 2
  );
}

function requireTwoLevels(column: Column, role: string): string[] {
  const labels = countLevels(toCategorical(column)).map(({ label }) => label);
  if (labels.length === 2) return labels;
  throw new InputError(
    role === 'instrument' ? 'bad-instrument' : 'instrument-arms',
    `The ${role} ${quote(column.name)} has ${pluralize(labels.length, 'level')}. An instrumental-variable design needs a yes/no or numeric ${role}${labels.length > 2 ? ': merge its levels into two' : ''}.`,
  );
}

function readTreatment(column: Column, request: Request): Treatment {
  if (column.kind === 'numeric' && isAmount(column)) {
    const named = readNamedDoses(column.name, { ...request, control: request.control ?? '0' });
    const { control = 0, treated = control + 1 } = named;
    const step = treated - control;
    return {
      values: column.values.map((value) => (value - control) / step),
      isBinary: false,
      step,
      control: formatExact(control),
      treated: formatExact(treated),
      comparison: `${step > 0 ? 'an increase' : 'a decrease'} of ${formatExact(Math.abs(step))} in ${column.name}`,
    };
  }
  requireTwoLevels(column, 'treatment');
  const { treatment, arms } = chooseArms(column, request);
  return {
    values: Float64Array.from(treatment.codes, (code) =>
      code < 0 ? NaN : Number(code === arms[1].code),
    ),
    isBinary: true,
    step: 1,
    control: arms[0].label,
    treated: arms[1].label,
  };
}

/** A two-level instrument's groups. If its labels do not say which is the offer, it is the one with more treatment. */
function splitByLevel(column: Column, treatment: Float64Array): Groups {
  const labels = requireTwoLevels(column, 'instrument');
  const { levels, codes } = toCategorical(column);
  const [first, second] = countLevels({ ...column, kind: 'categorical', levels, codes }).map(
    ({ code }) => code,
  );
  const getUptake = (code: number): number =>
    mean(treatment.filter((value, row) => codes[row] === code && !Number.isNaN(value)));
  const control = inferControl(labels) ?? labels[Number(getUptake(first) > getUptake(second))];
  const [ordered, offered] =
    control === labels[0] ? [labels, second] : [labels.toReversed(), first];
  return { levels: ordered, codes: codes.map((code) => Number(code === offered)) };
}

function splitAtMedian(name: string, values: Float64Array): Groups {
  const sorted = sortAnonymized(name, values);
  const top = sorted.at(-1)!;
  const median = Math.min(
    quantile(sorted, 0.5),
    sorted.findLast((value) => value < top)!,
  );
  return splitAtThreshold(values, roundToSpread(median, Math.sqrt(variance(sorted))));
}

export function prepareInstrumentStudy(
  table: Table,
  original: Request,
): PreparedStudy<InstrumentStudy> {
  const { request, columns } = resolveRoles(table, original);
  const column = columns.instrument!;
  const { values, isBinary, step, ...contrast } = readTreatment(columns.treatment, request);
  const amounts = column.kind === 'numeric' && isAmount(column) ? column.values : undefined;
  if (amounts && request.propensity !== undefined) {
    throw new InputError(
      'bad-propensity',
      `A known propensity applies to a yes/no instrument, and ${quote(column.name)} is numeric. Leave the propensity out.`,
    );
  }
  const { levels, codes } = amounts
    ? splitAtMedian(column.name, amounts)
    : splitByLevel(column, values);
  const { study, description, warnings } = prepareGroupedStudy(table, request, columns.treatment, {
    levels,
    // A row without an instrument is left out under that role's name.
    codes: codes.map((code, row) => (isMissing(columns.treatment, row) ? -1 : Math.max(code, 0))),
  });
  const { whole } = study;
  const treatment = tabulate(whole.arm.length, (row) => values[whole.sourceRows[row]]);
  sortAnonymized(columns.treatment.name, treatment);
  return {
    study: {
      ...study,
      treatment,
      isTreatmentBinary: isBinary,
      treatmentStep: step,
      instrument: amounts && gather(amounts, whole.sourceRows),
    },
    description: {
      ...description,
      design: 'instrument',
      armColumn: column.name,
      scale: { ...description.scale, bound: isBinary ? description.scale.bound : undefined },
      contrasts: [{ ...contrast, naive: estimateSlope(whole, treatment, whole.outcome) }],
    },
    warnings,
  };
}
