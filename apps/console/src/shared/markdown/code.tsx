import './code.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { CopyButton } from '../../ui/command.tsx';
import { Mentioned } from './mention.tsx';

/** Highlighting blocks the page, so longer code stays plain. */
const MAX_HIGHLIGHTED_CHARACTERS = 20_000;

/** Plain at first. The highlighter is fetched when the first block that names a language is drawn. */
export function Code({ language, children: code }: { language?: string; children: string }): ReactNode {
  const element = useRef<HTMLElement>(null);
  const [coloured, setColoured] = useState<{ code: string; nodes: ReactNode }>();

  useEffect(() => {
    if (!language || code.length > MAX_HIGHLIGHTED_CHARACTERS) return;
    import('./highlight.tsx')
      .then(({ highlight }) => element.current && setColoured({ code, nodes: highlight(language, code) }))
      .catch((error: unknown) => console.warn('Code is shown without highlighting.', error));
  }, [language, code]);

  return (
    <div className="code">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <pre tabIndex={0}>
        <code ref={element}>
          {coloured?.code === code ? coloured.nodes : <Mentioned kind="block" target={code} plain={code} />}
        </code>
      </pre>
      <CopyButton source={element} />
    </div>
  );
}
