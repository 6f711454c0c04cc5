// The pipeline: table → study → design → effect problem → result. It knows no design by name.
import type { Progress } from '../schema/common.ts';
import { toDiagnostic } from '../schema/diagnostic.ts';
import { InputError } from '../schema/errors.ts';
import type { Request } from '../schema/request.ts';
import type { Analysis, Contrast } from '../schema/result.ts';
import { runChecks } from './checks.ts';
import { runInline, splitProgress, type TaskRunner } from './context.ts';
import type { Table } from './data/table.ts';
import type { Design, Estimate, Estimation } from './designs/design.ts';
import { completeRequest, selectDesign } from './designs/registry.ts';
import { enforceDiagnostics } from './diagnostics/detector.ts';
import { diagnoseStudy } from './diagnostics/diagnose.ts';
import { compareAllArms } from './effects/arm-pairs.ts';
import { type Estimator, type Fit, isInScope } from './effects/estimator.ts';
import { bicauseTree } from './effects/estimators/bicause-tree.ts';
import { createConstantModel } from './effects/estimators/constant.ts';
import { learnAllArmsPolicy } from './effects/policy/all-arms.ts';
import { learnPolicy } from './effects/policy/learn.ts';
import { fitPrognosticScores, replacePrognosticScores } from './effects/prognostic-scores.ts';
import { estimators, findEstimator } from './effects/registry.ts';
import { describeRowEffects } from './effects/row-effects.ts';
import { scoreModels, selectScores } from './effects/score-models.ts';
import { auto } from './effects/selection/auto.ts';
import { compareWith, describeChoice, listMembers } from './effects/selection/compare.ts';
import { resolveSubgroupColumns, type SubgroupColumn } from './effects/subgroups/grouping.ts';
import { estimateSubgroups } from './effects/subgroups/index.ts';
import { projectEffect } from './effects/subgroups/projection.ts';
import { fitSupport, createTreeSupport } from './effects/support.ts';
import { widenInterval } from './inference/mean-interval.ts';
import { deriveSeed } from './numeric/random.ts';
import { countArms } from './participants/arm-counts.ts';
import { describeBaseline } from './participants/baseline.ts';
import { formatRowExport } from './participants/row-export.ts';
import { analyzeRobustness } from './robustness/index.ts';
import { analysisSettings, validateSettings } from './setting-list.ts';
import { parseSettings } from './settings.ts';
import { Stages } from './stages.ts';

export interface AnalysisHooks {
  run?: TaskRunner;
  onProgress?: (progress: Progress) => void;
  /** Receives the analysis so far, after each stage. */
  onUpdate?: (analysis: Analysis) => void;
  /** Receives each row's figures, as chunks of CSV, once the analysis has ended. */
  onRows?: (chunks: Iterable<string>) => void;
}

/** An analysis in progress. Each stage adds its sections to `analysis`. */
interface Run {
  design: Design;
  estimation: Estimation<Estimate>;
  analysis: Analysis;
  stages: Stages;
  subgroupColumns: SubgroupColumn[];
  /** Empty until the average effects are known. */
  estimates: Estimate[];
  publish(): void;
}

