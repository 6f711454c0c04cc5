/** Strings become text nodes, so nothing that a user wrote is ever parsed as markup. */
export type Child = Node | string | false | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

function flattenChildren(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? flattenChildren(child) : child || []));
}

export function setChildren<Target extends Element>(target: Target, ...children: Child[]): Target {
  target.replaceChildren(...flattenChildren(children));
  return target;
}

/** Sets attributes. A function under `onclick` listens for `click`; false and undefined are skipped. */
export function setAttributes<Target extends Element>(
  target: Target,
  attributes: Attributes,
): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') target.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false)
      target.setAttribute(name, value === true ? '' : String(value));
  }
  return target;
}

/** The elements that hold running text. Others, such as `option`, take their strings unchanged. */
const TEXT_TAGS = new Set('b button dd div h1 h2 h3 h4 label li p span strong td th'.split(' '));
/** An underscore; or a number or a time with its operator and unit; or an operator with the start of its value. */
const LINE_BREAK_TOKEN =
  /(_(?=[^_])|(?:[=≠<>≤≥] )?(?<![\p{L}\p{N}_])(?:\d{4}-\d\d-\d\d(?: \d\d:[\d:.]*\d)?|[−+]?\d[\d,.]{0,22}\d(?:e[-+]\d+)?(?:%| pp)?|[−+]?\d(?:%| pp))|[=≠<>≤≥] \S)/u;

/** Lets a long name wrap at its underscores, and keeps a number or a date on one line. */
function markLineBreaks(text: string): (Node | string)[] {
  return text.split(LINE_BREAK_TOKEN).flatMap((part, index) => {
    if (index % 2 === 0) return part || [];
    if (part === '_') return [part, document.createElement('wbr')];
    return Object.assign(document.createElement('span'), {
      className: 'nowrap',
      textContent: part,
    });
  });
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const content = flattenChildren(children).flatMap((child) =>
    typeof child === 'string' && TEXT_TAGS.has(tag) ? markLineBreaks(child) : child,
  );
  return setChildren(setAttributes(document.createElement(tag), attributes), content);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  return setChildren(setAttributes(element, attributes), children);
}

let lastId = 0;

export function createUniqueId(): string {
  return `id-${++lastId}`;
}
