import { type ChangeEvent, type ReactNode, useId } from 'react';
import { Field, Select } from '../../ui/form.tsx';
import { NextTimes } from './next-times.tsx';
import { MONTH_DAYS, REPEATS, type Repeat, toCron, WEEKDAYS, type When } from './when.ts';

const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])];
const VERBATIM = { autoComplete: 'off', autoCapitalize: 'none', autoCorrect: 'off', spellCheck: false };

type Props = { when: When; timeZone: string; onChange(change: { when?: When; timeZone?: string }): void };

export function WhenFields({ when, timeZone, onChange }: Props): ReactNode {
  const zones = useId();
  const { repeat } = when;
  const bind = (name: keyof When): { value: string; onChange(event: ChangeEvent<{ value: string }>): void } => ({
    value: when[name],
    onChange: ({ target }) => onChange({ when: { ...when, [name]: target.value } }),
  });
  return (
    <>
      <div className="when-fields">
        <Select
          label="Repeat"
          options={REPEATS}
          value={repeat}
          // An expression starts as the preset that was chosen, unless one has been typed.
          onChange={({ target }) =>
            onChange({
              when: {
                ...when,
                repeat: target.value as Repeat,
                cron: when.cron || (target.value === 'custom' ? toCron(when) : ''),
              },
            })
          }
        />
        {repeat === 'weekly' && <Select label="On" options={WEEKDAYS} {...bind('weekday')} />}
        {repeat === 'monthly' && <Select label="On" options={MONTH_DAYS} {...bind('day')} />}
        {repeat === 'custom' && <Field label="Expression" placeholder="0 7 * * 1-5" {...VERBATIM} {...bind('cron')} />}
        {repeat !== 'custom' && repeat !== 'hourly' && <Field label="At" type="time" {...bind('time')} />}
        <Field
          label="Time zone"
          list={zones}
          value={timeZone}
          onChange={({ target }) => onChange({ timeZone: target.value })}
          {...VERBATIM}
        />
        <datalist id={zones}>
          {ZONES.map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </div>
      {repeat === 'custom' && (
        <p className="field-note">An expression is: minute, hour, day of the month, month, weekday.</p>
      )}
      <NextTimes cron={toCron(when)} timeZone={timeZone.trim()} />
    </>
  );
}
