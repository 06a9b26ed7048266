import { ArrowDown, ArrowUp, UnfoldVertical } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import type { Range } from './context-lines.ts';
import type { Gap } from './patch-lines.ts';

const LINES_AT_A_TIME = 20;

/** `isLast` is for the gap after a file's last change. */
type Props = { gap: Gap; isLast: boolean; onReveal(range: Range): void };

/** Stands for unchanged lines that are left out, and shows more of them from either end. */
export function GapRow({ gap: { from, to }, isLast, onReveal }: Props): ReactNode {
  const size = to === undefined ? Infinity : to - from + 1;

  function button(Icon: typeof ArrowUp, words: string, range: Range): ReactNode {
    return (
      <button
        type="button"
        data-repeats=""
        aria-label={`${words} from line ${range.from}`}
        onClick={() => onReveal(range)}
      >
        <Icon /> {words}
      </button>
    );
  }

  const some = `Show ${LINES_AT_A_TIME} lines`;
  const isSmall = to !== undefined && size <= LINES_AT_A_TIME;
  return (
    <div className="patch-gap gap-row">
      {isSmall
        ? button(UnfoldVertical, `Show ${counted(size, 'line')}`, { from, to })
        : (from > 1 || isLast) && button(ArrowDown, to ? some : 'Show more', { from, to: from + LINES_AT_A_TIME - 1 })}
      {!isSmall && !isLast && to && button(ArrowUp, some, { from: to - LINES_AT_A_TIME + 1, to })}
      {!isSmall && to && <span className="clip">of {size.toLocaleString()}</span>}
    </div>
  );
}
