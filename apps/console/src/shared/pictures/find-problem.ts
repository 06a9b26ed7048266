import type { ErrorBody, ErrorCode } from '@farhand/protocol';

const DEADLINE_MS = 20_000;
const PASSING: ErrorCode[] = ['runner_offline', 'rate_limited', 'busy', 'unavailable'];

/** One that `passes` goes away without the person, so it is looked at again. */
export type Problem = { text: string; passes: boolean };

const UNREACHABLE: Problem = { text: 'Farhand is out of reach. The picture comes when it is back.', passes: true };

/** An `img` is not told why it failed, so the server is asked. Undefined if it would send a picture now. */
export async function findProblem(src: string, signal: AbortSignal): Promise<Problem | undefined> {
  try {
    const response = await fetch(src, { signal: AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]) });
    if (!response.ok) {
      const { error } = (await response.json()) as ErrorBody;
      return { text: error.message, passes: PASSING.includes(error.code) };
    }
    await response.body?.cancel();
    const isPicture = response.headers.get('content-type')?.startsWith('image/');
    return isPicture ? undefined : { text: 'This file is no picture.', passes: false };
  } catch {
    return UNREACHABLE;
  }
}
