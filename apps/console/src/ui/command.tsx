import { Check, Copy } from 'lucide-react';
import { type ReactNode, type RefObject, useRef, useState } from 'react';
import { IconButton } from './button.tsx';

export function CopyButton({ source }: { source: RefObject<HTMLElement | null> }): ReactNode {
  const [copied, setCopied] = useState(false);

  // `navigator.clipboard` is missing on plain-HTTP origins. If this is refused, the text is left selected.
  function copy(): void {
    if (source.current) getSelection()?.selectAllChildren(source.current);
    setCopied(document.execCommand('copy'));
  }

  return (
    <IconButton
      label={copied ? 'Copied' : 'Copy'}
      icon={copied ? Check : Copy}
      onClick={copy}
      onBlur={() => setCopied(false)}
    />
  );
}

/** A command to run in a terminal, with a way to copy it. */
export function Command({ children }: { children: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  return (
    <div className="command">
      <code ref={code}>{children}</code>
      <CopyButton source={code} />
    </div>
  );
}