/** The whole analysis of a table: the same table and request always give the same answer. */
export async function analyze(
  table: Table,
  givenRequest: Request,
  { run = runInline, onProgress, onUpdate, onRows }: AnalysisHooks = {},
): Promise<Analysis> {
  const request = completeRequest(table, givenRequest);
  validateSettings(request);
  const design = selectDesign(request);
  const estimator = findEstimator(request.estimator);
  const stages = new Stages(request, run, onProgress);
  stages.begin('Checking the columns', 0.05);
  const prepared = diagnoseStudy(design, table, request);
  const { description, warnings } = prepared;
  if (!isInScope(estimator, description)) {
    throw new InputError(
      'unsupported-estimator',
      `The estimator ${estimator.name} does not support a ${description.outcome.kind} outcome in the ${design.name} design. Choose another, such as auto.`,
    );
  }
  const subgroupColumns = resolveSubgroupColumns(prepared.table, request);
  if (request.fitOnly && (subgroupColumns.length > 0 || onRows))
    throw new InputError(
      'unsupported-estimator',
      'Subgroups and the row export need the scores of the average effect, which --fit-only skips. Run the whole analysis.',
    );
  enforceDiagnostics(warnings, request);

  const estimation = design.createEstimation(prepared, request, stages.context);
  const analysis: Analysis = {
    request,
    ...description,
    assumption: design.describeAssumption(request),
    features: estimation.features,
    warnings: [],
  };
  const takeSnapshot = (): Analysis => ({
    ...analysis,
    contrasts: analysis.contrasts.map((contrast) => ({ ...contrast })),
    warnings: [...warnings, ...stages.listWarnings()].map(toDiagnostic),
  });
  const current: Run = {
    design,
    estimation,
    analysis,
    stages,
    subgroupColumns,
    estimates: [],
    publish: () => onUpdate?.(takeSnapshot()),
  };
  current.publish();
  const estimates = await runStages(current, estimator);
  if (request.robustness && estimates) {
    current.publish();
    stages.beginRobustness();
    const input = { table, analysis: takeSnapshot(), estimates };
    const results = await analyzeRobustness(design, input, stages.context);
    results.forEach((variants, index) => (analysis.contrasts[index].robustness = variants));
  }
  onRows?.(formatRowExport(prepared.table, analysis, current.estimates));
  return takeSnapshot();
}

/** Returns the estimates, unless the average effect was skipped or is not identified. */
async function runStages(run: Run, estimator: Estimator): Promise<Estimate[] | void> {
  const { analysis } = run;
  const hasCovariates = analysis.features.length > 0;
  if (analysis.request.fitOnly && hasCovariates) return fitEstimatorOnly(run, estimator);
  const estimates = await estimateAverages(run);
  const isIdentified = !analysis.contrasts.some(({ unidentified }) => unidentified);
  const checking = checkAverages(run, estimates);
  if (isIdentified && hasCovariates) await fitRowEffects(run, estimator, estimates, checking);
  else await checking;
  if (!isIdentified) return;
  if (!hasCovariates) Object.assign(analysis, createConstantModel(analysis));
  return estimates;
}

/** Resolves once the work in progress has handed its first tasks to other threads, or has ended if there are none. */
function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

function recordModel(analysis: Analysis, estimator: Estimator, fit: Fit): void {
  analysis.model = { estimator: estimator.name, parameters: fit.parameters };
  analysis.modelNote = describeChoice(estimator, fit);
}

async function fitEstimatorOnly(
  { estimation, analysis, stages }: Run,
  estimator: Estimator,
): Promise<void> {
  if (!estimation.getEstimatorAverage) {
    throw new InputError(
      'unsupported-estimator',
      `The ${analysis.design} design cannot fit the estimator alone, since it needs the scores of the average effect. Run the whole analysis.`,
    );
  }
  stages.begin(`Fitting ${estimator.label}`, 1);
  const problem = await estimation.getResponseProblem();
  const { response, context } = problem;
  const [fit, partitions] = await Promise.all([
    estimator.fit(response, context),
    yieldToEventLoop().then(() => estimation.fitPartitions()),
  ]);
  // With no check of overlap, the tree's rules are what tells `predict` where an arm is absent.
  analysis.support = createTreeSupport(partitions.map(({ tree }) => tree));
  for (const [index, contrast] of analysis.contrasts.entries()) {
    const partition = estimator === bicauseTree ? partitions[index] : undefined;
    contrast.tree = partition?.tree;
    contrast.effect = await estimation.getEstimatorAverage(fit, index, partition);
    Object.assign(
      contrast,
      fit.scores
        ? { scores: fit.scores[index] }
        : selectScores(fit.members ?? [], index, analysis.request),
    );
    await replacePrognosticScores(contrast, problem);
  }
  recordModel(analysis, estimator, fit);
}

/** Who was analysed, and the effect by subgroup. */
function describeGroups({ analysis, subgroupColumns }: Run, estimate: Estimate): Partial<Contrast> {
  const {
    problem,
    sections: { effect },
  } = estimate;
  const baseline = describeBaseline(problem);
  if (!effect) return { baseline };
  return {
    baseline,
    comparedRows: effect.excludedRows > 0 ? countArms(problem) : undefined,
    projection: projectEffect(estimate),
    ...estimateSubgroups(
      estimate,
      subgroupColumns,
      analysis.features.map(({ name }) => name),
    ),
  };
}

