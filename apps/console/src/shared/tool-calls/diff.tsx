import { createElement, type ReactNode } from 'react';
import type { DiffLine, FileEdit } from './edits.ts';

const TAGS = { '+': 'ins', '-': 'del', ' ': 'span', '@': 'small' } as const;

export function DiffCount({ edits }: { edits: FileEdit[] }): ReactNode {
  const lines = edits.flatMap((edit) => edit.lines);
  const count = (wanted: DiffLine['sign']): number => lines.filter(({ sign }) => sign === wanted).length;
  return (
    <>
      {count('+') > 0 && <small data-tone="good">+{count('+')}</small>}
      {count('-') > 0 && <small data-tone="bad">−{count('-')}</small>}
    </>
  );
}

export function Diff({ edit: { path, note, lines } }: { edit: FileEdit }): ReactNode {
  return (
    <figure className="diff">
      <figcaption>
        <code>{path}</code> {note && <span className="hint">{note}</span>}
      </figcaption>
      <pre>{lines.map(({ sign, text }, key) => createElement(TAGS[sign], { key }, text))}</pre>
    </figure>
  );
}
