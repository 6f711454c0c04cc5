// Simulated datasets, analysed by the built command line.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { bloodPressureCsv } from '../../simulation/blood-pressure.ts';
import { getTemporaryPath } from '../../bench/files.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { sigmoid } from '../../src/engine/numeric/statistics.ts';
import type { Result } from '../../src/schema/result.ts';
import { DIST } from './editor.ts';

export interface FittedStudy {
  result: Result;
  resultPath: string;
}

const ADDITIVE_MODEL = ['--estimator', 'bayesian-gam'];

export const UNSAFE_NAMES = {
  markup: '<img src=x onerror=alert(1)>',
  script: '</script><script>alert(2)</script><!--',
  formula: '=SUM(A1:A9)',
  long: `a_very_long_name_${'that_goes_on_'.repeat(14)}v2`,
};

export function runCli(...args: string[]): string {
  return execFileSync(process.execPath, [join(DIST, 'cli.js'), ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

export function fitStudy(name: string, csv: string, ...options: string[]): FittedStudy {
  const [data, resultPath] = [
    getTemporaryPath(`${name}.csv`),
    getTemporaryPath(`${name}.ceteris.json`),
  ];
  writeFileSync(data, csv);
  runCli('estimate', data, '--all-covariates', '--threads', '1', '--out', resultPath, ...options);
  return { result: JSON.parse(readFileSync(resultPath, 'utf8')), resultPath };
}

/** Named columns, categories, missing values, a positivity violation and an effect that varies. */
export function fitClinicStudy(...options: string[]): FittedStudy {
  const roles = ['--treatment', 'new_drug', '--outcome', 'sbp_change', '--exclude', 'patient_id'];
  return fitStudy('clinic', bloodPressureCsv(2000, 1), ...roles, ...options);
}

/** The same effect for everybody. */
export function fitConstantEffectStudy(): FittedStudy {
  const random = new Random(1, 'constant');
  const rows = Array.from({ length: 600 }, () => {
    const [age, dose] = [40 + 10 * random.normal(), random.uniform()];
    const a = Number(random.uniform() < 0.3 + 0.4 * dose);
    return { age, dose, a, y: age / 10 + dose + 2 * a + random.normal() };
  });
  return fitStudy(
    'constant',
    Papa.unparse(rows),
    '--treatment',
    'a',
    '--outcome',
    'y',
    '--estimator',
    'bayesian-gam',
  );
}

/** Names with markup, three arms, a yes/no outcome, a date, and an effect that is a product of two columns. */
export function fitEdgeCaseStudy(): FittedStudy {
  const random = new Random(1, 'awkward');
  const arms = ['none', '<b>low</b>', '@high'];
  const fields = [
    UNSAFE_NAMES.markup,
    UNSAFE_NAMES.script,
    '__proto__',
    UNSAFE_NAMES.long,
    'enrolled',
    'arm',
    UNSAFE_NAMES.formula,
  ];
  const data = Array.from({ length: 5000 }, () => {
    const [u, v, w] = [2 * random.uniform() - 1, 2 * random.uniform() - 1, random.normal()];
    const group = Math.floor(3 * random.uniform());
    const day = new Date(Date.UTC(2020, 0, 1 + Math.floor(900 * random.uniform())));
    const arm = random.uniform() < (w > 0 ? 0.2 : 0.5) ? 0 : 1 + Number(random.uniform() < 0.5);
    const risk = 0.45 + (arm / 2) * (0.35 * u * v + 0.12 * u + 0.06 * group - 0.04);
    const level = ['=1+1', '<i>b</i>', UNSAFE_NAMES.long][group];
    return [
      u,
      v,
      level,
      w,
      day.toISOString().slice(0, 10),
      arms[arm],
      random.uniform() < risk ? 'yes' : 'no',
    ];
  });
  const roles = ['--treatment', 'arm', '--control', 'none', '--outcome', UNSAFE_NAMES.formula];
  return fitStudy(
    'awkward',
    Papa.unparse({ fields, data }),
    ...roles,
    '--estimator',
    'bayesian-gam',
  );
}

export const LONG_NAMES = {
  pressure: 'baseline_systolic_blood_pressure_at_enrolment_visit_mmHg',
  screening: 'baseline_systolic_blood_pressure_at_screening_visit_mmHg',
  income: 'Annual household income before taxes and transfers (US dollars)',
  site: 'hospital_or_clinic_where_the_patient_was_first_admitted',
  year: 'year_of_first_diagnosis',
  treatment: 'received_the_experimental_combination_therapy_protocol',
  outcome: 'total_cost_of_care_in_the_twelve_months_after_discharge_usd',
};
export const SITES = [
  'St. Bartholomew University Teaching Hospital - North Campus',
  'St. Bartholomew University Teaching Hospital - South Campus',
  'Regional Medical Center, Springfield (outpatient wing)',
];

/** Long names that differ only in the middle, large effects, years, missing values, and a site that never treats the rich. */
export function fitLongNameStudy(): FittedStudy {
  const random = new Random(1, 'long names');
  const arms = [
    'Standard of care with placebo infusion',
    'Experimental combination therapy (high dose)',
  ];
  const data = Array.from({ length: 2000 }, () => {
    const [z, site, year] = [random.normal(), random.integer(3), 2000 + random.integer(20)];
    const income = Math.round(60_000 * Math.exp(0.5 * random.normal()));
    const propensity = site === 2 && income > 55_000 ? 0 : sigmoid(0.9 * z + 0.7 - 0.7 * site);
    const arm = Number(random.uniform() < propensity);
    const effect = 19_000 * z + [25_000, -25_000, 0][site] + 1500 * (year - 2010);
    return [
      random.uniform() < 0.06 ? '' : (140 + 15 * z).toFixed(1),
      (135 + 15 * random.normal()).toFixed(1),
      income,
      SITES[site],
      year,
      arms[arm],
      Math.round(600_000 + 40_000 * z + arm * effect + 20_000 * random.normal()),
    ];
  });
  const { treatment, outcome, pressure, site } = LONG_NAMES;
  return fitStudy(
    'long-names',
    Papa.unparse({ fields: Object.values(LONG_NAMES), data }),
    ...['--treatment', treatment, '--control', arms[0], '--outcome', outcome, ...ADDITIVE_MODEL],
    ...['--set', `interactions=${site}:${pressure}`],
  );
}

/** Times within one day, a mostly zero number, twenty levels, ideographs, and an effect with a strong pair. */
export function fitSubscriptionStudy(): FittedStudy & { rows: Record<string, string>[] } {
  const random = new Random(1, 'subscriptions');
  const rows = Array.from({ length: 4000 }, (_, index) => {
    const [u, v, dayShare] = [random.normal(), random.normal(), random.uniform()];
    const [state, plan] = [random.integer(20), random.integer(3)];
    const refund = index % 50 === 0 ? 20 + 200 * random.uniform() : 0;
    const offer = Number(
      random.uniform() < sigmoid(0.8 * (plan - 1) + 0.6 * u + 1.5 * (dayShare - 0.5)),
    );
    const effect = 1.2 * u * v + 0.6 * u + 3 * dayShare + 0.08 * state + refund / 40;
    return {
      plan_price: ['249.25', '1249.25', '1249.75'][plan],
      visit_time: new Date(Date.UTC(2026, 10, 27) + dayShare * 86_400_000)
        .toISOString()
        .slice(0, 19)
        .replace('T', ' '),
      state: `State ${String.fromCodePoint(65 + state)}`,
      refund: refund.toFixed(2),
      患者の初診時における収縮期血圧の測定値: (130 + 15 * u).toFixed(0),
      satisfaction_survey_wave1_overall_rating_score: (5 + v).toFixed(1),
      offer: String(offer),
      spend: (u + plan + offer * effect + random.normal()).toFixed(2),
    };
  });
  const roles = ['--treatment', 'offer', '--outcome', 'spend'];
  return { ...fitStudy('subscriptions', Papa.unparse(rows), ...roles, ...ADDITIVE_MODEL), rows };
}

/** A small programme beside a large survey, most of whose rows resemble no participant. */
export function fitRareTreatmentStudy(estimand: 'ate' | 'att'): FittedStudy {
  const random = new Random(1, 'rare treatment');
  const rows = Array.from({ length: 4000 }, () => {
    const [earnings, age] = [random.uniform(), random.normal()];
    const trained = Number(random.uniform() < (earnings < 0.2 ? 0.3 : 0));
    return { earnings, age, trained, y: 3 * earnings + trained * (2 + 3 * age) + random.normal() };
  });
  const roles = ['--treatment', 'trained', '--outcome', 'y', '--estimand', estimand];
  return fitStudy('rare-treatment', Papa.unparse(rows), ...roles, ...ADDITIVE_MODEL);
}
