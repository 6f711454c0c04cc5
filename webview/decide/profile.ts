import {
  hasTimeOfDay,
  sortByRequestOrder,
  type Feature,
  type NumericFeature,
} from '../../src/schema/feature.ts';
import { MILLISECONDS_PER_DAY } from '../../src/schema/format.ts';
import { rankModerators } from '../../src/schema/wording.ts';
import { html, type Child } from '../dom.ts';
import { renderDropdown, renderField, renderDisclosure } from '../components/controls.ts';
import type { ProfileValue, ViewContext } from '../view-context.ts';
import { appendVariableLabel, roundToStep, getStepSize } from '../text/features.ts';

/** A printed report cannot be unfolded. */
const MAX_VISIBLE_FIELDS = { panel: 7, report: 30 };

const MINUTES_PER_DAY = 1440;

type Profile = Map<string, ProfileValue>;
type SetValue = (value: ProfileValue) => void;

/** The median or the commonest level of each covariate, with the user's changes on top. */
export function getInitialProfile({ result, state }: ViewContext): Profile {
  const getTypicalValue = (feature: Feature): ProfileValue => {
    if (feature.kind === 'categorical') return feature.levels[0];
    if (feature.time) {
      const unitsPerDay = hasTimeOfDay(feature) ? MINUTES_PER_DAY : 1;
      return Math.round(feature.median * unitsPerDay) / unitsPerDay;
    }
    if (feature.grid.length === 2) return feature.grid[feature.median < feature.grid[1] ? 0 : 1];
    return roundToStep(feature.median, feature);
  };
  // A rerun may have other covariates or levels than the state was saved for.
  const changes = (state.profile ?? []).filter(([name, value]) => {
    const feature = result.features.find((candidate) => candidate.name === name);
    return feature?.kind === 'categorical'
      ? feature.levels.includes(String(value))
      : feature && typeof value !== 'string';
  });
  return new Map([
    ...result.features.map((feature) => [feature.name, getTypicalValue(feature)] as const),
    ...changes.map(([name, value]) => [name, value ?? undefined] as const),
  ]);
}

function renderTimeField(feature: NumericFeature, days: ProfileValue, set: SetValue): HTMLElement {
  const input: HTMLInputElement = html('input', {
    ...(hasTimeOfDay(feature) ? { type: 'datetime-local', step: 1 } : { type: 'date' }),
    oninput: () => set(input.value ? input.valueAsNumber / MILLISECONDS_PER_DAY : undefined),
  });
  input.valueAsNumber = Math.round(Number(days) * MILLISECONDS_PER_DAY);
  return renderField(appendVariableLabel(feature.name, [feature]), input);
}

/** The slider's range omits far outliers. Over a grid of two points it has only those two positions. */
function getSliderRange(feature: NumericFeature): Record<'min' | 'max' | 'step', number> {
  const { grid, center, scale } = feature;
  if (grid.length === 2) return { min: grid[0], max: grid[1], step: grid[1] - grid[0] };
  const step = getStepSize(feature);
  const [min, max] = [
    Math.max(grid[0], center - 5 * scale),
    Math.min(grid.at(-1)!, center + 5 * scale),
  ];
  return {
    min: roundToStep(Math.ceil(min / step) * step, feature),
    max: roundToStep(Math.floor(max / step) * step, feature),
    step,
  };
}

/** The text box takes any number, since the saved grid does not list every value of the data. */
function renderNumberField(
  feature: NumericFeature,
  value: ProfileValue,
  set: SetValue,
): HTMLElement {
  const { name } = feature;
  const input = html('input', { type: 'number', step: 'any', value, placeholder: 'missing' });
  const slider = html('input', {
    type: 'range',
    ...getSliderRange(feature),
    value,
    'aria-label': `Slider for ${name}`,
  });
  input.addEventListener('input', () => {
    if (input.value) slider.value = input.value;
    set(input.value ? input.valueAsNumber : undefined);
  });
  slider.addEventListener('input', () => {
    input.value = slider.value;
    set(slider.valueAsNumber);
  });
  return renderField(appendVariableLabel(name, [feature]), input, slider);
}

function renderFeatureField(feature: Feature, value: ProfileValue, set: SetValue): HTMLElement {
  if (feature.kind === 'numeric')
    return (feature.time ? renderTimeField : renderNumberField)(feature, value, set);
  const { name, levels } = feature;
  return renderField(
    appendVariableLabel(name, [feature]),
    renderDropdown(levels, levels.indexOf(String(value)), (index) => set(levels[index])),
  );
}

/** One control per covariate, the strongest moderators first. Each writes into `profile`. */
export function renderProfileForm(
  context: ViewContext,
  profile: Profile,
  onChange: () => void,
): Child {
  const rank = new Map(rankModerators(context.contrast).map(({ name }, index) => [name, index]));
  const getRank = ({ name }: Feature): number => rank.get(name) ?? rank.size;
  const features = sortByRequestOrder(context.result.features).sort(
    (a, b) => getRank(a) - getRank(b),
  );
  const renderFields = (list: Feature[]): HTMLElement =>
    html(
      'div',
      { class: 'profile' },
      list.map((feature) =>
        renderFeatureField(feature, profile.get(feature.name), (value) => {
          profile.set(feature.name, value);
          context.updateState({
            profile: [...new Map(context.state.profile).set(feature.name, value ?? null)],
          });
          onChange();
        }),
      ),
    );
  const visibleCount = MAX_VISIBLE_FIELDS[context.medium];
  const overflow = features.length > visibleCount + 2 ? features.splice(visibleCount) : [];
  // A value that the user set stays in view.
  const changed = new Map(context.state.profile);
  features.push(...overflow.filter(({ name }) => changed.has(name)));
  const rest = overflow.filter(({ name }) => !changed.has(name));
  return [
    renderFields(features),
    rest.length > 0 && renderDisclosure(`${rest.length} more covariates`, () => renderFields(rest)),
  ];
}
