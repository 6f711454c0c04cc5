const STEP_COUNT = 30;
const MAX_DOUBLINGS = 60;

/** The smallest positive value at which the monotone `holds` is true, searched from `start`; Infinity if there is none. */
export function findThreshold(holds: (value: number) => boolean, start: number): number {
  let [low, high] = [0, start];
  for (let doubling = 0; !holds(high); doubling++) {
    if (doubling === MAX_DOUBLINGS) return Infinity;
    [low, high] = [high, 2 * high];
  }
  for (let step = 0; step < STEP_COUNT; step++) {
    const middle = (low + high) / 2;
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}
