import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { EventOf } from './rows.ts';
import { Truncated } from './speech.tsx';

type Props = { title: string; gist?: string; failed?: boolean; children: ReactNode };

/** One line until it is opened. What it holds can be large, so that is drawn only then. */
export function Fold({ title, gist, failed, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <strong>{title}</strong>
        <span className="clip">{gist?.slice(0, 200)}</span>
        {failed && <small data-tone="bad">Failed</small>}
      </summary>
      {open && children}
    </details>
  );
}

/** A tool's first text argument, such as its command or its path, says the most about a call. */
function gistOf(input: unknown): string | undefined {
  const values = typeof input === 'object' && input !== null ? Object.values(input) : [input];
  return values.find((value) => typeof value === 'string');
}

export function ToolFold({
  call,
  result,
}: {
  call?: EventOf<'tool.call'>;
  result?: EventOf<'tool.result'>;
}): ReactNode {
  return (
    <Fold title={call?.data.name ?? 'Tool result'} gist={gistOf(call?.data.input)} failed={result?.data.isError}>
      {call && <pre>{JSON.stringify(call.data.input, null, 2)}</pre>}
      <pre>{result ? result.data.output || '(no output)' : '(no result recorded)'}</pre>
      <Truncated data={{ truncated: call?.data.truncated || result?.data.truncated }} />
    </Fold>
  );
}
