// Baseline hazards by arm, given each row's relative hazard.
import { type FollowUp, STATUS } from '../../data/follow-up.ts';
import { countBelow, indicesWhere } from '../../numeric/arrays.ts';

/** The endings with `status` at times in (`start`, `end`]. */
export interface HazardPeriod {
  status: number;
  start: number;
  end: number;
}

/** A step function: `values[k]` is the cumulative hazard after the first k of the ascending `times`. */
export interface CumulativeHazard {
  times: Float64Array;
  values: Float64Array;
}

interface TimedSample {
  arm: Uint8Array;
  armCount: number;
  weights?: Float64Array;
  followUp: Pick<FollowUp, 'time' | 'status'>;
}

/** Stands for the infinite jump where every row at risk has the event. */
const MAX_JUMP = 10;
const MAX_ITERATIONS = 50;

export function getHazardBefore({ times, values }: CumulativeHazard, time: number): number {
  return values[countBelow(times, time)];
}

export function getHazardThrough({ times, values }: CumulativeHazard, time: number): number {
  const index = countBelow(times, time);
  return values[index + Number(times[index] === time)];
}

/** The rows of each arm in the order of their times. At a tie, events precede censoring. */
export class RiskSets {
  readonly rowsByArm: Int32Array[];
  private readonly sample: TimedSample;

  constructor(sample: TimedSample) {
    this.sample = sample;
    const { arm, armCount } = sample;
    this.rowsByArm = Array.from({ length: armCount }, (_, level) =>
      indicesWhere(arm.length, (row) => arm[row] === level).sort((a, b) => this.compareRows(a, b)),
    );
  }

  private compareRows(first: number, second: number): number {
    const { time, status } = this.sample.followUp;
    return (
      time[first] - time[second] ||
      Number(status[first] === STATUS.censored) - Number(status[second] === STATUS.censored)
    );
  }

  hasEnding({ status, start, end }: HazardPeriod, row: number): boolean {
    const { followUp } = this.sample;
    return (
      followUp.status[row] === status && followUp.time[row] > start && followUp.time[row] <= end
    );
  }

  /** For each arm, the rows that were followed for at least `minTime`. */
  countAtRisk(minTime: number): number[] {
    const { time } = this.sample.followUp;
    return this.rowsByArm.map(
      (rows) => rows.length - 1 - rows.findLastIndex((row) => time[row] < minTime),
    );
  }

  /**
   * Each arm's baseline H, under which a row of relative hazard r survives with probability exp(−r H). Its jump h
   * solves Σ w r / (1 − exp(−r h)) over the tied endings = Σ w r over the risk set (Kalbfleisch and Prentice
   * 1973). With r = 1, exp(−H) is the Kaplan–Meier estimate.
   */
  estimateBaselines(period: HazardPeriod, relative?: Float64Array): CumulativeHazard[] {
    const { weights, followUp } = this.sample;
    const getMass = (row: number): number => (weights?.[row] ?? 1) * (relative?.[row] ?? 1);
    const solveJump = (endings: number[], riskMass: number): number => {
      let [mass, weight] = [0, 0];
      for (const row of endings) {
        mass += getMass(row);
        weight += weights?.[row] ?? 1;
      }
      let jump = (Math.min(-Math.log1p(-Math.min(mass / riskMass, 1)), MAX_JUMP) * weight) / mass;
      if (!relative || endings.length === 1) return jump;
      for (let step = 0, factor = 0; step < MAX_ITERATIONS && Math.abs(factor - 1) > 1e-5; step++) {
        factor = 0;
        for (const row of endings)
          factor -= getMass(row) / Math.expm1(-jump * relative[row]) / riskMass;
        jump *= factor;
      }
      return jump;
    };
    return this.rowsByArm.map((rows) => {
      const [times, jumps, endings]: number[][] = [[], [], []];
      let riskMass = 0;
      for (let k = rows.length - 1; k >= 0 && followUp.time[rows[k]] > period.start; k--) {
        riskMass += getMass(rows[k]);
        if (this.hasEnding(period, rows[k])) endings.push(rows[k]);
        if (endings.length === 0 || (k > 0 && this.compareRows(rows[k - 1], rows[k]) === 0))
          continue;
        times.push(followUp.time[rows[k]]);
        jumps.push(solveJump(endings, riskMass));
        endings.length = 0;
      }
      const values = new Float64Array(jumps.length + 1);
      jumps.reverse().forEach((jump, k) => (values[k + 1] = values[k] + jump));
      return { times: Float64Array.from(times.reverse()), values };
    });
  }

  /**
   * Each row's exposure E: the baseline hazard that it accumulated, so that its likelihood is that of a Poisson
   * count with mean r E. A row that ends within a jump gets the expected part of that jump, which allows for ties.
   */
  computeExposures(
    period: HazardPeriod,
    baselines: CumulativeHazard[],
    relative?: Float64Array,
  ): Float64Array {
    const { time, status } = this.sample.followUp;
    const exposures = new Float64Array(time.length);
    this.rowsByArm.forEach((rows, level) => {
      const { times, values } = baselines[level];
      let index = 0;
      for (const row of rows) {
        while (times[index] < time[row]) index++;
        exposures[row] = values[index];
        if (times[index] !== time[row]) continue;
        const jump = values[index + 1] - values[index];
        if (status[row] === period.status) {
          const ownJump = jump * (relative?.[row] ?? 1);
          exposures[row] += jump * (ownJump < 1e-4 ? 0.5 : 1 / ownJump - 1 / Math.expm1(ownJump));
        } else if (period.status !== STATUS.censored) exposures[row] += jump;
      }
    });
    return exposures;
  }
}
