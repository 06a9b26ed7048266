import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';

export function CrashPage({ error }: { error: unknown }): ReactNode {
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown">
      <p>Your sessions are not affected. Farhand may have been upgraded or be out of reach: reload to try again.</p>
      <code>{String(error)}</code>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Empty>
  );
}
