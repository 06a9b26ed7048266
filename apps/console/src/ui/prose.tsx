import { createElement, Fragment, type ReactNode } from 'react';
import { Moment } from './age.tsx';

/** A `command`, or a time as the server words it. The age of a past one was true only when it was stored. */
const SPECIAL = /`([^`\n]+)`|(\d{4}-\d\d-\d\d \d\d:\d\d UTC(?: \([^()\n]+ ago\))?)/;

function localTime(words: string): ReactNode {
  const at = Date.parse(`${words.slice(0, 16).replace(' ', 'T')}Z`);
  return Number.isNaN(at) ? words.slice(0, 20) : <Moment at={at} isPast={words.endsWith('ago)')} />;
}

/** One of Farhand's own sentences, with its commands as code and its times in the reader's time zone. */
export function Prose({ children }: { children: string }): ReactNode {
  const parts = children.split(SPECIAL).map((part, index) => {
    if (!part || index % 3 === 0) return part;
    return index % 3 === 1 ? createElement('code', {}, part) : localTime(part);
  });
  return createElement(Fragment, {}, ...parts);
}
