import { useQuery } from '@tanstack/react-query';
import { MonitorOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { watched } from '../../api/watched.ts';
import { ScreenCard } from '../../shared/terminal/screen-card.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';

export function SavedScreen({ sessionId }: { sessionId: string }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['sessions', sessionId, 'screen'],
    queryFn: watched((api) => api.call('GET /v1/sessions/{id}/screen', { id: sessionId })),
    gcTime: 0,
  });
  if (data?.capturedAt) return <ScreenCard text={data.text} capturedAt={data.capturedAt} wasLive={data.live} />;
  return (
    <div className="screen">
      {data ? (
        <Empty icon={MonitorOff} title="No screen was saved">
          <p>The timeline has all that is known of this session.</p>
        </Empty>
      ) : (
        <Pending error={error} />
      )}
    </div>
  );
}
