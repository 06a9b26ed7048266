import './schedules.css';
import type { Schedule } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { CalendarClock, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMe, useRepos } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { watched } from '../../api/watched.ts';
import { Page } from '../../shared/page/page.tsx';
import { whyNeverDrives } from '../../shared/people/access.ts';
import { Button } from '../../ui/button.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';
import { ScheduleCard } from './schedule-card.tsx';
import { ScheduleDialog } from './schedule-dialog.tsx';

export function SchedulesPage(): ReactNode {
  const me = useMe().data;
  const schedules = useQuery({ queryKey: ['schedules'], queryFn: watched((api) => api.list('GET /v1/schedules')) });
  const repos = useRepos().data;
  const fresh = useFresh(schedules);
  // The schedule is kept, so that its deletion in another window does not close the dialog on what was typed.
  const [dialog, setDialog] = useState<{ schedule?: Schedule }>();
  const whyNot = whyNeverDrives(me);
  const add = (look: 'plain' | 'primary'): ReactNode =>
    !whyNot && (
      <Button look={look} icon={Plus} onClick={() => setDialog({})}>
        New schedule
      </Button>
    );

  function body(): ReactNode {
    if (!schedules.data) return <Pending error={schedules.error} />;
    if (schedules.data.length === 0) {
      return (
        <Empty icon={CalendarClock} title="No schedules yet">
          <p>{whyNot ?? 'Give an agent a job to repeat, such as updating the dependencies every weekday at 7.'}</p>
          {add('primary')}
        </Empty>
      );
    }
    const failingFirst = schedules.data.toSorted((a, b) => Math.sign(b.failures) - Math.sign(a.failures));
    return (
      <div className="column">
        {failingFirst.map((schedule) => (
          <ScheduleCard
            key={schedule.id}
            schedule={schedule}
            fresh={fresh}
            mayChange={!me?.readOnly}
            runnerId={repos?.find(({ id }) => id === schedule.repoId)?.runnerId}
            onEdit={() => setDialog({ schedule })}
          />
        ))}
      </div>
    );
  }

  return (
    <Page title="Schedules" actions={add('plain')} scrolls>
      {body()}
      {dialog && (
        <ScheduleDialog
          schedule={schedules.data?.find(({ id }) => id === dialog.schedule?.id) ?? dialog.schedule}
          onClose={() => setDialog(undefined)}
        />
      )}
    </Page>
  );
}