/** The tree and the average effect, which do not depend on the estimator. */
async function estimateAverages(run: Run): Promise<Estimate[]> {
  const { estimation, analysis, stages } = run;
  const { contrasts } = analysis;
  stages.begin('Growing the tree', 0.1);
  const partitions = await estimation.fitPartitions();
  partitions.forEach(({ tree }, index) => (contrasts[index].tree = tree));
  run.publish();

  stages.begin('Adjusting for the covariates', 0.25);
  const estimates = await estimation.estimateEffects(partitions);
  estimates.forEach(({ sections }, index) => Object.assign(contrasts[index], sections));
  run.estimates = estimates;
  estimates.forEach((estimate, index) =>
    Object.assign(contrasts[index], describeGroups(run, estimate)),
  );
  run.publish();
  return estimates;
}

/** The checks of the average effect, and the policy. */
async function checkAverages(run: Run, estimates: Estimate[]): Promise<void> {
  const { design, analysis, stages } = run;
  const { contrasts } = analysis;
  const { context } = stages;
  stages.begin('Running the checks', 0.4);
  const contexts = splitProgress(context, contrasts.length);
  await Promise.all(
    estimates.map(async (estimate, index) => {
      contrasts[index].checks = await runChecks(design.checks, estimate, contexts[index]);
      if (design.lacksTreatmentRule) return;
      contrasts[index].policy = learnPolicy(
        estimate.problem,
        deriveSeed(context.seed, 'policy', index),
      );
    }),
  );
  analysis.comparisons = compareAllArms(estimates, contrasts);
  if (!design.lacksTreatmentRule && !contrasts[0].unidentified)
    analysis.armPolicy = learnAllArmsPolicy(estimates, deriveSeed(context.seed, 'arm policy'));
  analysis.support = estimates.map(({ problem }) => fitSupport(problem, context.seed));
  run.publish();
}

async function fitResponse(estimation: Run['estimation'], estimator: Estimator) {
  const problem = await estimation.getResponseProblem();
  // The baseline's fits start now, to fill the threads that the estimator leaves idle.
  const [fit] = await Promise.all([
    estimator.fit(problem.response, problem.context),
    ...scoreModels.map((model) => fitPrognosticScores(model, problem)),
  ]);
  return { problem, fit };
}

/** @param checking The checks, which run mostly on this thread. The estimator starts behind their tasks. */
async function fitRowEffects(
  { estimation, analysis, stages }: Run,
  estimator: Estimator,
  estimates: Estimate[],
  checking: Promise<void>,
): Promise<void> {
  const { compare } = parseSettings(analysisSettings, analysis.request.settings);
  const [{ problem, fit }] = await Promise.all([
    yieldToEventLoop().then(() => fitResponse(estimation, estimator)),
    checking.then(() => stages.begin('Learning who benefits', compare ? 0.6 : 0.9)),
  ]);
  const { response, context } = problem;
  let members = listMembers(estimator, fit);
  if (compare || !fit.members) {
    stages.begin('Comparing estimators', 0.98);
    const others = compare
      ? estimators.filter((other) => other !== auto && isInScope(other, analysis))
      : scoreModels;
    members = await compareWith(members, others, response, context);
  }

  stages.begin('Scoring the rows', 1);
  recordModel(analysis, estimator, fit);
  const predictor = estimator.load(fit.parameters, analysis.features, analysis.scale);
  for (const [index, contrast] of analysis.contrasts.entries()) {
    const target = problem.convertTarget(estimates[index].target);
    Object.assign(contrast, selectScores(members, index, analysis.request));
    await replacePrognosticScores(contrast, problem);
    contrast.estimators = members.map((member) => ({
      estimator: member.estimator.name,
      label: member.estimator.label,
      average:
        member.fit && widenInterval(member.fit.average(index, target), contrast.sharedMargin),
      heldOutLoss: member.heldOutLoss,
      weight: member.weight,
    }));
    contrast.rowEffects = describeRowEffects(estimates[index], predictor, contrast.scores, context);
  }
}
