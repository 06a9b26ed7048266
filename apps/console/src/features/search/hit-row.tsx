import type { SearchHit } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { Fragment, type ReactNode } from 'react';
import { Age } from '../../ui/age.tsx';
import { keepFocusFromTerminal } from '../../ui/terminal-focus.ts';

const KINDS: Record<string, string> = {
  'user.message': 'Prompt',
  'assistant.message': 'Reply',
  'assistant.thinking': 'Thinking',
  'tool.call': 'Tool call',
  'tool.result': 'Tool result',
  'agent.error': 'Error',
  'ask.state': 'Ask',
  'setup.finished': 'Setup',
  notice: 'Notice',
};

export function HitRow({ hit }: { hit: SearchHit }): ReactNode {
  const { sessionId, seq, snippet, marks } = hit;
  const [longest] = marks.map((mark) => snippet.slice(...mark)).sort((one, other) => other.length - one.length);
  return (
    <li className="row hit">
      <Link
        className="row-link"
        to="/sessions/$sessionId"
        params={{ sessionId }}
        search={{ at: seq, text: longest }}
        onClick={keepFocusFromTerminal}
      >
        <span className="hit-place">
          <strong className="clip">{hit.sessionTitle ?? hit.engineLabel}</strong>
          <span className="clip">
            {hit.repoName} · {KINDS[hit.type] ?? hit.type}
          </span>
          <Age at={hit.at} />
        </span>
        <span className="hit-snippet" data-code={hit.type.startsWith('tool.') ? '' : undefined}>
          {marks.map(([start, end], index) => (
            <Fragment key={start}>
              {snippet.slice(marks[index - 1]?.[1] ?? 0, start)}
              <mark>{snippet.slice(start, end)}</mark>
            </Fragment>
          ))}
          {snippet.slice(marks.at(-1)?.[1] ?? 0)}
        </span>
      </Link>
    </li>
  );
}
