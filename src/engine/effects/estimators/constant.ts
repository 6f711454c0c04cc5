import * as z from 'zod';
import { type Interval, intervalSchema } from '../../../schema/common.ts';
import type { Analysis } from '../../../schema/result.ts';
import type { Estimator } from '../estimator.ts';

const averagesSchema = z.array(intervalSchema).min(1);

/** The model of an analysis without covariates: every row has the average effect. It is never fitted or offered. */
export const constantModel: Pick<Estimator, 'name' | 'parameters' | 'load'> = {
  name: 'constant',
  parameters: averagesSchema,
  load(averages: Interval[]) {
    const fillRows = (rowCount: number, value: number) => new Float64Array(rowCount).fill(value);
    return {
      effects: ({ rowCount }, contrast) => fillRows(rowCount, averages[contrast].estimate),
      intervals: ({ rowCount }, contrast) => ({
        estimate: fillRows(rowCount, averages[contrast].estimate),
        lower: fillRows(rowCount, averages[contrast].lower),
        upper: fillRows(rowCount, averages[contrast].upper),
      }),
    };
  },
};

export function createConstantModel({
  contrasts,
}: Analysis): Pick<Analysis, 'model' | 'modelNote'> {
  const { data } = averagesSchema.safeParse(contrasts.map(({ effect }) => effect));
  return {
    model: data && { estimator: constantModel.name, parameters: data },
    modelNote: 'There are no covariates, so every row is given the average effect.',
  };
}
