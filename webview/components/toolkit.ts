import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodePanelTab,
  vsCodePanelView,
  vsCodePanels,
  type Panels,
} from '@vscode/webview-ui-toolkit';
import { setAttributes, setChildren } from '../dom.ts';

provideVSCodeDesignSystem().register(
  vsCodeButton(),
  vsCodePanels(),
  vsCodePanelTab(),
  vsCodePanelView(),
);

export function renderButton(
  label: string,
  onclick: () => void,
  appearance: 'primary' | 'secondary' = 'secondary',
): HTMLElement {
  return setChildren(
    setAttributes(document.createElement('vscode-button'), { appearance, onclick }),
    label,
  );
}

export interface Tabs<Id> {
  element: HTMLElement;
  views: Map<Id, HTMLElement>;
  select(id: Id): void;
}

export function createTabs<Id extends string>(
  items: { id: Id; title: string }[],
  initialId: Id,
  onSelect: (id: Id) => void,
): Tabs<Id> {
  const views = new Map(items.map(({ id }) => [id, document.createElement('vscode-panel-view')]));
  const element = document.createElement('vscode-panels') as Panels;
  setChildren(
    element,
    items.map(({ id, title }) =>
      setChildren(setAttributes(document.createElement('vscode-panel-tab'), { id }), title),
    ),
    [...views.values()],
  );
  setAttributes(element, {
    activeid: initialId,
    onchange: (event: Event) => event.target === element && onSelect(element.activeid as Id),
  });
  return {
    element,
    views,
    select(id) {
      element.activeid = id;
      document.getElementById(id)?.focus();
    },
  };
}
