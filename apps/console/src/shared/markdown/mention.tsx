import { createContext, type ReactNode, use } from 'react';

/** A piece of an agent's words that may name something on its machine, such as a file or a port. */
export interface Mention {
  /** A `path` is one that a tool was given, and a `block` is code or output that is not highlighted. */
  kind: 'link' | 'image' | 'code' | 'block' | 'text' | 'path';
  /** The address of a link or an image, which is unchecked and percent-encoded. Otherwise the text itself. */
  target: string;
  /** What a link reads, or an image's description. */
  label?: ReactNode;
  /** How it is drawn if it names nothing. */
  plain: ReactNode;
}

export const drawPlain = ({ plain }: Mention): ReactNode => plain;

/** A page that knows the machine says here how to draw a mention. */
export const DrawMention = createContext(drawPlain);

export function Mentioned(mention: Mention): ReactNode {
  return use(DrawMention)(mention);
}

type Node = { type: string; tagName?: string; value?: string; properties?: object; children?: Node[] };

const element = (tagName: string, children: Node[]): Node => ({ type: 'element', tagName, properties: {}, children });

/** A rehype plugin that puts prose with a dot or a colon inside a word into a `span`, since only an element can be given a component. */
export function wrapProse(): (tree: Node) => void {
  return function wrap(node) {
    if (node.tagName === 'code') return;
    node.children &&= node.children.map((child) => {
      wrap(child);
      const mayName = child.type === 'text' && /\S[.:]\w/.test(child.value ?? '');
      return mayName ? element('span', [child]) : child;
    });
    // For what a mention shows after its paragraph, such as a picture.
    if (/^(p|li|t[dh]|h\d)$/.test(node.tagName ?? '')) node.children?.push(element('slot', []));
  };
}
