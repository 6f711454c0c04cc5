import { html, setChildren, createUniqueId, type Child } from '../dom.ts';

/** A borderless text button. `name` is its accessible name, since `label` alone may be ambiguous. */
export function renderToolButton(
  label: string,
  name: string,
  onclick: () => void,
): HTMLButtonElement {
  return html(
    'button',
    { type: 'button', class: 'tool', 'aria-label': name, title: name, onclick },
    label,
  );
}

/** Radio buttons drawn as one segmented switch. */
export function renderRadioGroup<Value extends string>(
  name: string,
  options: [Value, string][],
  selected: Value | undefined,
  onSelect: (value: Value) => void,
): HTMLElement {
  const group = createUniqueId();
  return html(
    'div',
    { class: 'segmented', role: 'radiogroup', 'aria-label': name },
    options.map(([value, label]) =>
      html(
        'label',
        {},
        html('input', {
          type: 'radio',
          name: group,
          value,
          checked: value === selected,
          onchange: () => onSelect(value),
        }),
        html('span', {}, label),
      ),
    ),
  );
}

/** A native `select` cuts a long label, so it lies transparent over a copy of the label that wraps. */
export function renderDropdown(
  labels: string[],
  selected: number,
  onSelect: (index: number) => void,
): HTMLElement {
  const display = html('div', { 'aria-hidden': 'true' }, html('span', {}, labels[selected]));
  const select = html(
    'select',
    {
      onchange() {
        setChildren(display, html('span', {}, labels[select.selectedIndex]));
        onSelect(select.selectedIndex);
      },
    },
    labels.map((label, index) => html('option', { selected: index === selected }, label)),
  );
  return html('div', { class: 'dropdown' }, select, display);
}

/** A control under its label. Any `extras` sit beside the control. */
export function renderField(label: string, control: HTMLElement, ...extras: Child[]): HTMLElement {
  const input = control.querySelector('select') ?? control;
  input.id = createUniqueId();
  return html(
    'div',
    { class: 'field' },
    html('label', { for: input.id }, label),
    html('div', {}, extras, control),
  );
}

/** A disclosure whose content is built when it is first opened. */
export function renderDisclosure(summary: string, content: () => Child): HTMLElement {
  const details = html('details', {}, html('summary', {}, summary));
  details.addEventListener('toggle', () => details.append(html('div', {}, content())), {
    once: true,
  });
  return details;
}
