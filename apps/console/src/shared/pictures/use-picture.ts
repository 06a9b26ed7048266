import { type RefObject, useEffect, useState } from 'react';
import { RETRY_MS } from '../../api/query-client.ts';
import { findProblem, type Problem } from './find-problem.ts';
import { takeLoadSlot } from './load-slots.ts';

const DAMAGED: Problem = { text: 'This picture is damaged, or this browser cannot show its format.', passes: false };

/** A load that breaks while the server has a picture to give is repeated once, and `isRepeat` marks that one. */
type State =
  | { step: 'waiting' | 'loading' | 'broken' | 'shown'; isRepeat?: boolean; problem?: undefined }
  | { step: 'failed'; isRepeat?: undefined; problem: Problem };

type Loading = State & { onLoad(): void; onError(): void; retry(): void };

function useIsInView(frame: RefObject<Element | null>): boolean {
  const [isInView, setInView] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting === true));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [frame]);
  return isInView;
}

/** Says when the `img` in a frame may load: once the frame is in view, and has a slot. `src` must not change. */
export function usePicture(src: string, frame: RefObject<Element | null>): Loading {
  const [state, setState] = useState<State>({ step: 'waiting' });
  const isInView = useIsInView(frame);

  const wantsSlot = state.step === 'loading' || (state.step === 'waiting' && isInView);
  useEffect(() => {
    if (wantsSlot) return takeLoadSlot(() => setState(({ isRepeat }) => ({ step: 'loading', isRepeat })));
  }, [wantsSlot]);

  const wantsReason = isInView && (state.step === 'broken' || state.problem?.passes === true);
  useEffect(() => {
    if (!wantsReason) return;
    const left = new AbortController();
    let release = (): void => undefined;
    async function ask(): Promise<void> {
      const problem = (await findProblem(src, left.signal)) ?? (state.isRepeat ? DAMAGED : undefined);
      if (left.signal.aborted) return;
      setState(problem ? { step: 'failed', problem } : { step: 'waiting', isRepeat: true });
    }
    const queue = (): void => {
      release = takeLoadSlot(() => void ask());
    };
    const timer = setTimeout(queue, state.problem ? RETRY_MS : 0);
    return () => {
      clearTimeout(timer);
      left.abort();
      release();
    };
  }, [src, state, wantsReason]);

  return {
    ...state,
    onLoad: () => setState({ step: 'shown' }),
    onError: () => setState(({ isRepeat }) => ({ step: 'broken', isRepeat })),
    retry: () => setState({ step: 'waiting' }),
  };
}
