// Runs in the page, before the panel. It records the text of every canvas, and defines `auditLabels`.
interface TextBox {
  text: string;
  left: number;
  right: number;
  top: number;
  bottom: number;
}

interface DrawnText extends TextBox {
  x: number;
  y: number;
}

const TOLERANCE = 0.75;
/** Canvas lines with one anchor and at most this far apart are one wrapped label. */
const MAX_LINE_SPACING = 14;
const textByCanvas = new WeakMap<HTMLCanvasElement, DrawnText[]>();

CanvasRenderingContext2D.prototype.clearRect = new Proxy(
  Reflect.get(CanvasRenderingContext2D.prototype, 'clearRect'),
  {
    apply(target, context: CanvasRenderingContext2D, args) {
      textByCanvas.set(context.canvas, []);
      Reflect.apply(target, context, args);
    },
  },
);
CanvasRenderingContext2D.prototype.fillText = new Proxy(
  Reflect.get(CanvasRenderingContext2D.prototype, 'fillText'),
  {
    apply(target, context: CanvasRenderingContext2D, [text, offsetX, offsetY]) {
      const transform = context.getTransform();
      const [x, y] = [offsetX + transform.e / transform.a, offsetY + transform.f / transform.d];
      const metrics = context.measureText(text);
      textByCanvas.get(context.canvas)?.push({
        text,
        x,
        y,
        left: x - metrics.actualBoundingBoxLeft,
        right: x + metrics.actualBoundingBoxRight,
        top: y - metrics.actualBoundingBoxAscent,
        bottom: y + metrics.actualBoundingBoxDescent,
      });
      Reflect.apply(target, context, [text, offsetX, offsetY]);
    },
  },
);

function findOverlaps(boxes: TextBox[]): string[] {
  return boxes.flatMap((a, index) =>
    boxes
      .slice(index + 1)
      .filter(
        (b) =>
          Math.min(a.right, b.right) - Math.max(a.left, b.left) > TOLERANCE &&
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > TOLERANCE,
      )
      .map((b) => `"${a.text}" overlaps "${b.text}"`),
  );
}

/** The labels of a canvas, with the lines of each joined by a space. */
function listCanvasLabels(canvas: HTMLCanvasElement): DrawnText[] {
  const labels: DrawnText[] = [];
  for (const line of textByCanvas.get(canvas) ?? []) {
    const last = labels.at(-1);
    if (last?.x === line.x && line.y > last.y && line.y - last.y <= MAX_LINE_SPACING)
      Object.assign(last, { text: `${last.text} ${line.text}`, y: line.y });
    else labels.push({ ...line });
  }
  return labels;
}

function auditCanvas(canvas: HTMLCanvasElement): string[] {
  const lines = textByCanvas.get(canvas) ?? [];
  const { clientWidth: width, clientHeight: height } = canvas;
  const labels = listCanvasLabels(canvas);
  // Equal values in the column on the right are legitimate; equal ticks or row labels are not.
  const isDuplicate = (a: DrawnText, index: number): boolean =>
    labels
      .slice(0, index)
      .some(
        (b) =>
          a.text === b.text &&
          ((a.x === b.x && a.x < width / 2) || (a.y === b.y && a.y > height - 60)),
      );
  const isClipped = ({ text, left, right, top, bottom }: TextBox): boolean =>
    Math.min(left, top, width - right, height - bottom) < -TOLERANCE || text.includes('…');
  return [
    ...(lines.length === 0 ? ['no text was drawn'] : []),
    ...(width === canvas.parentElement!.clientWidth ? [] : ['it is not as wide as its frame']),
    ...lines.filter(isClipped).map(({ text }) => `"${text}" is clipped`),
    ...findOverlaps(lines),
    ...labels.filter(isDuplicate).map(({ text }) => `"${text}" appears twice`),
  ].map((finding) => `Chart "${canvas.ariaLabel!.slice(0, 60)}": ${finding}`);
}

/** The area in which an element's text can be seen without scrolling sideways. */
function getVisibleArea(element: Element): Omit<TextBox, 'text'> {
  const area = {
    left: 0,
    right: document.documentElement.clientWidth,
    top: -Infinity,
    bottom: Infinity,
  };
  for (let ancestor = element; ancestor !== document.body; ancestor = ancestor.parentElement!) {
    const frame = ancestor.matches('[role=treeitem]') && ancestor.querySelector('.frame');
    if (!frame && getComputedStyle(ancestor).overflowX === 'visible') continue;
    const { left, right, top, bottom } = (frame || ancestor).getBoundingClientRect();
    Object.assign(area, { left: Math.max(area.left, left), right: Math.min(area.right, right) });
    if (!frame)
      Object.assign(area, { top: Math.max(area.top, top), bottom: Math.min(area.bottom, bottom) });
  }
  return area;
}

function auditDocument(root: Element): string[] {
  const findings: string[] = [];
  const boxes: TextBox[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const [parent, text] = [node.parentElement!, node.textContent!];
    if (!text.trim() || parent.closest('canvas, select, .unseen') || !parent.checkVisibility())
      continue;
    const area = getVisibleArea(parent);
    range.selectNode(node);
    for (const { left, right, top, bottom, height } of range.getClientRects()) {
      // A line's box is taller than its glyphs, and a space may hang past its end.
      if (left < area.left - TOLERANCE || right > area.right + TOLERANCE)
        findings.push(`"${text}" is clipped`);
      if (top >= area.top && bottom <= area.bottom)
        boxes.push({ text, left, right, top: top + height / 5, bottom: bottom - height / 5 });
    }
    for (const { 0: number, index } of text.matchAll(/(?<![\w.])−?\d[\d,.:-]{0,20}\d(?!\w)/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + number.length);
      const lineTops = [...range.getClientRects()]
        .filter(({ width }) => width > 0)
        .map(({ top }) => top);
      if (new Set(lineTops).size > 1) findings.push(`"${number}" breaks across lines`);
    }
  }
  return [...findings, ...findOverlaps(boxes)];
}

Object.assign(window, {
  auditLabels(): string[] {
    const root = document.querySelector('dialog[open]') ?? document.getElementById('app')!;
    return [...auditDocument(root), ...[...root.querySelectorAll('canvas')].flatMap(auditCanvas)];
  },
  readCanvasText: (canvas: HTMLCanvasElement): string[] =>
    listCanvasLabels(canvas).map(({ text }) => text),
});
