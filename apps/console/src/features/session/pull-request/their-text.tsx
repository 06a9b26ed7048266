import type { ReactNode } from 'react';

/** Text from the forge, shown as it would be sent. Markdown could hide a part of it. */
export function TheirText({ isOutput, children }: { isOutput?: boolean; children: string }): ReactNode {
  const Tag = isOutput ? 'pre' : 'p';
  return (
    children && (
      <Tag className="text their-text" dir="auto" tabIndex={0}>
        {children}
      </Tag>
    )
  );
}
