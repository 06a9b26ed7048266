import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { exportLinks } from '../../shared/sessions/export-links.ts';

export function ExportMenu({ sessionId }: { sessionId: string }): ReactNode {
  return (
    <details
      className="export"
      onBlur={({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget)) currentTarget.open = false;
      }}
      onKeyDown={({ currentTarget, key }) => {
        if (key === 'Escape') currentTarget.open = false;
      }}
    >
      <summary aria-label="Export">
        <Download /> <span className="wide-only">Export</span>
      </summary>
      <div>
        {exportLinks(sessionId).map(({ label, href }) => (
          <a
            key={label}
            href={href}
            download
            // Safari gives a clicked link no focus, so the menu would close under the pointer.
            onMouseDown={(event) => event.preventDefault()}
            onClick={({ currentTarget }) => currentTarget.closest('details')?.removeAttribute('open')}
          >
            {label}
          </a>
        ))}
      </div>
    </details>
  );
}
