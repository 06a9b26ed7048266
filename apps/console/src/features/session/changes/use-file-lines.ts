import type { ChangedFile } from '@farhand/protocol';
import { useMemo, useState } from 'react';
import { lineOf } from './comments/anchor.ts';
import type { ShownComment } from './comments/comment-store.ts';
import { hideFarLines, type Range, withLastGap } from './context-lines.ts';
import { type CodeLine, type PatchLine, patchLines } from './patch-lines.ts';
import type { Review } from './review.ts';
import { useWholeFile } from './use-diff.ts';

type FileLines = {
  /** All that has been read of the file. */
  known: PatchLine[];
  shown: PatchLine[];
  /** The comments on each line. Those with no line are under `undefined`. */
  placed: Map<CodeLine | undefined, ShownComment[]>;
  /** The rest of the file is still being read, or could not be. */
  isIncomplete: boolean;
  /** Why lines that were asked for cannot be shown. */
  problem?: string;
  reveal?(range: Range): void;
};

const TOO_LARGE = 'This file is too large to show more of it here. Read it in a shell.';

/** The lines of an open file, with as much context as the person asked for, or as their comments need. */
export function useFileLines(file: ChangedFile, own: ShownComment[], open: boolean, review: Review): FileLines {
  const [revealed, setRevealed] = useState<Range[]>([]);
  const patch = useMemo(() => (open ? patchLines(file.patch) : []), [open, file.patch]);
  const hasMore = patch.length > 0 && file.status !== 'added' && file.status !== 'deleted';
  const wanted = hasMore && (revealed.length > 0 || own.some(({ line }) => !lineOf(line, patch)));
  const { data, error } = useWholeFile(review.sessionId, review.view, file, wanted);
  const read = wanted ? data?.files.find(({ path }) => path === file.path) : undefined;
  const whole = useMemo(() => (read?.patch ? patchLines(read.patch) : undefined), [read?.patch]);
  const known = whole ?? patch;

  const placed: FileLines['placed'] = new Map();
  for (const comment of own) {
    const line = lineOf(comment.line, known);
    placed.set(line, [...(placed.get(line) ?? []), comment]);
  }
  const isTooLarge = Boolean(read?.omitted);
  const expands = hasMore && !isTooLarge;
  return {
    known,
    shown: whole ? hideFarLines(whole, revealed, new Set(placed.keys())) : expands ? withLastGap(patch) : patch,
    placed,
    isIncomplete: wanted && !data,
    problem: revealed.length === 0 ? undefined : isTooLarge ? TOO_LARGE : error?.message,
    reveal: expands ? (range) => setRevealed([...revealed, range]) : undefined,
  };
}
