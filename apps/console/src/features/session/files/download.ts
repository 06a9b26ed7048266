import { Unreachable } from '@farhand/client';
import { type ErrorBody, Failure } from '@farhand/protocol';

/** Past the server's own for opening a file. */
const DEADLINE_MS = 40_000;

/** Asks first, since a browser would save a refusal as the file, or show no reason. Then the browser does the saving. */
export async function download(url: string): Promise<void> {
  const response = await fetch(url, { signal: AbortSignal.timeout(DEADLINE_MS) }).catch((cause: unknown) => {
    throw new Unreachable(undefined, cause);
  });
  if (!response.ok) {
    const { error } = (await response.json().catch(() => ({}))) as Partial<ErrorBody>;
    throw error ? new Failure(error.code, error.message) : new Unreachable(response.status);
  }
  await response.body?.cancel();
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}
