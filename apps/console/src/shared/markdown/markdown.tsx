import './markdown.css';
import { Component, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import { Code } from './code.tsx';
import { readGfm } from './gfm.ts';
import { DrawMention, drawPlain, Mentioned, wrapProse } from './mention.tsx';

/** Parsing blocks the page, so longer text is shown as it was written. */
const MAX_PARSED_CHARACTERS = 50_000;
const PLUGINS = [readGfm];
const TREE_PLUGINS = [wrapProse];
/** The default would empty `main.js:12`. No address is used before it is checked. */
const keepAddress = (address: string): string => address;

/** A relative address would lead into the console itself, so only one that leaves it becomes a link. */
function OutsideLink({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: ({ href = '', children }) => {
    // A link cannot hold another.
    const label = <DrawMention value={drawPlain}>{children}</DrawMention>;
    return <Mentioned kind="link" target={href} label={label} plain={<OutsideLink href={href}>{label}</OutsideLink>} />;
  },
  img: ({ src = '', alt }) => {
    // Fetching an image would tell its host whatever the agent put in the address.
    const plain = <OutsideLink href={src}>{alt ? `Image: ${alt}` : 'Image'}</OutsideLink>;
    return <Mentioned kind="image" target={src} label={alt} plain={plain} />;
  },
  code: ({ children }) => <Mentioned kind="code" target={String(children)} plain={<code>{children}</code>} />,
  span: ({ children }) => <Mentioned kind="text" target={String(children)} plain={children} />,
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = String(code.properties.className).match(/^language-(.+)/)?.[1];
    return <Code language={language}>{text.replace(/\n$/, '')}</Code>;
  },
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard
    <div className="markdown-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

type State = { failed: boolean };

/** An agent's words. HTML in them stays text, and text that the parser cannot take is shown plain. */
export class Markdown extends Component<{ children: string }, State> {
  override state: State = { failed: false };

  static getDerivedStateFromError(): State {
    return { failed: true };
  }

  override render(): ReactNode {
    const text = this.props.children;
    if (this.state.failed || text.length > MAX_PARSED_CHARACTERS) return <p className="text">{text}</p>;
    return (
      <div className="markdown" dir="auto">
        <ReactMarkdown
          remarkPlugins={PLUGINS}
          rehypePlugins={TREE_PLUGINS}
          urlTransform={keepAddress}
          components={COMPONENTS}
        >
          {text}
        </ReactMarkdown>
      </div>
    );
  }
}
