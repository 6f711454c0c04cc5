import type { Warning } from '../../schema/diagnostic.ts';
import { InputError } from '../../schema/errors.ts';
import { pluralize, quote } from '../data/names.ts';
import { type ArmResponse, MIN_ARM_ROWS } from '../data/response.ts';
import { mean } from '../numeric/statistics.ts';
import { getOutcomeKind } from '../outcomes/registry.ts';
import type { Detector } from './detector.ts';

const MIN_EVENTS = 5;
const MIN_ARM_CLUSTERS = 3;
/** An arm with fewer rows, clusters or events than these draws a warning. */
const WARNING_THRESHOLDS = { rows: 30, clusters: 10, events: 10 };

/** Too few rows, clusters or events. */
export const sampleSizeDetector: Detector<ArmResponse> = {
  detect({ study, request, description: { arms } }) {
    const { arm, outcome, clusters } = study;
    const { hasEvents } = getOutcomeKind(study);
    const rarerValue = Number(mean(outcome) <= 0.5);
    const [rowCounts, rarerCounts] = [0, 1].map(() => new Int32Array(arms.length));
    for (let row = 0; row < arm.length; row++) {
      rowCounts[arm[row]]++;
      rarerCounts[arm[row]] += Number(outcome[row] === rarerValue);
    }
    const warnings: Warning[] = [];
    const warn = (code: string, cause: string): number =>
      warnings.push({ code, message: `${cause}, so the estimate is rough. Go by its interval.` });
    arms.forEach(({ level }, index) => {
      const rowCount = rowCounts[index];
      const armName = `${quote(request.treatment)} = ${quote(level)}`;
      if (rowCount < MIN_ARM_ROWS) {
        const remedy =
          arms.length > 2 ? 'Name one treated level, merge rare levels,' : 'Check the column';
        throw new InputError(
          'too-few-rows',
          `Too few rows: the arm ${armName} has only ${pluralize(rowCount, 'usable row')}, and each arm needs at least ${MIN_ARM_ROWS}. ${remedy} or add data.`,
        );
      }
      const clusterCount = clusters
        ? new Set(clusters.filter((_, row) => arm[row] === index)).size
        : Infinity;
      if (clusterCount < MIN_ARM_CLUSTERS) {
        throw new InputError(
          'too-few-clusters',
          `Too few clusters: the arm ${armName} lies in only ${pluralize(clusterCount, 'cluster')} of ${quote(request.cluster ?? '')}, and each arm needs at least ${MIN_ARM_CLUSTERS}. Cluster by the unit that the treatment was assigned to, or add data.`,
        );
      }
      const armEventCount = hasEvents ? rarerCounts[index] : Infinity;
      if (rowCount < WARNING_THRESHOLDS.rows)
        warn('few-rows', `The arm ${armName} has only ${pluralize(rowCount, 'row')}`);
      else if (clusterCount < WARNING_THRESHOLDS.clusters)
        warn(
          'few-clusters',
          `The arm ${armName} lies in only ${pluralize(clusterCount, 'cluster')}`,
        );
      else if (armEventCount < WARNING_THRESHOLDS.events)
        warn(
          'few-events',
          `The arm ${armName} has ${pluralize(armEventCount, 'row')} with the rarer value of ${quote(request.outcome)}`,
        );
    });
    const eventCount = hasEvents ? rarerCounts.reduce((sum, count) => sum + count) : Infinity;
    if (eventCount >= MIN_EVENTS) return warnings;
    throw new InputError(
      'too-few-events',
      `Too few events: the rarer value of ${quote(request.outcome)} occurs in only ${pluralize(eventCount, 'row')}, and at least ${MIN_EVENTS} are needed. Choose a more common outcome, or add data.`,
    );
  },
};
