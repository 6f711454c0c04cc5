// Records the drawing calls of a canvas as SVG. The canvas's own context keeps the state and measures
// text. The output uses only what Word, Illustrator and Inkscape all read: no CSS and no baseline keywords.
import { svg } from '../dom.ts';

type Context = CanvasRenderingContext2D;

const FULL_TURN = 2 * Math.PI;
const TEXT_ANCHORS = { left: 'start', start: 'start', center: 'middle', right: 'end', end: 'end' };
/** Calls that would lose content silently. */
const UNSUPPORTED_METHODS = ['drawImage', 'putImageData', 'arcTo', 'roundRect', 'strokeText'];

function formatNumbers(...values: number[]): string {
  return values.map((value) => Number(value.toFixed(2))).join(' ');
}

/** A context returns a colour as "#rrggbb" or "rgba(r, g, b, a)", and SVG 1.1 has no alpha in a colour. */
function getPaint(context: Context, kind: 'fill' | 'stroke'): Record<string, string | false> {
  const style = context[`${kind}Style`];
  if (typeof style !== 'string') throw new Error(`SVG export needs a colour as ${kind}Style.`);
  const [, channels, alpha = 1] = style.match(/^rgba\((.+), (.+)\)$/) ?? [];
  const opacity = Number(alpha) * context.globalAlpha;
  return {
    [kind]: channels ? `rgb(${channels})` : style,
    [`${kind}-opacity`]: opacity < 1 && formatNumbers(opacity),
  };
}

/** The methods that build a path. They pass SVG path data, in the image's coordinates, to `append`. */
function createPathMethods(context: Context, append: (command: string, data: string) => void) {
  const formatPoints = (...coordinates: number[]): string => {
    const points = Array.from({ length: coordinates.length / 2 }, (_, index) =>
      context
        .getTransform()
        .transformPoint({ x: coordinates[2 * index], y: coordinates[2 * index + 1] }),
    );
    return formatNumbers(...points.flatMap(({ x, y }) => [x, y]));
  };
  const createCommand =
    (command: string) =>
    (...coordinates: number[]): void => {
      // A canvas ignores such a call, where SVG would drop the rest of the path.
      if (coordinates.every(Number.isFinite)) append(command, formatPoints(...coordinates));
    };
  const [moveTo, lineTo, quadraticCurveTo, bezierCurveTo, closePath] = [
    'M',
    'L',
    'Q',
    'C',
    'Z',
  ].map(createCommand);

  /** As cubic Bézier curves of at most a quarter turn, which any transform maps exactly. */
  const ellipse: Context['ellipse'] = (
    x,
    y,
    radiusX,
    radiusY,
    rotation,
    start,
    end,
    isReversed,
  ) => {
    const direction = isReversed ? -1 : 1;
    const turn = direction * (end - start);
    const sweep =
      direction * (turn >= FULL_TURN ? FULL_TURN : ((turn % FULL_TURN) + FULL_TURN) % FULL_TURN);
    const curveCount = Math.ceil(Math.abs(sweep) / (FULL_TURN / 4));
    const step = sweep / curveCount;
    const handle = (4 / 3) * Math.tan(step / 4);
    const getPoint = (angle: number, tangent = 0): number[] => {
      const u = radiusX * (Math.cos(angle) - tangent * Math.sin(angle));
      const v = radiusY * (Math.sin(angle) + tangent * Math.cos(angle));
      const [cosine, sine] = [Math.cos(rotation), Math.sin(rotation)];
      return [x + u * cosine - v * sine, y + u * sine + v * cosine];
    };
    lineTo(...getPoint(start));
    for (let index = 0; index < curveCount; index++) {
      const [from, to] = [start + index * step, start + (index + 1) * step];
      bezierCurveTo(...getPoint(from, handle), ...getPoint(to, -handle), ...getPoint(to));
    }
  };
  const arc: Context['arc'] = (x, y, radius, start, end, isReversed) =>
    ellipse(x, y, radius, radius, 0, start, end, isReversed);
  const rect: Context['rect'] = (x, y, width, height) => {
    moveTo(x, y);
    lineTo(x + width, y);
    lineTo(x + width, y + height);
    lineTo(x, y + height);
    closePath();
  };
  return { moveTo, lineTo, quadraticCurveTo, bezierCurveTo, closePath, ellipse, arc, rect };
}

