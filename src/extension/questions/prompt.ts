import * as vscode from 'vscode';
import { escapeMarkup } from '../plain-text.ts';
import type { View, WizardEvent } from './machine.ts';
import type { Row } from './question.ts';

interface PickerItem extends vscode.QuickPickItem {
  value?: unknown;
}

type Picker = vscode.QuickPick<PickerItem>;

const OPTIONS_BUTTON = { iconPath: new vscode.ThemeIcon('gear'), tooltip: 'Advanced options' };

function toPickerItem(row: Row): PickerItem {
  if ('separator' in row) return { label: row.separator, kind: vscode.QuickPickItemKind.Separator };
  const { label, description, detail, icon, picked, value } = row;
  return {
    label: (icon ? `$(${icon}) ` : '') + escapeMarkup(label),
    description: description && escapeMarkup(description),
    detail: detail && escapeMarkup(detail),
    picked,
    value,
  };
}

/** Shows one view after another in a quick input. Dismissing it aborts `signal`. */
export class Prompt {
  private input?: Picker | vscode.InputBox;
  private progressPicker?: Picker;
  private hideListener?: vscode.Disposable;
  private suggestedLabel?: string;
  private pendingEvent?: PromiseWithResolvers<WizardEvent>;
  private readonly cancellation = new AbortController();
  readonly signal = this.cancellation.signal;
  private readonly title: string;

  constructor(title: string) {
    this.title = title;
  }

  /** Opens an empty quick pick, to fill the wait for the first view. */
  showProgress(): void {
    const picker = (this.progressPicker = vscode.window.createQuickPick<PickerItem>());
    Object.assign(picker, { title: escapeMarkup(this.title), busy: true });
    this.replaceInput(picker);
  }

  /**
   * Resolves with the user's action, after which the input stays on screen, busy, until the next view.
   * A view with a refusal keeps the input as the user left it. Dismissal rejects with a `CancellationError`.
   */
  showView(view: View): Promise<WizardEvent> {
    if (this.signal.aborted) throw new vscode.CancellationError();
    const input = view.refusal === undefined ? this.createInput(view) : this.input!;
    const { question, refusal } = view;
    const isInputBox = question.kind === 'input';
    if (isInputBox) (input as vscode.InputBox).validationMessage = refusal && escapeMarkup(refusal);
    const note = refusal && !isInputBox ? `⚠ ${refusal}` : question.note;
    input.title = escapeMarkup(note ? `${this.title} · ${note}` : this.title);
    input.busy = false;
    this.pendingEvent = Promise.withResolvers();
    if (input !== this.input) this.replaceInput(input);
    return this.pendingEvent.promise;
  }

  /** Replaces the rows of an unanswered single pick, and keeps a highlight that the user has moved. */
  updateRows({ question }: View): void {
    if (this.pendingEvent && question.kind === 'pick')
      this.setRows(this.input as Picker, question.rows);
  }

  dispose(): void {
    this.hideListener?.dispose();
    this.input?.dispose();
    this.cancellation.abort();
  }

  private emitEvent(event: WizardEvent): void {
    this.input!.busy = true;
    this.pendingEvent?.resolve(event);
    this.pendingEvent = undefined;
  }

  private setRows(picker: Picker, rows: Row[]): void {
    const highlightedLabel = picker.activeItems[0]?.label;
    picker.items = rows.map(toPickerItem);
    const items = picker.items.filter((item) => 'value' in item);
    if (picker.canSelectMany) {
      picker.selectedItems = items.filter(({ picked }) => picked);
      return;
    }
    const suggestion = items.find(({ picked }) => picked) ?? items[0];
    const isMoved = highlightedLabel !== this.suggestedLabel;
    const item = (isMoved && items.find(({ label }) => label === highlightedLabel)) || suggestion;
    this.suggestedLabel = suggestion?.label;
    if (item && picker.value === '') picker.activeItems = [item];
  }

  private createInput(view: View): Picker | vscode.InputBox {
    const { question } = view;
    let input: Picker | vscode.InputBox;
    let getSelection = (): string[] | undefined => undefined;
    if (question.kind === 'input') {
      const box = (input = vscode.window.createInputBox());
      box.prompt = escapeMarkup(question.prompt);
      box.value = question.value;
      box.onDidChangeValue(() => (box.validationMessage = undefined));
      box.onDidAccept(() => this.emitEvent({ type: 'accept', answer: box.value.trim() }));
    } else {
      const picker = (input = vscode.window.createQuickPick<PickerItem>());
      picker.placeholder = escapeMarkup(question.placeholder);
      picker.canSelectMany = question.kind === 'multi-pick';
      // Before the first view, what the user has typed is a filter for it.
      if (this.progressPicker && this.input === this.progressPicker)
        picker.value = this.progressPicker.value;
      this.setRows(picker, question.rows);
      if (picker.canSelectMany)
        getSelection = () =>
          picker.items
            .filter((item) => picker.selectedItems.includes(item))
            .map(({ value }) => value as string);
      picker.onDidAccept(() => {
        const [item] = picker.selectedItems;
        if (picker.canSelectMany || item)
          this.emitEvent({ type: 'accept', answer: getSelection() ?? item.value });
      });
    }
    input.step = view.stepNumber;
    input.totalSteps = view.stepCount;
    input.buttons = [
      ...(view.hasBackButton ? [vscode.QuickInputButtons.Back] : []),
      ...(view.hasOptionsButton ? [OPTIONS_BUTTON] : []),
    ];
    input.onDidTriggerButton((button) =>
      this.emitEvent(
        button === OPTIONS_BUTTON
          ? { type: 'accept', answer: getSelection(), opensOptions: true }
          : { type: 'back', selection: getSelection() },
      ),
    );
    return input;
  }

  private replaceInput(input: Picker | vscode.InputBox): void {
    input.ignoreFocusOut = true;
    this.hideListener?.dispose();
    this.hideListener = input.onDidHide(() => {
      this.pendingEvent?.reject(new vscode.CancellationError());
      this.pendingEvent = undefined;
      this.cancellation.abort();
    });
    const previousInput = this.input;
    this.input = input;
    input.show();
    previousInput?.dispose();
  }
}
