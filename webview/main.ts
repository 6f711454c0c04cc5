import './no-eval.ts';
import './styles/panel.css';
import type { ReportContent } from '../src/schema/report.ts';
import { startPanel } from './panel.ts';
import { renderReport } from './report/page.ts';
import { startTablesPage } from './tables-page.ts';

const app = document.getElementById('app')!;
const embedded = document.getElementById('result')?.textContent;
if (embedded) renderReport(app, JSON.parse(embedded) as ReportContent);
else if (app.dataset.page === 'tables') startTablesPage(app, acquireVsCodeApi());
else startPanel(app, acquireVsCodeApi());
