import type { PanelAction, PanelMessage } from '../src/schema/panel-messages.ts';
import type { DecisionInputs } from '../src/schema/report.ts';
import type { Contrast, Result } from '../src/schema/result.ts';

export type TabId = 'summary' | 'scores' | 'partition' | 'checks' | 'decide';
export type ProfileValue = number | string | undefined;

/** What the user has set in the views. The editor keeps it, as JSON, while the panel is hidden. */
export interface ViewState extends DecisionInputs {
  tab?: TabId;
  contrast?: number;
  scroll?: number;
  /** Whether Whom to treat chooses among all arms, or between those of the contrast. */
  policyScope?: 'all' | 'contrast';
  block?: 'moderating' | 'prognostic';
  treeLayout?: 'diagram' | 'outline';
  collapsed?: string[];
  pinned?: string;
}

export type ExportedFile = Omit<Extract<PanelMessage, { type: 'export' }>, 'type'>;

/** All that a view draws from, in the panel and in the report alike. */
export interface ViewContext {
  result: Result;
  contrast: Contrast;
  contrastIndex: number;
  medium: 'panel' | 'report';
  isRunning: boolean;
  state: Readonly<ViewState>;
  updateState(change: ViewState): void;
  saveFile(file: ExportedFile): void;
  /** Absent where nothing can be run: in the report, and during a run. */
  runAction?: (action: PanelAction) => void;
  openTab?: (tab: TabId) => void;
}
