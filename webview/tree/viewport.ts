import { html } from '../dom.ts';

const [MIN_ZOOM, MAX_ZOOM] = [0.1, 2.5];
const DRAG_THRESHOLD = 4;

export interface Viewport {
  element: HTMLElement;
  /** Shows an image whose `width` attribute is its natural width. */
  show(image: SVGSVGElement): void;
  /** The user chose the current zoom, so a resize must not change it. */
  readonly isUserZoom: boolean;
  zoomBy(factor: number): void;
  /** Shrinks the image to the available width, but not below `minZoom`, which only automatic calls pass. */
  fit(minZoom?: number): void;
}

/** A scrollable view of an image. It pans by scrolling or dragging, and zooms by Ctrl and the wheel. */
export function createViewport(): Viewport {
  const element = html('div', { class: 'viewport' });
  let image: SVGSVGElement;
  let zoom = 1;
  let isUserZoom = false;
  let drag: { x: number; y: number } | undefined;

  const getNaturalWidth = (): number => Number(image.getAttribute('width'));

  /** The point at (x, y) of the window stays where it is. */
  function zoomTo(targetZoom: number, x = element.clientWidth / 2, y = 0): void {
    const ratio = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, targetZoom)) / zoom;
    const [left, top] = [(element.scrollLeft + x) * ratio - x, (element.scrollTop + y) * ratio - y];
    zoom *= ratio;
    image.style.width = `${zoom * getNaturalWidth()}px`;
    element.scrollTo(left, top);
  }

  element.addEventListener(
    'wheel',
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top } = element.getBoundingClientRect();
      isUserZoom = true;
      zoomTo(zoom * Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    },
    { passive: false },
  );
  element.addEventListener('pointerdown', (event) => {
    const onScrollbar =
      event.target === element &&
      (event.offsetX >= element.clientWidth || event.offsetY >= element.clientHeight);
    drag =
      event.pointerType === 'mouse' && !onScrollbar
        ? { x: event.clientX, y: event.clientY }
        : undefined;
  });
  element.addEventListener('pointermove', ({ buttons, clientX: x, clientY: y, pointerId }) => {
    if (!drag || buttons !== 1) return;
    if (
      !element.hasPointerCapture(pointerId) &&
      Math.hypot(x - drag.x, y - drag.y) < DRAG_THRESHOLD
    )
      return;
    // With the pointer captured, the click that ends a drag does not reach a node.
    element.setPointerCapture(pointerId);
    element.scrollBy(drag.x - x, drag.y - y);
    drag = { x, y };
  });

  return {
    element,
    show(next) {
      const { scrollLeft, scrollTop } = element;
      image = next;
      image.style.width = `${zoom * getNaturalWidth()}px`;
      element.replaceChildren(image);
      element.scrollTo(scrollLeft, scrollTop);
    },
    get isUserZoom() {
      return isUserZoom;
    },
    zoomBy(factor) {
      isUserZoom = true;
      zoomTo(zoom * factor);
    },
    fit(minZoom = MIN_ZOOM) {
      isUserZoom = minZoom === MIN_ZOOM;
      zoomTo(Math.max(minZoom, Math.min(1, element.clientWidth / getNaturalWidth())));
      const root = image.querySelector('[role=treeitem]')!.getBoundingClientRect();
      const frame = element.getBoundingClientRect();
      element.scrollBy(root.left + root.width / 2 - frame.left - frame.width / 2, 0);
    },
  };
}
