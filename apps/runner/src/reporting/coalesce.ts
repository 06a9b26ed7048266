import pLimit from 'p-limit';

/**
 * Gives a function that runs `work`, never twice at once. Calls that come during a run share the one run that follows
 * it, so each call settles with a run that began after it.
 */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  const lock = pLimit(1);
  let next: Promise<void> | undefined;
  return () => {
    next ??= lock(() => {
      next = undefined;
      return work();
    });
    return next;
  };
}
