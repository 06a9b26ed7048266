import type { ScheduleTiming } from '@farhand/protocol';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { watched } from '../../api/watched.ts';
import { Prose } from '../../ui/prose.tsx';
import { describeCron } from './when.ts';

const TYPING_PAUSE_MS = 200;
const LOCAL_TIME = new Intl.DateTimeFormat(undefined, {
  weekday: 'short',
  year: 'numeric',
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

/** What the server makes of an expression and a zone: their next times, or why it refuses them. */
export function NextTimes({ cron, timeZone }: ScheduleTiming): ReactNode {
  const [query, setQuery] = useState({ cron, timeZone });
  useEffect(() => {
    const pause = setTimeout(() => setQuery({ cron, timeZone }), TYPING_PAUSE_MS);
    return () => clearTimeout(pause);
  }, [cron, timeZone]);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['schedule-times', query],
    queryFn: watched((api) => api.call('GET /v1/schedule-times', { query })),
    enabled: Boolean(query.cron && query.timeZone),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const isBehind = isPlaceholderData || query.cron !== cron || query.timeZone !== timeZone;

  function body(): ReactNode {
    if (!cron || !timeZone) return <p>Fill in the time and the zone to see when it runs.</p>;
    if (error) {
      return (
        <p className="text" data-tone="bad">
          <Prose>{error.message}</Prose>
        </p>
      );
    }
    if (!data) return <p className="loading">Loading…</p>;
    return (
      <>
        <strong>
          {describeCron(data.cron)} <small>{data.timeZone}</small>
        </strong>
        <p>Next, in your own time zone:</p>
        <ol>
          {data.times.map((at) => (
            <li key={at}>
              <time dateTime={at}>{LOCAL_TIME.format(new Date(at))}</time>
            </li>
          ))}
        </ol>
      </>
    );
  }

  return (
    <div className="next-times" role="status" aria-label="Next times" aria-busy={Boolean(cron && timeZone) && isBehind}>
      {body()}
    </div>
  );
}
