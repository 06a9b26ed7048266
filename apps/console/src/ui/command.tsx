import { Check, Copy } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { IconButton } from './button.tsx';

/** A command to run in a terminal, with a way to copy it. */
export function Command({ children }: { children: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);

  // `navigator.clipboard` is missing on plain-HTTP origins. If this is refused, the text is left selected.
  function copy(): void {
    if (code.current) getSelection()?.selectAllChildren(code.current);
    setCopied(document.execCommand('copy'));
  }

  return (
    <div className="command">
      <code ref={code}>{children}</code>
      <IconButton
        label={copied ? 'Copied' : 'Copy'}
        icon={copied ? Check : Copy}
        onClick={copy}
        onBlur={() => setCopied(false)}
      />
    </div>
  );
}
