import { toCommandLine } from '../../src/schema/command-line.ts';
import type { ReportContent } from '../../src/schema/report.ts';
import { formatContrast } from '../../src/schema/wording.ts';
import { setChildren, html, type Child } from '../dom.ts';
import { renderAside, renderParagraph, renderSection } from '../components/blocks.ts';
import { renderMethods } from '../components/methods.ts';
import type { ExportedFile, ViewContext, ViewState } from '../view-context.ts';
import { renderHeading } from '../header.ts';
import { VIEWS } from '../views/index.ts';

function downloadFile({ fileName, encoding, content }: ExportedFile): void {
  const href =
    encoding === 'base64'
      ? `data:application/octet-stream;base64,${content}`
      : URL.createObjectURL(new Blob([content]));
  html('a', { href, download: fileName }).click();
}

function renderMethodsChapter({ result, methods, inputs }: ReportContent): Child {
  return [
    renderMethods(methods),
    renderSection(
      'To reproduce it',
      html(
        'pre',
        { class: 'command' },
        toCommandLine(result.request, result.dataset.name, 'posix'),
      ),
      renderAside(`SHA-256 of the dataset: ${result.dataset.sha256}`),
      renderParagraph(
        'This report holds the fitted models and summaries, but no rows of data.',
        Boolean(inputs.profile?.length) &&
          ' It also holds the profile under What if, as the author entered it.',
      ),
    ),
  ];
}

/** Every view of every contrast in sequence, then the methods. */
export function renderReport(app: HTMLElement, report: ReportContent): void {
  const { result, inputs } = report;
  const chapters = result.contrasts.flatMap((contrast, contrastIndex) => {
    const state: ViewState = { ...inputs };
    const updateState = (change: ViewState): void => void Object.assign(state, change);
    const context: ViewContext = {
      result,
      contrast,
      contrastIndex,
      medium: 'report',
      isRunning: false,
      state,
      updateState,
      saveFile: downloadFile,
    };
    const suffix = result.contrasts.length > 1 ? `: ${formatContrast(contrast)}` : '';
    return VIEWS.map((view) => ({ title: view.title + suffix, content: view.render(context) }));
  });
  chapters.push({ title: 'Methods', content: renderMethodsChapter(report) });

  document.title = `Effect of ${result.request.treatment} on ${result.request.outcome}`;
  const contents = chapters.map(({ title }, index) =>
    html('a', { href: `#chapter-${index}` }, title),
  );
  setChildren(
    app,
    html(
      'header',
      { class: 'title' },
      renderHeading(result),
      html('nav', { 'aria-label': 'Contents' }, contents),
    ),
    html(
      'main',
      {},
      chapters.map(({ title, content }, index) => [
        html('h2', { id: `chapter-${index}` }, title),
        content,
      ]),
    ),
  );
}
