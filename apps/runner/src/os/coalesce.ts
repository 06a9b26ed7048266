import pLimit from 'p-limit';

/**
 * Gives a function that runs `work`, never twice at once. Calls that come during a run share the one run that follows
 * it, so each call settles with a run that began after it.
 */
export function coalesce<Value>(work: () => Promise<Value>): () => Promise<Value> {
  const lock = pLimit(1);
  let next: Promise<Value> | undefined;
  return () => {
    next ??= lock(() => {
      next = undefined;
      return work();
    });
    return next;
  };
}
