/** On HTTP/1.1 a browser has six connections to a host, and the rest of the page needs some. */
const SLOTS = 4;
/** So a page asks for at most 40 pictures a second, of the 100 requests that the API allows. */
const SHORTEST_HOLD_MS = 100;
/** A picture on a slow link goes on loading, but no longer holds up the others. */
const LONGEST_HOLD_MS = 20_000;

const waiting = new Set<() => void>();
let taken = 0;

function startNext(): void {
  for (const start of waiting) {
    if (taken >= SLOTS) return;
    waiting.delete(start);
    start();
  }
}

/** Calls `load` when a slot is free. Returns what frees the slot, or gives up the place in the queue. */
export function takeLoadSlot(load: () => void): () => void {
  let release = (): void => void waiting.delete(start);
  function start(): void {
    const free = (): void => {
      release = () => undefined;
      taken -= 1;
      startNext();
    };
    const [since, deadline] = [performance.now(), setTimeout(free, LONGEST_HOLD_MS)];
    release = () => {
      release = () => undefined;
      clearTimeout(deadline);
      setTimeout(free, SHORTEST_HOLD_MS - (performance.now() - since));
    };
    taken += 1;
    load();
  }
  waiting.add(start);
  startNext();
  return () => release();
}
