import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import { common, createLowlight } from 'lowlight';
import type { ReactNode } from 'react';
import { Fragment, jsx, jsxs } from 'react/jsx-runtime';

const lowlight = createLowlight(common);

/** Elements, never a string of HTML. A language that is not known is left plain. */
export function highlight(language: string, code: string): ReactNode {
  if (!lowlight.registered(language)) return code;
  return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs });
}

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** Each line by itself, so a comment or a string that runs over several is split. Undefined if the language is not known. */
export function highlightLines(language: string, code: string): ReactNode[] | undefined {
  if (!lowlight.registered(language)) return undefined;
  let line: ReactNode[] = [];
  const lines = [line];
  function take(node: Node, outer: string): void {
    if (node.type === 'element') {
      const own = String(node.properties.className).replaceAll(',', ' ');
      for (const child of node.children) take(child, own);
    }
    if (node.type !== 'text') return;
    for (const [index, text] of node.value.split('\n').entries()) {
      if (index > 0) {
        line = [];
        lines.push(line);
      }
      if (text) line.push(outer ? jsx('span', { className: outer, children: text }, line.length) : text);
    }
  }
  for (const node of lowlight.highlight(language, code).children) take(node, '');
  return lines;
}
