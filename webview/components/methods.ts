import { METHODS_FORMATS } from '../../src/schema/methods/formats.ts';
import type { Methods } from '../../src/schema/report.ts';
import { html, type Child } from '../dom.ts';
import { renderSection } from './blocks.ts';
import { renderDisclosure } from './controls.ts';
import { renderCopyMenu } from './copy-menu.ts';

/** The methods paragraph and its references, with a menu that copies them or their BibTeX. */
export function renderMethods(methods: Methods): Child {
  const options = Object.entries(METHODS_FORMATS).map(([name, { label, formatMethods }]) => ({
    label,
    isHtml: name === 'html',
    getText: () => formatMethods(methods),
  }));
  return [
    html('div', { class: 'tools methods-tools' }, renderCopyMenu('the methods', options)),
    html('p', { class: 'methods' }, methods.paragraph),
    renderSection(
      'References',
      html(
        'ul',
        { class: 'references aside' },
        methods.references.map((reference) => html('li', {}, reference)),
      ),
      renderDisclosure('BibTeX', () =>
        html('pre', { class: 'command' }, METHODS_FORMATS.bibtex.formatMethods(methods)),
      ),
    ),
  ];
}
