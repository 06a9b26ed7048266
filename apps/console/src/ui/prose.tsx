import { createElement, Fragment, type ReactNode } from 'react';
import { Age } from './age.tsx';

/** A `command`, or a time as the server words it, whose age was true only when it was stored. */
const SPECIAL = /`([^`\n]+)`|(\d{4}-\d\d-\d\d \d\d:\d\d) UTC \([^()\n]+ ago\)/;
const LOCAL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function Moment({ children: utc }: { children: string }): ReactNode {
  const at = Date.parse(`${utc.replace(' ', 'T')}Z`);
  if (Number.isNaN(at)) return `${utc} UTC`;
  return (
    <>
      {LOCAL_TIME.format(at)} (<Age at={at} toTheMinute />)
    </>
  );
}

/** One of Farhand's own sentences, with its commands as code and its times in the reader's time zone. */
export function Prose({ children }: { children: string }): ReactNode {
  const parts = children.split(SPECIAL).map((part, index) => {
    if (!part || index % 3 === 0) return part;
    return index % 3 === 1 ? createElement('code', {}, part) : createElement(Moment, null, part);
  });
  return createElement(Fragment, {}, ...parts);
}
