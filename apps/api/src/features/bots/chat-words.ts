import { type AgentAnswer, describeTotals, type EventData, type Run } from '@farhand/protocol';
import type { Part } from '../../delivery/bots/chat-app.ts';
import { describeOutcome } from '../tools/standing.ts';
import { partsOf, proseParts } from './fit.ts';

export function answerParts(answer: AgentAnswer): Part[] {
  const { where, reply, changes, truncated } = answer;
  const changed = changes && `It changed ${changes.files > 0 ? describeTotals(changes) : 'no files'}.`;
  return partsOf(
    answer.error
      ? { style: 'text', text: `The turn of ${where} ${describeOutcome(answer)}.` }
      : { style: 'heading', text: `The turn of ${where} ${describeOutcome(answer)}` },
    ...proseParts(reply ?? ''),
    truncated && { style: 'own', text: "The reply is longer. The session's timeline has all of it." },
    changed && { style: 'own', text: changed },
  );
}

export function runParts({ title, state, paused, steps, maxSteps, reason }: Run): Part[] {
  return partsOf(
    {
      style: 'heading',
      text: `Run ${paused && state === 'waiting' ? 'paused' : state}, at step ${steps} of ${maxSteps}`,
    },
    { style: 'text', text: `${title}\n${reason}` },
  );
}

/** A result's `output` has all of it. What reads better in a fixed width is drawn anew. Its asks and its answer are not here. */
export function resultParts({ output, result }: EventData<'tool.result'>): Part[] {
  const { summary, screen, diff, file, asks, answer, part } = result ?? {};
  const drawn = partsOf(
    screen && { style: 'code', text: screen.text.trimEnd() },
    file && { style: 'code', text: file.text },
    diff && {
      style: 'code',
      text: diff.files.map(({ path, patch }) => patch.trimEnd() || `${path} (not shown)`).join('\n'),
    },
  );
  const unlisted = diff && !part ? diff.totals.files - diff.files.length : 0;
  const isDrawn = drawn.length > 0 || asks?.length || answer;
  if (!isDrawn || (summary === undefined && !answer)) return partsOf({ style: 'text', text: output });
  return partsOf(
    summary && { style: 'text', text: summary },
    ...drawn,
    unlisted > 0 && { style: 'own', text: `… and ${unlisted} more files.` },
    part && part.number < part.of && { style: 'own', text: `Add --part ${part.number + 1} for the next part.` },
  );
}
