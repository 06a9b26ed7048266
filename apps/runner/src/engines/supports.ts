import type { EngineSupports } from '@farhand/protocol';

export const SUPPORTS_NOTHING: EngineSupports = {
  timeline: false,
  activity: false,
  resume: false,
  fork: false,
  follow: false,
  pickUp: false,
};

export const SUPPORTS_ALL: EngineSupports = {
  timeline: true,
  activity: true,
  resume: true,
  fork: true,
  follow: true,
  pickUp: true,
};
