import { createElement, Fragment, type ReactNode } from 'react';

/** One of Farhand's own sentences, with its `commands` set as code. It only ever makes text nodes. */
export function Prose({ children }: { children: string }): ReactNode {
  const parts = children
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 ? createElement('code', {}, part) : part));
  return createElement(Fragment, {}, ...parts);
}
