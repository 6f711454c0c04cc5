import { appendUnit, formatEffect, formatSize } from '../../src/schema/format.ts';
import type { ScoreFunction, Scores } from '../../src/schema/scores.ts';
import { describeExplainedShare, rankTerms } from '../../src/schema/wording.ts';
import { renderChartFrame } from '../charts/frame.ts';
import { createHeatMap } from '../charts/heat-map.ts';
import { createScoreChart, getCardPlotHeight, type ScoreStyle } from '../charts/score.ts';
import { getSharedRange } from '../charts/score-geometry.ts';
import { setChildren, html, type Child } from '../dom.ts';
import {
  renderPlaceholder,
  renderAside,
  renderColumns,
  renderNotice,
  renderParagraph,
  renderSection,
} from '../components/blocks.ts';
import { renderDisclosure, renderRadioGroup } from '../components/controls.ts';
import { openDialog } from '../components/dialog.ts';
import { renderFigure, renderFigureHeader } from '../components/figure.ts';
import type { ViewContext } from '../view-context.ts';
import { isHeterogeneous, getHeterogeneityCaveat } from '../text/evidence.ts';
import { getFeature } from '../text/features.ts';
import { getUnits } from '../text/names.ts';

type BlockName = 'moderating' | 'prognostic';

/** When every term is flat, the largest few show what flat looks like. */
const MAX_VISIBLE_FLAT_TERMS = 6;
const BLOCKS: [BlockName, string][] = [
  ['moderating', 'Moderating (τ)'],
  ['prognostic', 'Prognostic (μ)'],
];

/** The height of a card's heading, axis and gap. */
const CARD_OVERHEAD = 75;

/** A term with the size and the flatness that the Summary gives its covariate, pairs included. */
interface RankedTerm extends ScoreFunction {
  totalImportance: number;
}

function renderCard(context: ViewContext, term: RankedTerm, style: ScoreStyle): HTMLElement {
  const feature = getFeature(context.result, term.feature);
  const { units } = style;
  const openEnlargedChart = (): void => {
    const enlargedStyle = { ...style, range: getSharedRange([term], units) };
    openDialog(
      term.feature,
      renderFigure(context, createScoreChart(term, feature, enlargedStyle, 'large')),
    );
  };
  const [total, own] = [term.totalImportance, term.importance].map((size) =>
    appendUnit(formatSize(units.factor * size), units.scale.symbol),
  );
  // A chart with many levels spans several rows of the grid, so that other cards fit beside it.
  const onDraw = (width: number, height: number): void => {
    const rowCount = Math.round(height / (getCardPlotHeight(width) + CARD_OVERHEAD));
    card.style.gridRow = `span ${Math.max(1, rowCount)}`;
  };
  const card: HTMLElement = html(
    'div',
    { class: 'score-card', onclick: openEnlargedChart },
    html(
      'div',
      { class: 'score-name' },
      html(
        'div',
        {},
        html('button', { type: 'button', 'aria-label': `Enlarge ${term.feature}` }, term.feature),
        feature.label && html('div', { class: 'variable-label' }, feature.label),
      ),
      html(
        'span',
        { class: 'aside' },
        `SD ${total}`,
        own !== total && html('div', {}, `${own} alone`),
      ),
    ),
    renderChartFrame(createScoreChart(term, feature, style, 'small'), {
      lazy: context.medium === 'panel',
      onDraw,
    }),
  );
  return card;
}

function renderIntroduction(
  { result, contrast }: ViewContext,
  scores: Scores,
  name: BlockName,
): Child {
  const average = formatEffect(scores[name].average, result.scale);
  const outcome = result.outcome.quantity;
  if (name === 'prognostic')
    return renderParagraph(
      `How each covariate goes with ${outcome} under the control, around its average of ${average}. These are associations, and say nothing about who benefits.`,
    );
  const caveat = getHeterogeneityCaveat(
    contrast,
    'The shapes below may be noise: do not use them to pick responders.',
  );
  return [
    caveat && renderNotice('caution', caveat),
    renderParagraph(
      `How each covariate shifts the effect on ${outcome}, up or down from this model’s average of ${average}.`,
      contrast.effect?.excludedRows
        ? ' That average also takes in the rows that cannot be compared, where the scores are extrapolated.'
        : '',
    ),
  ];
}

function describeSource({ result, contrast }: ViewContext, scores: Scores): string {
  const bands = scores.uncertainty === 'dropout' ? 'Monte Carlo dropout bands' : 'credible bands';
  const others =
    result.model?.estimator !== scores.model &&
    (result.modelNote ?? 'The per-row effects come from another estimator.');
  const explained =
    others &&
    scores === contrast.scores &&
    isHeterogeneous(contrast) &&
    describeExplainedShare(contrast);
  return [`These score functions come from ${scores.label}, with 95% ${bands}.`, others, explained]
    .filter(Boolean)
    .join(' ');
}

