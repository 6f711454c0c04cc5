// A category with many levels is pooled in the encoding, which must not leave its levels' trends unadjusted.
import { createExclusionRemedies, type Warning } from '../../../../schema/diagnostic.ts';
import { formatCount } from '../../../../schema/format.ts';
import type { Covariates } from '../../../data/encoding/covariates.ts';
import { createFactor } from '../../../data/factor.ts';
import { quote } from '../../../data/names.ts';
import type { Column } from '../../../data/table.ts';
import { countByGroup, estimateIntraclassCorrelation } from '../../../numeric/grouping.ts';
import { mean } from '../../../numeric/statistics.ts';
import type { Panel } from '../panel.ts';

const MAX_INDICATORS = 300;
/** Levels confound only if they differ in adoption, by this z statistic. */
const MIN_ASSOCIATION = 2.5;

/** An indicator for each pooled level of the categories that predict adoption. */
export function createLevelIndicators(
  columns: Column[],
  x: Covariates,
  panel: Panel,
  warn: (warning: Warning) => void,
): Float32Array[] {
  const meanAdoption = mean(panel.adoption);
  const residuals = new Float64Array(panel.adoption).map((period) => period - meanAdoption);
  return x.features.flatMap((feature, j) => {
    if (feature.kind !== 'categorical' || feature.pooledLevel === undefined) return [];
    const factor = createFactor(columns.find(({ name }) => name === feature.name)!);
    if (estimateIntraclassCorrelation(residuals, factor, panel.clusters).z < MIN_ASSOCIATION)
      return [];
    const sizes = countByGroup(factor);
    const levels = [
      ...new Set(
        factor.codes.filter(
          (code, unit) => x.columns[j][unit] === feature.pooledLevel && sizes[code] > 1,
        ),
      ),
    ];
    if (levels.length <= MAX_INDICATORS)
      return levels.map((level) =>
        new Float32Array(factor.codes).map((code) => Number(code === level)),
      );
    warn({
      code: 'too-many-levels',
      severity: 'blocking',
      columns: [feature.name],
      message: `Adoption differs between the levels of ${quote(feature.name)}, and ${formatCount(levels.length)} of them are rare. A panel can give at most ${MAX_INDICATORS} such levels a trend of their own. Use a coarser grouping, or assume that their trends are parallel.`,
      remedies: createExclusionRemedies([feature.name]),
    });
    return [];
  });
}