/** A `text` element on the alphabetic baseline that the context's `textBaseline` implies. */
function createText(context: Context, text: string, x: number, y: number): SVGElement {
  const [, modifiers, size, family] = context.font.match(/^(.*?)([\d.]+)px (.+)$/)!;
  const baseline = y - context.measureText(text).alphabeticBaseline;
  const matrix = context.getTransform();
  const origin = matrix.transformPoint({ x, y: baseline });
  const angle = (Math.atan2(matrix.b, matrix.a) * 360) / FULL_TURN;
  const attributes = {
    x: formatNumbers(origin.x),
    y: formatNumbers(origin.y),
    transform: angle !== 0 && `rotate(${formatNumbers(angle, origin.x, origin.y)})`,
    'font-family': family.replaceAll('"', "'"),
    'font-size': formatNumbers(Number(size) * Math.hypot(matrix.a, matrix.b)),
    'font-weight': /bold|[6-9]00/.test(modifiers) && 'bold',
    'font-style': modifiers.includes('italic') && 'italic',
    'text-anchor': TEXT_ANCHORS[context.textAlign],
  };
  return svg('text', { ...attributes, ...getPaint(context, 'fill') }, text);
}

/** Redirects the drawing on `context` into the returned group. Clearing the canvas empties the group. */
export function recordSvg(context: Context): SVGGElement {
  const root = svg('g');
  const savedParents: SVGElement[] = [];
  const clipIds = new Map<string, string>();
  let parent: SVGElement = root;
  let path = '';

  const pathMethods = createPathMethods(context, (command, data) => {
    if (path !== '' || command !== 'Z') path += (path === '' ? 'M' : command) + data;
  });
  const appendShape = (attributes: Record<string, string | false>): void => {
    const isInvisible = [attributes['fill-opacity'], attributes['stroke-opacity']].includes('0');
    if (path !== '' && !isInvisible) parent.append(svg('path', { d: path, ...attributes }));
  };
  const fill = (rule?: CanvasFillRule): void =>
    appendShape({ ...getPaint(context, 'fill'), 'fill-rule': rule === 'evenodd' && rule });
  const stroke = (): void =>
    appendShape({
      fill: 'none',
      ...getPaint(context, 'stroke'),
      'stroke-width': formatNumbers(context.lineWidth),
      'stroke-linecap': context.lineCap !== 'butt' && context.lineCap,
      'stroke-linejoin': context.lineJoin !== 'miter' && context.lineJoin,
      'stroke-dasharray': formatNumbers(...context.getLineDash()) || false,
    });
  const createRectMethod =
    (paint: () => void): Context['fillRect'] =>
    (...box) => {
      const currentPath = path;
      path = '';
      pathMethods.rect(...box);
      paint();
      path = currentPath;
    };
  const [save, restore] = [context.save.bind(context), context.restore.bind(context)];

  Object.assign(context, pathMethods, {
    fill,
    stroke,
    fillRect: createRectMethod(fill),
    strokeRect: createRectMethod(stroke),
    fillText: (text: string, x: number, y: number) =>
      parent.append(createText(context, text, x, y)),
    beginPath: () => (path = ''),
    clearRect() {
      root.replaceChildren();
      clipIds.clear();
    },
    clip() {
      if (!clipIds.has(path)) {
        clipIds.set(path, `clip-${clipIds.size}`);
        root.prepend(svg('clipPath', { id: clipIds.get(path) }, svg('path', { d: path })));
      }
      parent = parent.appendChild(svg('g', { 'clip-path': `url(#${clipIds.get(path)})` }));
    },
    save() {
      save();
      savedParents.push(parent);
    },
    restore() {
      restore();
      parent = savedParents.pop() ?? root;
    },
  });
  for (const name of ['fill', 'stroke', 'clip'] as const) {
    const paint: (argument?: never) => void = context[name].bind(context);
    context[name] = (argument?: unknown): void => {
      if (argument instanceof Path2D) throw new Error(`SVG export cannot ${name} a Path2D.`);
      paint(argument as never);
    };
  }
  for (const name of UNSUPPORTED_METHODS)
    Reflect.set(context, name, () => {
      throw new Error(`SVG export does not support ${name}().`);
    });
  return root;
}