function renderBlock(context: ViewContext, scores: Scores, name: BlockName): Child {
  const { result, contrast } = context;
  const { interactions } = scores[name];
  const termByName = new Map(scores[name].terms.map((term) => [term.feature, term]));
  const terms = rankTerms(scores[name]).map(({ name, importance, flat }): RankedTerm => ({
    ...termByName.get(name)!,
    totalImportance: importance,
    flat,
  }));
  if (terms.length === 0)
    return [
      renderIntroduction(context, scores, name),
      renderParagraph('No covariate enters this part of the model.'),
    ];
  const units = getUnits(result);
  const [nonFlat, flat] = [terms.filter((term) => !term.flat), terms.filter((term) => term.flat)];
  const moderatingColour = isHeterogeneous(contrast) || !contrast.checks ? 'accent' : 'neutral';
  const style: ScoreStyle = {
    units,
    range: getSharedRange(nonFlat.length > 0 ? nonFlat : terms, units),
    model: scores === contrast.scores ? undefined : scores.model,
    colour: name === 'moderating' ? moderatingColour : 'second',
    quantity: name === 'moderating' ? 'Shift in the effect' : 'Shift in the outcome',
    axis: units.formatAxisTitle(name === 'moderating' ? 'Shift in the effect on' : 'Shift in'),
  };
  const renderGrid = (list: RankedTerm[], style: ScoreStyle): HTMLElement =>
    html(
      'div',
      { class: 'score-grid' },
      list.map((term) => renderCard(context, term, style)),
    );
  const flatStyle: ScoreStyle = { ...style, colour: 'neutral' };
  const collapsed = nonFlat.length > 0 ? flat : flat.slice(MAX_VISIBLE_FLAT_TERMS);
  const collapsedTitle = `${collapsed.length}${nonFlat.length > 0 ? '' : ' more'} flat ${collapsed.length === 1 ? 'term' : 'terms'}, not distinguishable from zero`;
  const pairs = interactions.map((pair) => {
    const [xFeature, yFeature] = pair.features.map((feature) => getFeature(result, feature));
    return renderFigure(context, createHeatMap(pair, [xFeature, yFeature], style));
  });
  return [
    renderIntroduction(context, scores, name),
    nonFlat.length === 0 &&
      renderParagraph('Every term is flat: no covariate has a shape that the data tell from zero.'),
    renderFigureHeader(style.axis),
    nonFlat.length > 0
      ? renderGrid(nonFlat, style)
      : renderGrid(flat.slice(0, MAX_VISIBLE_FLAT_TERMS), flatStyle),
    renderAside(
      'The charts share one scale. Where a band or whisker covers zero, the data do not show a shift. Grey at the foot shows where the rows are. SD is the score’s standard deviation over the rows, largest first.',
      interactions.length > 0 && ' It includes the covariate’s share of the pairs below.',
      context.medium === 'panel' && ' Click a chart to enlarge or export it.',
    ),
    collapsed.length > 0 &&
      (context.medium === 'report'
        ? renderAside(`${collapsedTitle}: ${collapsed.map(({ feature }) => feature).join(', ')}.`)
        : renderDisclosure(collapsedTitle, () => renderGrid(collapsed, flatStyle))),
    pairs.length > 0 && renderSection('Pairs of covariates', renderColumns(pairs)),
  ];
}

export function renderScoresView(context: ViewContext): Child {
  const { scores } = context.contrast;
  if (!scores) return renderPlaceholder(context, 'The score functions');
  const models = [scores, context.contrast.alternativeScores ?? []].flat();
  let selectedScores = models.find(({ model }) => model === context.state.scoreModel) ?? scores;
  const sourceParagraph = html(
    'p',
    { class: 'aside source' },
    describeSource(context, selectedScores),
  );
  if (context.medium === 'report')
    return [
      BLOCKS.map(([name, title]) =>
        renderSection(title, renderBlock(context, selectedScores, name)),
      ),
      sourceParagraph,
    ];

  let block = context.state.block ?? 'moderating';
  const body = html('div', {});
  const renderBody = (): void => {
    setChildren(body, renderBlock(context, selectedScores, block));
    setChildren(sourceParagraph, describeSource(context, selectedScores));
  };
  const selectBlock = (name: BlockName): void => {
    context.updateState({ block: (block = name) });
    renderBody();
  };
  const selectModel = (scoreModel: string): void => {
    context.updateState({ scoreModel });
    selectedScores = models.find(({ model }) => model === scoreModel)!;
    renderBody();
  };
  renderBody();
  const choices = models.map(({ model, label }): [string, string] => [model, label]);
  const controls = html(
    'div',
    { class: 'score-controls' },
    renderRadioGroup('Kind of score', BLOCKS, block, selectBlock),
    renderRadioGroup('Model', choices, selectedScores.model, selectModel),
  );
  return [controls, body, sourceParagraph];
}
